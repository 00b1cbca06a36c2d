"""What is on show at any time, with no window or renderer involved."""
