"""The one step between reading a recording and everything else. It starts at `trial.py`."""
