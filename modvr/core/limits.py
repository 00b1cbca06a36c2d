"""Limits on input, set well above real use. Input past one is refused before any work is done."""

FILE_BYTES = 256 * 2**20
DURATION_S = 6 * 3600
COORDINATE_M = 100
OBJECTS = 1000
WAYPOINTS = 2000
REWARD = 1e6
MODULES = 50
DISTANCE = 1_000_000
DISTANCES = 50_000_000
RUNS = 20_000
PICTURE_SIDE_PX = (64, 8192)
FRAMES_PER_SECOND = (1, 240)
