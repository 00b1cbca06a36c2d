"""start.py, on copies of it in made-up checkouts. No test reaches a package index."""

import ast
import importlib.util
import io
import os
import shutil
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.helpers import PATIENCE_S, ROOT

posix_only = pytest.mark.skipif(os.name == "nt", reason="it needs POSIX signals or links")


@pytest.fixture
def start(tmp_path, monkeypatch):
    shutil.copy(ROOT / "start.py", tmp_path)
    for name in ("constraints.txt", "pyproject.toml"):
        (tmp_path / name).touch()
    spec = importlib.util.spec_from_file_location("start", tmp_path / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    monkeypatch.setattr(module, "install_system_packages", lambda testing: None)
    monkeypatch.setattr(module, "NEEDED", sys.version_info[:2])
    return module


def test_python_3_9_can_read_it_and_evaluates_no_annotation():
    """That is the `python3` that comes with macOS."""
    tree = ast.parse((ROOT / "start.py").read_text("utf-8"), feature_version=(3, 9))
    assert ast.unparse(tree.body[1]) == "from __future__ import annotations"


def test_an_older_python_is_told_what_is_needed_and_nothing_is_installed(start, monkeypatch, capsys):
    monkeypatch.setattr(start, "NEEDED", (4, 0))
    assert start.main([]) == 1
    assert "needs Python 3.15 or later" in capsys.readouterr().err
    assert not start.VENV.exists()


@posix_only
@pytest.mark.parametrize("earlier_python", [shutil.which("false"), "uninstalled"])
def test_an_earlier_pythons_environment_is_named_and_kept(start, capsys, earlier_python):
    start.PYTHON.parent.mkdir(parents=True)
    start.PYTHON.symlink_to(earlier_python)
    assert start.main([]) == 1
    assert "belongs to an earlier Python" in capsys.readouterr().err
    assert start.PYTHON.readlink() == Path(earlier_python)


def test_a_package_with_no_wheel_gets_a_plain_message_and_is_not_built(start, tmp_path, monkeypatch, capfd):
    """The checkout needs a package of which there is only the source, whose building would leave a mark."""
    files = {
        "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "mark"\nbackend-path = ["."]',
        "mark.py": f"open({str(tmp_path / 'built')!a}, 'w')",
    }
    with tarfile.open(tmp_path / "unbuilt-1.0.tar.gz", "w:gz") as source:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"unbuilt-1.0/{name}")
            entry.size = len(text)
            source.addfile(entry, io.BytesIO(text.encode()))
    (tmp_path / "pyproject.toml").write_text('[build-system]\nrequires = ["unbuilt"]\nbuild-backend = "none"')
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    monkeypatch.setattr(start, "PYTHON", Path(sys.executable))
    monkeypatch.setattr(start, "make_environment", lambda: None)

    assert start.main([]) == 1
    printed = capfd.readouterr().err
    assert "No matching distribution found for unbuilt" in printed
    assert "no ready-made build for this computer" in printed.splitlines()[-1]
    assert not (tmp_path / "built").exists()


@posix_only
@pytest.mark.parametrize("way", ["execv", "as on Windows"])
def test_ctrl_c_lets_the_program_finish_cleaning_up(start, tmp_path, way):
    program = """
import sys, time
try:
    print("working", flush=True)
    for _ in range(36_000):  # one long sleep would miss a signal that came just before it began
        time.sleep(0.05)
except KeyboardInterrupt:
    time.sleep(0.6)  # longer than subprocess waits before it kills an interrupted child
    print("cleaned up")
    sys.exit(130)
"""
    code = "import os, signal, sys, start; start.PYTHON = sys.executable; "
    code += "signal.signal(signal.SIGINT, signal.default_int_handler); "
    if way == "as on Windows":
        code += "os.name = 'nt'; "
    command = [sys.executable, "-c", code + "sys.exit(start.hand_over('-c', sys.argv[1]))", program]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True) as process:
        assert process.stdout.readline() == b"working\n"
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=PATIENCE_S)[0] == b"cleaned up\n"
    assert process.returncode == 130
