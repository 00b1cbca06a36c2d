import os
import shutil
import subprocess
import sys

import pytest

import modvr
from tests.helpers import ROOT, slow


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


def test_importing_and_fitting_loads_neither_qt_nor_vtk():
    code = (
        "import sys, modvr; modvr.fit(modvr.load()[0]); print(*{name.split('.')[0] for name in sys.modules})"
    )
    assert not {"PyQt6", "vtkmodules", "pyvista", "matplotlib", "requests"} & set(python("-c", code).split())


@pytest.mark.parametrize("source", ["wheel", slow("git")])
def test_an_installed_modvr_works_from_any_folder_with_its_samples(tmp_path, source):
    if source == "wheel":
        python("-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    elif shutil.which("git") and (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    site = tmp_path / "site"
    python(
        "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--target", site, package
    )
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}

    code = (
        "import modvr, modvr.io.download as d; print(len(s := modvr.load()), len(d.checksums()), s[0].path)"
    )
    trials, checksums, first = python("-c", code, **options).strip().split(maxsplit=2)
    assert (trials, checksums) == ("36", "448") and first.startswith(str(site))
    subprocess.check_call([shutil.which("modvr", path=site / "bin"), "examples", "-o", "copied"], **options)
    assert files_in(tmp_path / "copied") == files_in(modvr.copy_examples(tmp_path / "from-checkout"))


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def test_copying_the_examples_replaces_nothing(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    edited = modvr.copy_examples(tmp_path) / "examples" / "own_module.py"
    edited.write_text("mine")
    with pytest.raises(modvr.ModvrError, match="examples exists"):
        modvr.copy_examples(tmp_path)
    assert edited.read_text() == (tmp_path / "notes.txt").read_text() == "mine"


def test_every_name_of_the_api_is_found_whatever_was_imported_first():
    code = "import modvr.render.probe, modvr; print(all(callable(getattr(modvr, n)) for n in modvr.__all__))"
    assert python("-c", code).strip() == "True"
    assert not hasattr(modvr, "evalute")


def test_listing_trials_waits_for_no_slow_import():
    code = "import sys; from modvr.cli.main import run; run(['info', sys.argv[1]]); print(*sys.modules)"
    imported = python("-c", code, ROOT / "sample_data" / "study").splitlines()[-1].split()
    assert not {"numba", "scipy", "modvr.api.pictures"} & set(imported)
