"""What the rival models share: their terms, their fit, and the `Model` that each one extends."""
