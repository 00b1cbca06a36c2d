"""What a process and its child say to each other."""

from pathlib import Path
from typing import IO, Any, NamedTuple

REPORT_S = 0.1


class Order(NamedTuple):
    """A piece of work, and its parent's surroundings, which may have changed since the child started."""

    folder: Path
    import_path: list[str]
    environment: dict[str, str]
    pickled_work: bytes


class Report(NamedTuple):
    done: int
    total: int


class Reply(NamedTuple):
    result: Any = None
    error: Exception | None = None


def send(message: Order | Report | Reply, pipe: IO[bytes]) -> None:
    import cloudpickle

    pipe.write(cloudpickle.dumps(message))
    pipe.flush()
