"""All that belongs to the one published study: its figures, tables, gridworld and driving task."""
