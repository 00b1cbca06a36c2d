"""What people were told to do. A task is only a label, and the data that it belongs to may describe it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Instruction:
    """A task's description.

    Attributes:
        title: For captions, such as "follow and avoid".
        short_title: For lists and axes. By default it is the title.
        modules: Those that the instruction names, which the binary-reward model rewards and which
            sound when touched. None stands for all.
    """

    title: str = ""
    short_title: str = ""
    modules: tuple[str, ...] | None = None

    @property
    def brief(self) -> str:
        return self.short_title or self.title

    def names(self, module: str) -> bool:
        return self.modules is None or module in self.modules
