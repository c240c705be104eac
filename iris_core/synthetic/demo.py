"""Sequences of rendered eyes, with the faults that real ones have."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from iris_core.dataset.pictures import encode_image
from iris_core.pool import in_parallel, worker_count
from iris_core.progress import Progress, silently
from iris_core.synthetic.eye import Eye, Shot

DEMO_EYES, DEMO_FRAMES = 6, 10


def ordinary_shot(eye: int, frame: int, scale: float = 1.0) -> Shot:
    """A good picture of an eye. At `scale` 1 it is 640×480."""
    own, rng = np.random.default_rng([eye, 2]), np.random.default_rng([eye, 3, frame])
    glints = ((own.normal(0, 0.1), own.normal(0, 0.1), 0.04), (own.normal(0.45, 0.08), own.normal(0.3, 0.08), 0.05))
    x, y = rng.normal((320, 250), (18, 10)) * scale
    return Shot(
        size=(round(480 * scale), round(640 * scale)),
        centre=(x, y),
        radius=own.uniform(96, 116) * rng.normal(1, 0.01) * scale,
        dilation=own.uniform(0.3, 0.44) + rng.normal(0, 0.03),
        rotation=rng.normal(0, 0.05),
        gaze=(rng.normal(0, 0.08), rng.normal(0, 0.04)),
        openness=rng.uniform(0.8, 1.1),
        blur=rng.uniform(0.5, 0.9) * scale,
        exposure=rng.uniform(0.9, 1.1),
        glints=glints,
        noise_seed=eye * 100_003 + frame,
    )


def write_demo(folder: Path, progress: Progress = silently) -> Path:
    """Files that are there already are kept, so a demo's project stays valid."""
    jobs = [
        (path, eye, frame)
        for eye in range(DEMO_EYES)
        for frame in range(DEMO_FRAMES)
        if not (path := folder / f"{eye // 2 + 1:03d}" / "LR"[eye % 2] / f"frame{frame + 1:02d}.png").exists()
    ]
    for done, _ in enumerate(in_parallel(_write_frame, jobs, worker_count(None, len(jobs))), 1):
        progress("Rendering the demo", done, len(jobs))
    return folder


def _write_frame(job: tuple[Path, int, int]) -> None:
    path, eye, frame = job
    shot = ordinary_shot(eye, frame)
    faults = {3: replace(shot, blur=4.0), 6: replace(shot, openness=0.42 if eye % 3 else 0.0)}
    stranger = (eye, frame) == (2, 6)
    pixels = Eye(eye + 100 * stranger).render(faults.get((frame - eye % 3) % DEMO_FRAMES, shot)).pixels
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    draft.write_bytes(encode_image(pixels))
    draft.replace(path)
