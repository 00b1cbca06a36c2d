"""The paper's model and its variants: one likelihood under different bounds and penalties."""
