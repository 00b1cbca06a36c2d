"""Limits on input, set well above real use. Input past one is refused before any work is done."""

FILE_BYTES = 256 * 2**20
DURATION_S = 6 * 3600
COORDINATE_M = 100
WALKED_COORDINATE_M = 900
OBJECTS = 1000
KINDS = 20
TRIALS = 20_000
"""In one table, or with parts of their own in one room's file."""
MEETINGS = 1_000_000
"""In a crowd's table: the other people in each walk's room, added up over the walks."""
ROOM_ROWS = 200_000
SCENE_BYTES = 512 * 2**20
SCENE_M = 1000
TRIANGLES = 2_000_000
PARTS = 20_000
TEXTURES = 256
WALLS = 200
WAYPOINTS = 2000
WALKER_PATH_M = 250
REWARD = 1e6
MODULES = 50
DISTANCE = 1_000_000
DISTANCES = 50_000_000
RUNS = 20_000
PICTURE_SIDE_PX = (64, 8192)
FRAMES_PER_SECOND = (1, 240)
CAPTION_LETTERS = 200
BOOKMARKS = 1000
EDITS = 10_000
FRAMES = 999_999
