"""Runs `iris-gui` until it has drawn a picture: `python -m benchmarks.launch FOLDER PROJECT`."""

import sys

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from iris_gui.app import main
from iris_gui.views.eye import EyeView

draw = EyeView.draw


def draw_and_report(view: EyeView, *arguments: object) -> None:
    draw(view, *arguments)
    EyeView.draw = draw
    print("Iris GUI, first picture: {launch}", flush=True)
    QTimer.singleShot(0, QApplication.closeAllWindows)


if __name__ == "__main__":
    folder, project = sys.argv[1:]
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, project)
    EyeView.draw = draw_and_report
    main([folder, "--project", project])
