"""Copying the examples and the simulated samples out of the package, for the manual's guides."""

import shutil
from pathlib import Path

from modvr.core.errors import ModvrError
from modvr.io.load import sample_folder
from modvr.io.output import atomic_folder

NOT_COPIED = {
    "examples": shutil.ignore_patterns("__pycache__"),
    "sample_data": shutil.ignore_patterns(
        "__pycache__", "*.py", "routes.csv"
    ),  # what the samples are made from
}


def copy_into(folder: Path) -> None:
    """The copies have the names that they have in a checkout. Nothing is replaced, as people edit them."""
    for name in NOT_COPIED:
        if (folder / name).exists():
            raise ModvrError(f"{folder / name} exists; choose another folder")
    home = sample_folder().parents[1]
    with atomic_folder(folder, outdated=()) as partial:
        for name, not_copied in NOT_COPIED.items():
            shutil.copytree(home / name, partial / name, ignore=not_copied, copy_function=shutil.copyfile)
