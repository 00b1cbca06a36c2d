"""Using the window as a person would."""

import io

import numpy as np
import pandas as pd
import pytest
from PyQt6.QtCore import QMetaObject, QPoint, QPointF, Qt, QTimer
from PyQt6.QtGui import QImage, QKeySequence
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QLineEdit, QToolButton

from modvr.replay.charts.catalogue import CHARTS

LEFT = Qt.MouseButton.LeftButton
on_both_hosts = pytest.mark.parametrize("host", ["offscreen", "widget"], indirect=True)


def press(window, *keys):
    for key in keys:
        QTest.keySequence(window, QKeySequence(key))


def click_tool(window, name):
    (button,) = [
        one
        for one in window.findChildren(QToolButton)
        if one.defaultAction() is window.commands[name] and one.isVisible()
    ][:1]
    QTest.mouseClick(button, LEFT)


def click_menu(window, title, name):
    menu, bar = window.commands.menus[title], window.menuBar()
    QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(menu.menuAction()).center())
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(window.commands[name]).center())


def click_item(tree, item):
    tree.scrollToItem(item)
    QTest.mouseClick(tree.viewport(), LEFT, pos=tree.visualItemRect(item).center())


def drag(widget, start, end, button=LEFT):
    QTest.mousePress(widget, button, pos=QPoint(*start))
    QTest.mouseMove(widget, QPoint(*end))
    QTest.mouseRelease(widget, button, pos=QPoint(*end))


def type_into(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)


def when_asked(answer):
    """Have the next dialog that blocks be given to `answer`."""

    def attempt():
        if (dialog := QApplication.activeModalWidget()) is None:
            QTimer.singleShot(20, attempt)
            return
        try:
            answer(dialog)
        except BaseException:
            dialog.reject()  # or the test would hang, and not fail
            raise

    QTimer.singleShot(20, attempt)


def say(button):
    when_asked(lambda box: QTest.mouseClick(box.button(button), LEFT))


def seen(widget):
    """The widget's pixels, as RGBA."""
    return pixels_of(widget.grab())


def on_the_screen(widget):
    """What the display really shows there, since `seen` has the widget draw itself again."""
    corner = widget.mapTo(widget.window(), QPoint())
    place = (corner.x(), corner.y(), widget.width(), widget.height())
    return pixels_of(widget.screen().grabWindow(widget.window().winId(), *place))


def pixels_of(pixmap):
    image = pixmap.toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.frombuffer(image.bits().asstring(image.sizeInBytes()), np.uint8).reshape(image.height(), -1, 4)


def differs(first, second):
    return (np.abs(first.astype(int) - second) > 8).mean() > 2e-4


def open_tab(window, title):
    for tabs in (window.tabs, window.lists):
        for index in range(tabs.count()):
            if tabs.tabText(index) == title:
                QTest.mouseClick(tabs.tabBar(), LEFT, pos=tabs.tabBar().tabRect(index).center())
    QApplication.processEvents()


def pick(box, text):
    """An entry of a drop-down list."""
    QTest.mouseClick(box, LEFT)
    view = box.view()
    view.setCurrentIndex(box.model().index(box.findText(text), 0))
    QTest.keyClick(view, Qt.Key.Key_Return)
    assert box.currentText() == text


def choose_entry(menu, *texts):
    """Through a menu and its submenus."""
    for text in texts:
        menu.popup(QPoint(300, 100))
        (action,) = [one for one in menu.actions() if one.text() == text]
        if action.menu():
            menu.close()
            menu = action.menu()
        else:
            QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())


def name_file(path, then=None):
    """Answer the next file dialog, and with `then` the question that follows it."""

    def answer(dialog):
        dialog.findChild(QLineEdit).setText(str(path))
        QMetaObject.invokeMethod(dialog, "accept")
        if then:
            when_asked(then)

    when_asked(answer)


def on_screen(window, point, pane=1):
    """Where a point of the room is in the viewport, in the left pane (0) or the right one (1)."""
    found, _ = window.viewport.pane_at(QPointF((0.25 + 0.5 * pane) * window.viewport.width(), 300))
    return tuple(found.pixel(np.array(point, dtype=float)).round().astype(int).tolist())


def whole_route(window):
    replay = window.session.replay
    replay.frame_at(replay.agent.whole_run.result().times[-1])
    return replay.agent.track


def slide(slider, *shares):
    """Drag a slider's handle through some places."""

    def at(share):
        return QPoint(round(6 + share * (slider.width() - 12)), slider.height() // 2)

    QTest.mousePress(slider, LEFT, pos=at(slider.value() / slider.maximum()))
    for share in shares:
        QTest.mouseMove(slider, at(share))
    QTest.mouseRelease(slider, LEFT, pos=at(shares[-1]))


def copied_table(qtbot, keep):
    QApplication.clipboard().clear()
    choose_entry(keep.menu(), "Copy data")
    qtbot.waitUntil(lambda: bool(QApplication.clipboard().text()))
    return pd.read_csv(io.StringIO(QApplication.clipboard().text()), sep="\t")


def result_table(qtbot, window, chart):
    """The figures of one of the Statistics tab's charts."""
    pick(window.statistics.chart, CHARTS[chart].title)
    qtbot.waitUntil(lambda: window.settled)
    return pd.DataFrame(window.results.chart.table)
