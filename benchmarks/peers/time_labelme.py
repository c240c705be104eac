"""labelme's launch and next frame, for a folder."""

import statistics
import sys
import time

from labelme._app import MainWindow
from loguru import logger
from PySide6.QtWidgets import QApplication

logger.remove()
application = QApplication([])
window = MainWindow(file_or_dir=sys.argv[1])
window.show()
application.processEvents()
window.repaint()
print("labelme, first picture: {launch}", flush=True)
times, titles = [], set()
for _ in range(100):
    time.sleep(0.15)
    application.processEvents()
    started = time.perf_counter()
    window._open_next_image()
    application.processEvents()
    times.append(time.perf_counter() - started)
    titles.add(window.windowTitle())
assert len(titles) == len(times), "labelme did not move on"
print(f"labelme, next frame: median {1000 * statistics.median(times):.1f} ms")
window.close()
