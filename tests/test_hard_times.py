"""Input past the limits, a kill, a full disk and a read-only folder, each in a process of its own."""

import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import modvr
from modvr.core import limits
from tests.helpers import ROOT, SAMPLES, data_lines, run_modvr, write_data

FORMATS = ROOT / "tests" / "formats"
ONE = SAMPLES / "S1" / "S1_10_4.trial.json"


def capped():
    import resource

    if sys.platform == "linux":  # macOS counts reserved addresses too, and so refuses this limit
        resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (15, 15))


def huge(folder):
    with (path := folder / "1_1_4.data").open("wb") as file:
        file.truncate(50 * limits.FILE_BYTES)
    return "info", path


def bomb(folder):
    (path := folder / "log.dis.gz").write_bytes(gzip.compress(b" " * 2**24) * 600)
    return "fit", path


def nested(folder):
    (path := folder / "a.modvr").write_text("[" * 10**6)
    return "render", path, "-o", folder / "a.png"


def endless(folder):
    os.mkfifo(path := folder / "1_1_4.data")
    return "info", path


def crowded(folder):
    lines = [
        line.replace("0.25,-1.0;", "".join(f"{i / 10**4},-1;" for i in range(30_000)))
        for line in data_lines()
    ]
    return "info", write_data(folder / "1_1_4.data", lines)


def ageless(folder):
    shutil.copytree(FORMATS / "trial", folder, dirs_exist_ok=True)
    (track := folder / "walk.track.csv").write_text(track.read_text().replace("11.5,", "1e9,"))
    return "fit", folder


@pytest.mark.skipif(os.name == "nt", reason="it sets POSIX limits")
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (huge, "256 MB"),
        (bomb, "256 MB"),
        (nested, "nested"),
        (endless, "plain file"),
        (crowded, "1000|1,000"),
        (ageless, "hours"),
        (
            lambda f: (
                "simulate",
                ONE,
                "--params",
                FORMATS / "walker-1.json",
                "--runs",
                10**9,
                "-o",
                f / "a.csv",
            ),
            "20,000",
        ),
        (lambda f: ("render", ONE, "--size", "90000x90000", "-o", f / "a.mp4"), "8192"),
        (lambda f: ("fit", ONE, "--grid", 0.001), "points"),
    ],
)
def test_what_is_past_a_limit_is_refused_within_caps_on_memory_and_time(tmp_path, make, cause):
    done = run_modvr(*make(tmp_path), preexec_fn=capped, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and any(words in line for words in cause.split("|")), line


WRITERS = {
    "session": ("a.modvr", "write_talk(talk, path)"),
    "fits": ("a.json", "modvr.save_fits(fits, path, overwrite=True)"),
    "trial": ("a.trial.json", "modvr.save_trial(trial, path, overwrite=True)"),
}
WRITTEN = {
    "session": "talk = read_talk(modvr.replay.talk.sample_talk())",
    "fits": f"fits = modvr.load_fits({str(FORMATS / 'parameters-2.json')!r})",
    "trial": "",
}
MISHAPS = {
    "killed": "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)",
    "disk full": "resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))",
    "disk full at the last file": "Document.text = lambda *_: open('/dev/full', 'wb', 0).write(b'x')",
    "read-only": "os.chmod(path.parent, 0o555); os.geteuid() or os.setuid(65534)",
}


@pytest.fixture
def folder():
    """One that another user can reach, since nothing is read-only to root."""
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("kind", WRITERS)
def test_a_save_that_fails_spoils_no_earlier_file(folder, samples, kind, mishap):
    name, write = WRITERS[kind]
    modvr.save_trial(samples[0], folder / "a.trial.json")
    for other in ("a.modvr", "a.json"):
        (folder / other).write_text("earlier")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    code = f"""
import os, resource, signal, sys, modvr, modvr.replay.talk
from pathlib import Path
from modvr.io.documents import Document
from modvr.replay.talk_format import read_talk, write_talk
path, trial = Path(sys.argv[1]), modvr.load(sys.argv[2])[0]
{WRITTEN[kind]}
{MISHAPS[mishap]}
{write}
"""
    done = subprocess.run([sys.executable, "-c", code, folder / name, ONE], capture_output=True, text=True)
    folder.chmod(0o700)
    assert {file: file.read_bytes() for file in folder.glob("[!.]*")} == before
    if mishap == "killed":
        assert done.returncode == -signal.SIGKILL
    else:
        assert not list(folder.glob(".*")) and " be written" in done.stderr.splitlines()[-1], done.stderr


def test_a_download_that_is_killed_leaves_only_whole_trials_and_goes_on_from_there(mirror, tmp_path):
    process = subprocess.Popen([sys.executable, "-m", "modvr", "download", "--folder", tmp_path])
    while len(mirror.asked) < 40 and process.poll() is None:
        time.sleep(0.002)
    process.kill()
    process.wait()
    kept = modvr.load(tmp_path)
    assert 30 < len(kept) < 448 and not kept.problems and not kept.cautions
    mirror.asked.clear()
    modvr.download(tmp_path)
    assert len(set(mirror.asked)) <= 448 - len(kept) and len(list(tmp_path.rglob("*.data"))) == 448


@pytest.mark.slow
def test_nothing_but_download_opens_a_socket(tmp_path):
    code = """
import json, sys
heard = []
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and heard.append(event))
import modvr
trials = modvr.load().select(subject="S1", task=4)
modvr.gaze(trials), modvr.study(trials[0], "report"), modvr.render(trials[0], "a.mp4", size=(64, 64), end=0.1)
print(json.dumps(heard))
"""
    assert json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)) == []
    assert "//" not in "".join(
        part.split('"')[0][:8]
        for part in (tmp_path / "report" / "report.html").read_text("utf-8").split('src="')[1:]
    )
