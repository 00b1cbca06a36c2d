"""Versioned files, checked against a schema."""

import json
import re
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from modvr.core.errors import InputError, ModvrError
from modvr.io.output import atomic
from modvr.io.text import quoted, read_text

any_case = BeforeValidator(lambda word: None if word is None else str(word).strip().casefold())


class Part(BaseModel):
    """A misspelt key is refused: passing over it would silently drop what it holds."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Document(Part):
    """A file that begins with its format's name and version."""

    FORMAT: ClassVar[str]
    VERSION: ClassVar[int]
    """The one that is written. Every earlier one is read, and a file that names none is taken as this one."""
    MARK: ClassVar[str | None] = "format"
    """The key without which a file is foreign."""

    @classmethod
    def parse(cls, path: Path) -> object:
        try:
            return json.loads(read_text(path), object_pairs_hook=_lower_case_keys)
        except json.JSONDecodeError as error:
            cut_off = not error.doc[error.pos :].strip() or error.msg.startswith("Unterminated")
            cause = "the file is cut off" if cut_off else f"this is not valid JSON ({error.msg})"
            raise InputError(path, cause, error.lineno) from None
        except ValueError as error:
            raise InputError(path, str(error)) from None

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            content = cls.parse(path)
        except RecursionError:
            raise InputError(path, "it is nested too deeply", 1) from None
        if (
            not (isinstance(content, dict) and cls.MARK in (None, *content))
            or str(content.pop("format", cls.FORMAT)).strip().casefold() != cls.FORMAT
        ):
            raise InputError(path, f'this is not a {cls.FORMAT} file, whose "format" is "{cls.FORMAT}"', 1)
        version = str(content.pop("version", cls.VERSION)).removesuffix(".0")
        if version not in map(str, range(1, cls.VERSION + 1)):
            cause = f"its format is version {quoted(version)} and this modvr reads up to {cls.VERSION}"
            raise InputError(path, f"{cause}; a newer modvr may open it")
        try:
            return cls.checked(content, path.parent).upgraded_from(int(version))
        except ModvrError as error:
            raise InputError(path, str(error)) from None

    @classmethod
    def checked(cls, content: dict[str, Any], folder: Path | None = None) -> Self:
        """Other files that it names are looked for from `folder`."""
        try:
            return cls.model_validate(content, context=folder)
        except ValidationError as error:
            raise ModvrError(complaint(error)) from None

    def upgraded_from(self, version: int) -> Self:
        """What a file of that version meant. Most versions only add keys, and need no change."""
        return self

    def text(self, folder: Path | None = None) -> str:
        content = {
            "format": self.FORMAT,
            "version": self.VERSION,
            **self.model_dump(mode="json", exclude_unset=True, context=folder),
        }
        spread = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
        # An innermost list or object reads best on one line. Strings hold no raw line breaks to disturb.
        return re.sub(r"(?<=[\[{])\n[^\[\]{}]*\n *(?=[\]}])", _one_line, spread) + "\n"

    def write(self, path: Path, folder: Path | None = None) -> None:
        """`folder` is where the file will end up, if it is to be moved there."""
        with atomic(path) as partial:
            partial.write_text(self.text(folder or path.parent), encoding="utf-8")


def complaint(error: ValidationError) -> str:
    first = error.errors()[0]
    where = "".join(f"[{key}]" if isinstance(key, int) else f".{key[:40]}" for key in first["loc"])
    cause = {"extra_forbidden": "there is no such key", "missing": "it must be given"}.get(
        first["type"], first["msg"]
    )
    cause = cause.removeprefix("Value error, ")
    return (f"at {where[1:]}: " if where else "") + cause[0].lower() + cause[1:]


def _one_line(match: re.Match[str]) -> str:
    return " ".join(line.strip() for line in match[0].split("\n")).strip()


def _lower_case_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for key, value in pairs:
        if (plain := key.strip().casefold()) in content:
            raise ValueError(f"the key {quoted(key)} is given twice")
        content[plain] = value
    return content
