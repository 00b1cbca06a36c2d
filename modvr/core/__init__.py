"""The basic types: rooms, tracks, trials, parameters and errors."""
