"""Pictures of a replay. Only `canvas` and `probe` touch VTK."""
