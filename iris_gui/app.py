"""The `iris-gui` command."""

import argparse
import os
import sys
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from iris_core.wording import survive_any_console

if TYPE_CHECKING:
    from iris_gui.window import Window

QT_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0 libxcb-xkb1 libxcb-image0 libxcb-render-util0 fonts-dejavu-core"
)
_INSTALL = f"On Debian or Ubuntu, Qt's libraries come with:\n  sudo apt-get install {QT_PACKAGES}"
_EXAMPLES = """examples:
  iris-gui --demo                       rendered eyes to try things on
  iris-gui eyes                         work is kept in eyes/.iris-gui
  iris-gui /mnt/eyes --project ~/work   work is kept elsewhere
"""


def main(arguments: Sequence[str] | None = None) -> int:
    survive_any_console()
    parser = argparse.ArgumentParser(
        "iris-gui",
        description="Inspect eye images, choose the best template, and make ground-truth masks.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("folder", nargs="?", metavar="FOLDER", help="the images")
    source.add_argument("--demo", action="store_true", help="open a collection of rendered eyes")
    parser.add_argument("--project", metavar="DIR", help="where work is kept (default: FOLDER/.iris-gui)")
    parser.add_argument("--author", metavar="NAME", help="who is working (default: the login name)")
    parser.add_argument("--segmenter", metavar="MODULE:FUNCTION", help="your own, or an installed one's name")
    parser.add_argument("--matcher", metavar="NAME", help="learnt, gabor, or your own as MODULE:OBJECT")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    options = parser.parse_args(arguments)
    if options.version:
        from importlib.metadata import version  # slow to load

        print(f"iris-gui {version('iris-gui')}")
        return 0
    # Without a console, as on Windows, the window has to say it.
    if sys.stderr and options.folder and not Path(options.folder).is_dir():
        parser.exit(1, f"iris-gui: {options.folder} is not a folder.\n")
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        parser.exit(1, "iris-gui: there is no display. Run it on a desktop, or use iris-batch, which needs none.\n")
    try:
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        parser.exit(1, f"iris-gui: Qt cannot be loaded ({error}). {_INSTALL}\n")

    window = start(Path(options.folder) if options.folder else None)
    window.opener.author = options.author
    window.opener.methods = {name: given for name in ("segmenter", "matcher") if (given := getattr(options, name))}
    sys.excepthook = partial(report_error, window)
    if options.demo:
        window.opener.open_demo(options.project)
    elif options.folder:
        window.opener.open(options.folder, options.project)
    status = QApplication.exec()
    window.workspace.wait_until_closed()
    return status


def start(folder: Path | None = None) -> "Window":
    """The application and its window, shown and empty but for a glance at the folder that is about to be opened."""
    from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from iris_gui.state.workers import TurnTaking

    def explain(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort
            print(
                f"iris-gui: cannot open a window. Check that the display can be reached. {_INSTALL}",
                file=sys.stderr,
                flush=True,
            )
            os._exit(1)

    if QApplication.instance() is None:
        qInstallMessageHandler(explain)
        TurnTaking(QApplication(["iris-gui"]))
        qInstallMessageHandler(None)
    QApplication.setOrganizationName("iris-gui")
    QApplication.setApplicationName("iris-gui")
    QApplication.setDesktopFileName("iris-gui")
    QApplication.setWindowIcon(QIcon(str(Path(__file__).with_name("icon.svg"))))
    # Each call into Qt gives up the interpreter's lock, and would wait 5 ms for a busy thread to hand it back.
    sys.setswitchinterval(0.0002)

    from iris_core.project.bulk import without_collecting
    from iris_gui.widgets.theme import apply_theme
    from iris_gui.window import Window

    apply_theme()
    window = Window()
    if folder:
        window.show_glance(folder)
    with without_collecting():
        window.furnish()
    window.show()
    return window


def report_error(
    window: "Window", kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    import platformdirs
    from PySide6.QtWidgets import QApplication

    from iris_gui.widgets.basic import ask

    if kind is KeyboardInterrupt:
        window.close()
        return
    sys.__excepthook__(kind, error, trace)
    log = platformdirs.user_log_path("iris-gui", appauthor=False) / "errors.log"
    with suppress(OSError):  # the error may well be a full disk
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8") as file:
            print(time.asctime(), *traceback.format_exception(error), file=file)
    if QApplication.activeModalWidget() is None:  # an error in painting would open one box after another
        ask(window, f"Something went wrong: {kind.__name__}: {error}\n\nYour work is kept. The details are in {log}.")
