"""A scene as a room's file names it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, SerializationInfo, ValidationInfo, field_serializer, field_validator

from modvr.core import limits
from modvr.core.scene import SceneSource
from modvr.io.documents import Part, any_case
from modvr.io.text import ADDRESS

Shift = Annotated[float, Field(ge=-limits.SCENE_M, le=limits.SCENE_M)]
STANDARD_AXES = "blender"


class ScenePart(Part):
    """In a file, `file` is from that file's folder, which is the context. Once read, it is a whole path."""

    file: str
    axes: Annotated[str | None, any_case] = None
    """With None, it is taken to come from the engine that its recording's profile names."""
    turn_deg: float = 0.0
    shift_m: tuple[Shift, Shift, Shift] = (0.0, 0.0, 0.0)
    parts: dict[str, Annotated[str, any_case]] = Field(default={}, max_length=2 * limits.OBJECTS)

    @field_validator("file")
    @classmethod
    def _found(cls, file: str, info: ValidationInfo) -> str:
        if info.context is None:
            return file
        if ADDRESS.match(file):
            raise ValueError("it is a web or network address, and modvr fetches nothing")
        return os.path.normpath(Path(info.context, file.replace("\\", "/")).absolute())

    @field_serializer("file")
    def _from_the_folder(self, file: str, info: SerializationInfo) -> str:
        with suppress(ValueError):  # there is no way from one drive to another
            file = file if info.context is None else os.path.relpath(file, info.context)
        return Path(file).as_posix()

    @classmethod
    def of(cls, source: SceneSource) -> Self:
        rare = {
            "turn_deg": source.turn_deg,
            "shift_m": any(source.shift_m) and source.shift_m,
            "parts": dict(source.parts),
        }
        return cls.model_validate(
            {"file": source.file, "axes": source.axes} | {key: value for key, value in rare.items() if value}
        )

    def source(self) -> SceneSource:
        return SceneSource(
            self.file, self.axes or STANDARD_AXES, self.turn_deg, self.shift_m, tuple(self.parts.items())
        )
