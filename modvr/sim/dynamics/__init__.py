"""Walking by a law of motion, as the rival models do: it reacts to what is there now, and plans nothing."""
