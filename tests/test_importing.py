"""Putting off the import of what a library seldom uses."""

import gc
import sys

from modvr.background.importing import importing_quickly


def test_a_module_that_is_put_off_is_imported_on_first_use(tmp_path, monkeypatch):
    (tmp_path / "seldom_used.py").write_text("answer = 42")
    monkeypatch.syspath_prepend(tmp_path)
    with importing_quickly(put_off=("seldom_used", "gc")):
        import seldom_used

        assert sys.modules["gc"] is gc
    assert "seldom_used" not in sys.modules and gc.isenabled()
    assert seldom_used.answer == 42
    assert sys.modules.pop("seldom_used").__file__ == str(tmp_path / "seldom_used.py")
