import os
from pathlib import Path

import pytest

import modvr
from modvr.io.download import PUBLISHED_URL, checksums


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

    mirror.asked.clear()
    (folder / "subj31" / "31_5_1.data").write_text("damaged")
    modvr.download()
    assert mirror.asked == ["/subj31/31_5_1.data"]
    assert len(modvr.load(folder)) == 448


@pytest.mark.parametrize(
    ("fault", "cause"), [(404, "answered 404"), ("wrong", "checksum"), ("cut", "connection failed")]
)
def test_a_failure_keeps_only_whole_files_and_resumes(mirror, tmp_path, fault, cause):
    mirror.faults["subj27/27_10_1.data"] = fault
    with pytest.raises(modvr.ModvrError, match=rf"27_10_1\.data could not be fetched.*{cause}"):
        modvr.download(tmp_path)
    kept = {file.relative_to(tmp_path).as_posix() for file in tmp_path.rglob("*") if file.is_file()}
    assert kept and kept <= set(checksums()) - set(mirror.faults)

    mirror.faults.clear()
    mirror.asked.clear()
    modvr.download(tmp_path)
    assert {path.lstrip("/") for path in mirror.asked} == set(checksums()) - kept


def test_cancelling_stops_the_requests(mirror, tmp_path):
    def cancel(done, total):
        raise modvr.CancelledError

    with pytest.raises(modvr.CancelledError):
        modvr.download(tmp_path, progress=cancel)
    assert len(mirror.asked) < 200
