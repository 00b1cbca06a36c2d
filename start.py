"""Set modvr up from a checkout, then open it or test it. It needs only Python 3.15 or later.

    python3 start.py [ARGUMENTS]          open the app, or run `modvr ARGUMENTS`
    python3 start.py --test [ARGUMENTS]   run the tests, passing ARGUMENTS to pytest

Python packages go into `.venv` beside this file. On Debian and Ubuntu, missing system libraries are
installed with apt. Both steps say what they install, and are skipped once done.
"""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "constraints.txt"

QT_PACKAGES = [
    "fonts-dejavu-core",
    "libdbus-1-3",
    "libfontconfig1",
    "libglib2.0-0",
    "libpulse0",
    "libva-drm2",
    "libva2",
    "libwayland-cursor0",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-shape0",
    "libxkbcommon-x11-0",
]
OPENGL_PACKAGES = ["libegl1", "libegl-mesa0", "libgl1", "libgl1-mesa-dri", "libglx-mesa0"]
SPREAD = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
TEST_PACKAGES = ["git", "xauth", "xvfb"]


def say(text: str) -> None:
    print(f"start.py: {text}", file=sys.stderr, flush=True)


def call(*command: object, cwd: Path | None = None) -> None:
    """Its output goes to standard error, so that standard output is modvr's alone."""
    subprocess.run([str(word) for word in command], check=True, stdout=sys.stderr, cwd=cwd)


def installed_debian_packages() -> set[str]:
    """With the names that they stand in for, since releases rename packages."""
    form = "${db:Status-Status} ${Package} ${Provides}\n"
    lines = subprocess.check_output(["dpkg-query", "--show", f"--showformat={form}"], text=True).splitlines()
    return {
        name for line in lines if line.startswith("installed ") for name in line.replace(",", " ").split()
    }


def install_system_packages(testing: bool) -> None:
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    wanted = QT_PACKAGES + OPENGL_PACKAGES + (TEST_PACKAGES if testing else [])
    if importlib.util.find_spec("ensurepip") is None:
        wanted.append(f"python3.{sys.version_info.minor}-venv")
    if missing := sorted(set(wanted) - installed_debian_packages()):
        say(f"installing system packages with apt: {' '.join(missing)}")
        apt = [*([] if os.geteuid() == 0 else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        try:
            call(*apt, "update", "-qq")
            call(*apt, "install", "-qq", "--yes", "--no-install-recommends", *missing)
        except (OSError, subprocess.CalledProcessError):
            say("they could not be installed. Carrying on; `modvr doctor` tells whether they are needed")


def install_python_packages(testing: bool) -> None:
    recipe = hashlib.sha256(
        PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    ).hexdigest()
    stamp = VENV / ("ready-to-test" if testing else "ready-to-run")
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == recipe:
        return
    say(f"installing modvr's Python packages{' and test tools' * testing} into {VENV} (about 1.5 GB)")
    call(sys.executable, "-m", "venv", VENV)
    call(
        PYTHON,
        "-m",
        "pip",
        "install",
        "--constraint",
        PINS.name,
        "--editable",
        ".[dev]" if testing else ".",
        cwd=ROOT,
    )
    for done in (stamp, VENV / "ready-to-run"):
        done.write_text(recipe)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 15):
        say(f"modvr needs Python 3.15 or later, and this is {sys.version.split()[0]}")
        return 1
    testing = arguments[:1] == ["--test"]
    try:
        install_system_packages(testing)
        install_python_packages(testing)
        if testing:
            call(PYTHON, "-m", "compileall", "-q", ROOT / "modvr")  # once, and not in each test's process
            return subprocess.call([str(PYTHON), "-m", "pytest", *SPREAD, *arguments[1:]], cwd=ROOT)
        return subprocess.call([str(PYTHON), "-m", "modvr", *arguments])
    except subprocess.CalledProcessError as error:
        say(f"set-up stopped, because this failed: {' '.join(error.cmd)}")
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
