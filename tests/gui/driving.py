"""Using the window as a person would."""

import numpy as np
from PyQt6.QtCore import QPoint, Qt, QTimer
from PyQt6.QtGui import QImage, QKeySequence
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QToolButton

LEFT = Qt.MouseButton.LeftButton


def press(window, *keys):
    for key in keys:
        QTest.keySequence(window, QKeySequence(key))


def click_tool(window, name):
    (button,) = [
        one for one in window.findChildren(QToolButton) if one.defaultAction() is window.commands[name]
    ]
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
    QTimer.singleShot(50, lambda: answer(QApplication.activeModalWidget()))


def say(button):
    when_asked(lambda box: QTest.mouseClick(box.button(button), LEFT))


def seen(widget):
    """The widget's pixels, as RGBA."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.frombuffer(image.bits().asstring(image.sizeInBytes()), np.uint8).reshape(image.height(), -1, 4)
