"""napari's brush on a labels layer, for an image."""

import statistics
import sys
import time

import napari
import numpy as np
from imageio.v3 import imread
from qtpy.QtWidgets import QApplication

grey = imread(sys.argv[1])
viewer = napari.Viewer()
viewer.add_image(grey)
layer = viewer.add_labels(np.zeros(grey.shape, np.uint8))
layer.brush_size = 12
canvas = viewer.window._qt_viewer.canvas.native
times = []
for step in range(100):
    started = time.perf_counter()
    layer.paint((len(grey) / 2, (step + 50) * grey.shape[1] / 200), 1)
    QApplication.processEvents()
    canvas.repaint()
    times.append(time.perf_counter() - started)
assert layer.data.any()
print(f"napari, brush move: median {1000 * statistics.median(times):.1f} ms")
viewer.close()
