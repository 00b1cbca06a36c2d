"""All that belongs to the one published study: its figures, its tables, and its gridworld and driving task."""
