"""The Python API. The command line calls these same functions."""
