"""Fetching the published trials. Nothing else in modvr uses the network."""

import os
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from importlib.resources import files
from pathlib import Path

from platformdirs import user_data_path

from modvr.core.errors import ModvrError
from modvr.core.progress import Progress, silent

PUBLISHED_URL = (
    "https://raw.githubusercontent.com/corgiTrax/Sparse-Reinforcement-Learning/"
    "44868134ea8ee991b5cb42fd1be99c07a5cd653f/human/data/"
)
CREDIT = (
    "Tong, Hayhoe, Zohar, Zhang, Ballard and Zhang, Multitask Human Navigation in VR with Motion Tracking, "
    "doi:10.5281/zenodo.255882"
)
CONNECTIONS = 4
REPORT_S = 0.1


def data_folder() -> Path:
    return Path(os.environ.get("MODVR_DATA_DIR") or user_data_path("modvr", appauthor=False))


def study_folder() -> Path:
    return data_folder() / "study"


def checksums() -> dict[str, str]:
    """Each file's SHA-256, by its path in the study."""
    lines = files("modvr.io").joinpath("study.sha256").read_text(encoding="ascii").splitlines()
    return {name: checksum for checksum, name in map(str.split, lines)}


def download_study(folder: Path | None = None, url: str | None = None, progress: Progress = silent) -> Path:
    """Fetch the files that are missing or damaged. Each gets its name only once its checksum is right."""
    import pooch

    from modvr.io.fetching import Fetcher, cause_of

    folder = folder or study_folder()
    url = url or os.environ.get("MODVR_STUDY_URL") or PUBLISHED_URL
    registry = checksums()
    pooch.get_logger().setLevel("WARNING")
    store = pooch.create(folder, url.rstrip("/") + "/", registry=registry, allow_updates=True)
    for subfolder in {(folder / name).parent for name in registry}:  # before the threads race to make them
        subfolder.mkdir(parents=True, exist_ok=True)

    fetcher = Fetcher()
    pool = ThreadPoolExecutor(CONNECTIONS)
    try:
        names = {pool.submit(store.fetch, name, downloader=fetcher): name for name in registry}
        unfinished = set(names)
        while unfinished:  # it reports while it waits too, so that a long wait can be cancelled
            finished, unfinished = wait(unfinished, REPORT_S, FIRST_COMPLETED)
            for fetched in finished:
                if error := fetched.exception():
                    raise ModvrError(
                        f"{names[fetched]} could not be fetched from {url}: {cause_of(error)}. "
                        "Finished files are kept, so trying again carries on from here"
                    ) from error
            progress(len(names) - len(unfinished), len(names))
    finally:
        fetcher.stop_waiting()
        pool.shutdown(cancel_futures=True)
        fetcher.close()
    return folder
