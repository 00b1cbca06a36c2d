"""Putting off the import of what a library seldom uses."""

import gc
import sys

from modvr.background.importing import import_sparingly


def test_what_a_library_imports_waits_for_its_first_use(tmp_path, monkeypatch):
    (tmp_path / "seldom_used.py").write_text("answer = 42")
    (tmp_path / "always_used.py").write_text("")
    (tmp_path / "library.py").write_text("import always_used, seldom_used\nask = lambda: seldom_used.answer")
    monkeypatch.syspath_prepend(tmp_path)
    import_sparingly("library", needs=("always_used",))
    assert sys.modules.pop("always_used")
    assert "seldom_used" not in sys.modules
    assert gc.isenabled() and sys.get_lazy_imports() == "normal"
    assert sys.modules.pop("library").ask() == 42
    assert sys.modules.pop("seldom_used").__file__ == str(tmp_path / "seldom_used.py")
