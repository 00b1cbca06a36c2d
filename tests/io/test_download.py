import os
from pathlib import Path

import pytest

import modvr
from modvr.io.download import CONNECTIONS, PUBLISHED_URL, checksums
from modvr.io.fetching import RETRIES

FAULTY = "subj27/27_10_1.data"


def test_the_address_and_checksums_are_the_published_ones(shared):
    lines = (shared / "data" / "study.sha256").read_text().splitlines()
    assert checksums() == {line.split()[1]: line.split()[0] for line in lines}
    sources = (shared / "data" / "SOURCES.md").read_text("utf-8")
    owner, repository, commit = PUBLISHED_URL.split("/")[3:6]
    assert f"{owner}/{repository}, `{commit}`, `human/data/`" in sources


def test_the_study_is_fetched_once_and_mended_when_damaged(mirror):
    reports = []
    folder = modvr.download(progress=lambda *report: reports.append(report))
    assert folder == Path(os.environ["MODVR_DATA_DIR"]) / "study"
    assert (len(modvr.load(folder)), len(mirror.asked), reports[-1]) == (448, 448, (448, 448))
    assert len(mirror.connections) <= CONNECTIONS

    mirror.asked.clear()
    (folder / "subj31" / "31_5_1.data").write_text("damaged")
    modvr.download()
    assert mirror.asked == ["/subj31/31_5_1.data"]
    assert len(modvr.load(folder)) == 448


@pytest.fixture
def few(monkeypatch):
    """A study of eight files, of which FAULTY is the last to be asked for."""
    names = [*[name for name in checksums() if name != FAULTY][:7], FAULTY]
    some = {name: checksums()[name] for name in names}
    monkeypatch.setattr("modvr.io.download.checksums", lambda: some)
    return set(some)


@pytest.mark.parametrize("fault", [429, 500, 503, "cut", "dropped"])
def test_a_passing_failure_is_tried_again(mirror, few, tmp_path, fault):
    mirror.faults[FAULTY] = [fault] * RETRIES
    assert len(modvr.load(modvr.download(tmp_path))) == len(few)
    assert mirror.asked.count(f"/{FAULTY}") == RETRIES + 1


def test_the_wait_that_the_server_asks_for_is_kept(mirror, few, tmp_path):
    mirror.faults[FAULTY] = [429]
    mirror.retry_after = "1"
    modvr.download(tmp_path)
    refused, again = mirror.times[f"/{FAULTY}"]
    assert again - refused > 0.9


def test_a_very_long_wait_is_reported_and_not_sat_through(mirror, few, tmp_path):
    mirror.faults[FAULTY] = 429
    mirror.retry_after = "3600"
    with pytest.raises(modvr.ModvrError, match="asks for a wait of 60 minutes"):
        modvr.download(tmp_path)
    assert mirror.asked.count(f"/{FAULTY}") == 1


def test_a_wait_can_be_cancelled(mirror, few, tmp_path):
    def cancel(done, total):
        if f"/{FAULTY}" in mirror.asked:
            raise modvr.CancelledError

    mirror.faults[FAULTY] = [429]
    mirror.retry_after = "100"
    with pytest.raises(modvr.CancelledError):
        modvr.download(tmp_path, progress=cancel)
    assert mirror.asked.count(f"/{FAULTY}") == 1


@pytest.mark.parametrize(
    ("fault", "cause", "tries"),
    [
        (404, "answered 404", 1),
        (503, "answered 503", RETRIES + 1),
        ("wrong", "checksum", 1),
        ("cut", "connection failed", RETRIES + 1),
        ("dropped", "connection failed", RETRIES + 1),
    ],
)
def test_a_failure_keeps_only_whole_files_and_resumes(mirror, few, tmp_path, fault, cause, tries):
    mirror.faults[FAULTY] = fault
    with pytest.raises(modvr.ModvrError, match=rf"27_10_1\.data could not be fetched.*{cause}"):
        modvr.download(tmp_path)
    kept = {file.relative_to(tmp_path).as_posix() for file in tmp_path.rglob("*") if file.is_file()}
    assert kept and kept <= few - {FAULTY}
    assert mirror.asked.count(f"/{FAULTY}") == tries

    mirror.faults.clear()
    mirror.asked.clear()
    modvr.download(tmp_path)
    assert {path.lstrip("/") for path in mirror.asked} == few - kept


def test_cancelling_stops_the_requests(mirror, tmp_path):
    def cancel(done, total):
        raise modvr.CancelledError

    with pytest.raises(modvr.CancelledError):
        modvr.download(tmp_path, progress=cancel)
    assert len(mirror.asked) < 200
