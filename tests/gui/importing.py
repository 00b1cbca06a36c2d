"""Using the import form as a person would."""

from PyQt6.QtTest import QTest

import modvr
from modvr.gui.dialogs.import_recording import ImportDialog
from tests.gui.driving import LEFT, name_file
from tests.helpers import assert_same_trial


def importing(qtbot, window, path):
    window.files.open([path])
    qtbot.waitUntil(lambda: window.findChild(ImportDialog) is not None)
    dialog = window.findChild(ImportDialog)
    return dialog, dialog.form


def finish(qtbot, window, dialog, folder):
    """The profile that is saved opens what the window opens."""
    qtbot.waitUntil(dialog.open_button.isEnabled)
    name_file(folder / "lab-v1.2")  # which must get its ending, for all its dot
    QTest.mouseClick(dialog.save, LEFT)
    QTest.mouseClick(dialog.open_button, LEFT)
    qtbot.waitUntil(lambda: not window.session.trial.simulated)
    for shown, saved in zip(window.session.study, modvr.load(folder), strict=True):
        assert_same_trial(shown, saved)
    return window.session.study
