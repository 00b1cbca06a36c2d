"""What is on show as a vector figure for a paper."""
