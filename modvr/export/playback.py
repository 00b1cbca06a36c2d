"""Whether a video asks more of a player than Windows' own H.264 decoder promises, which is level 5.1."""

from math import ceil, prod

H264_ENDINGS = (".mp4", ".mov", ".pptx")
BLOCK_PX = 16
MOST_BLOCKS = 36_864
MOST_BLOCKS_PER_SECOND = 983_040
"""The limits of level 5.1 on macroblocks, from Table A-1 of H.264."""


def playback_caution(ending: str, size: tuple[int, int], fps: float) -> str:
    """What to tell the user, or "" for a video that any player takes."""
    blocks = prod(ceil(side / BLOCK_PX) for side in size)
    fits = blocks <= MOST_BLOCKS and blocks * fps <= MOST_BLOCKS_PER_SECOND
    if fits or ending.casefold() not in H264_ENDINGS:
        return ""
    return (
        f"{size[0]}x{size[1]} at {fps:g} frames a second is beyond H.264 level 5.1, so Windows' own players "
        "and PowerPoint may not play it. 3840x2160 at 30, or 2560x1440 at 60, is within that level"
    )
