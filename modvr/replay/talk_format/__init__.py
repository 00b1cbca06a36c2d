"""Session files. They name their data and hold everything else, so that nothing is fitted again.

They hold no code: a user's model or module is stored by its name, with the plug-in that it came from.
"""

from modvr.replay.talk_format.reading import read_talk
from modvr.replay.talk_format.writing import write_talk

__all__ = ["read_talk", "write_talk"]
