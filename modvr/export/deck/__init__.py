"""A talk as a PowerPoint deck, a slide for each bookmark."""
