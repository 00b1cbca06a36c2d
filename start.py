"""Set modvr up from a checkout, then open it or test it. It needs only Python 3.15 or later.

    python3 start.py [ARGUMENTS]          open the app, or run `modvr ARGUMENTS`
    python3 start.py --test [ARGUMENTS]   run the tests, passing ARGUMENTS to pytest

Python packages go into `.venv` beside this file. On Debian and Ubuntu, missing system libraries are
installed with apt. Both steps say what they install, and are skipped once done.
"""

from __future__ import annotations  # so that an older Python gets as far as saying what is needed

import hashlib
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "constraints.txt"
NEEDED = (3, 15)
INTERRUPTED = 130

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
SPREAD = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"] if sys.platform == "linux" else []
"""Only Xvfb gives each process a screen. On one desktop, their windows would take each other's keyboard."""
TEST_PACKAGES = ["git", "xauth", "xvfb"]


class SetUpError(Exception):
    """Its text gives the cause and the remedy."""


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


def check_python() -> None:
    if sys.version_info < NEEDED:
        command = "py -3.15" if os.name == "nt" else "python3.15"
        raise SetUpError(
            f"modvr needs Python 3.15 or later, and this is {sys.version.split()[0]}. "
            f"Install it, and run: {command} start.py"
        )


def make_environment() -> None:
    """Python's venv would keep an earlier Python in place, and pip would then find nothing to install."""
    is_recent = [str(PYTHON), "-c", f"import sys; sys.exit(sys.version_info < {NEEDED})"]
    if os.path.lexists(PYTHON) and (not PYTHON.exists() or subprocess.call(is_recent) != 0):
        raise SetUpError(f"{VENV} belongs to an earlier Python. Delete that folder, and run start.py again")
    call(sys.executable, "-m", "venv", VENV)


def install_python_packages(testing: bool) -> None:
    recipe = hashlib.sha256(
        PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    ).hexdigest()
    stamp = VENV / ("ready-to-test" if testing else "ready-to-run")
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == recipe:
        return
    tools = " and test tools" if testing else ""
    say(f"installing modvr's Python packages{tools} into {VENV} (about 1.5 GB)")
    make_environment()
    options = ["--only-binary=:all:", "--no-compile", "--constraint", PINS.name]
    try:
        call(PYTHON, "-m", "pip", "install", *options, "--editable", ".[dev]" if testing else ".", cwd=ROOT)
    except subprocess.CalledProcessError:
        raise SetUpError(
            "pip could not install the packages, and its reason is above. If the network works and pip found "
            "no matching distribution, then that package has no ready-made build for this computer "
            f"({sysconfig.get_platform()}, Python {sysconfig.get_python_version()}). Nothing is built from "
            "source. docs/installing.md lists the systems that have all the builds"
        ) from None
    make_bytecode(VENV)
    for done in (stamp, VENV / "ready-to-run"):
        done.write_text(recipe)


def make_bytecode(folder: Path) -> None:
    """pip would do this on one core, and for the libraries' own tests too, which nearly doubles the work."""
    command = [
        str(PYTHON),
        "-m",
        "compileall",
        "-qq",
        "-j0",
        "-x",
        r"site-packages.*[/\\]tests[/\\]",
        str(folder),
    ]
    subprocess.run(
        command, check=False, capture_output=True
    )  # Python reports a bad file if it is ever imported


def hand_over(*arguments: str) -> int:
    """Run the environment's Python, and leave Ctrl-C to it, so that it can finish cleaning up."""
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows cannot replace a process. It sends Ctrl-C to both, and this one goes on waiting.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["--test"]
    try:
        check_python()
        install_system_packages(testing)
        install_python_packages(testing)
        if not testing:
            return hand_over("-m", "modvr", *arguments)
        make_bytecode(ROOT / "modvr")  # once, and not in each test's process
        os.chdir(ROOT)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle ones would spin on the other tests' cores
        return hand_over("-m", "pytest", *SPREAD, *arguments[1:])
    except SetUpError as error:
        say(str(error))
        return 1
    except subprocess.CalledProcessError as error:
        say(f"set-up stopped, because this failed: {' '.join(error.cmd)}")
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
