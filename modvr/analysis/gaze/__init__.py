"""The eyes: what they were on, and their fixations, saccades and blinks."""
