"""Runs `iris-gui` until a frame can be edited: `python -m benchmarks.launch FOLDER PROJECT`."""

import sys

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from iris_gui.app import main
from iris_gui.widgets.glance import Glance

wait_until_painted = Glance.wait_until_painted


def report_glance(glance: Glance) -> None:
    wait_until_painted(glance)
    assert not glance.image.isNull()
    print("Iris GUI, first picture: {launch}", flush=True)
    from iris_gui.views.eye import EyeView  # only now, as the program loads it only now

    def draw_and_report(view: EyeView, *arguments: object) -> None:
        draw(view, *arguments)
        EyeView.draw = draw
        print("Iris GUI, first frame with its marks: {launch}", flush=True)
        QTimer.singleShot(0, QApplication.closeAllWindows)

    draw, EyeView.draw = EyeView.draw, draw_and_report


if __name__ == "__main__":
    folder, project = sys.argv[1:]
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, project)
    Glance.wait_until_painted = report_glance
    main([folder, "--project", project])
