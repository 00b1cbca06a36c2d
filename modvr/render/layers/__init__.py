"""A class for each layer of the scene. `base` says how to write one, and `order` lists them."""
