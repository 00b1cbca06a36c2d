"""Pictures of a replay: a PyVista scene of `layers`, its cameras, and the lettering round it."""
