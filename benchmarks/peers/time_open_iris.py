"""open-iris's encoder and matcher, for an unwrap of its own default size."""

import time

import iris
import numpy as np

rng = np.random.default_rng(0)
strips = [
    iris.NormalizedIris(
        normalized_image=rng.integers(0, 256, (128, 1024), np.uint8), normalized_mask=np.ones((128, 1024), bool)
    )
    for _ in range(10)
]
filters, encoder = iris.ConvFilterBank(), iris.IrisEncoder()
started = time.process_time()
templates = [encoder(filters(strip)) for strip in strips]
print(f"open-iris, encoding: {1000 * (time.process_time() - started) / len(strips):.1f} ms")
matcher = iris.HammingDistanceMatcher(rotation_shift=14)  # of 256 columns: ±19.7°
started = time.process_time()
distances = [matcher.run(probe, other) for probe in templates for other in templates]
print(f"open-iris, comparisons: {len(distances) / (time.process_time() - started):,.0f} a second")
