"""Videos and stills."""
