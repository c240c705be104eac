import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from pycocotools import mask as reference

from iris_core import Collection, Label, UserError, export
from iris_core.cli.main import main
from iris_core.formats import coco
from iris_core.workflows.importing import import_changes, plan_import
from tests.eyes import iou, load, paint, render, save

EYE = render(0)
PUPIL, LIMBUS = EYE.ring.pupil, EYE.ring.limbus


def imported(collection, source, **options):
    changes, failures = import_changes(collection, plan_import(collection, source), **options)
    assert failures == []
    collection.apply(changes)
    return collection.annotation(collection.frames["a/1.png"])


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("1.png", lambda mask: mask.astype(np.uint8)),
        ("1.png.png", lambda mask: mask),
        ("1_mask.bmp", lambda mask: np.dstack([mask * np.uint8(255)] * 3)),
        ("1.tiff", lambda mask: ~mask),
        ("1.png", lambda mask: np.where(mask, 200, 60).astype(np.uint8)),
    ],
)
def test_masks_round_trip_pixel_for_pixel(collection, tmp_path, name, pixels):
    mask = EYE.visible_iris.copy()
    mask[-1, ::2] = mask[::3, -1] = mask[0, 0] = True
    (tmp_path / "masks/a").mkdir(parents=True)
    Image.fromarray(pixels(mask)).save(tmp_path / "masks/a" / name)
    assert imported(collection, tmp_path / "masks").origin == "import"
    export(collection, tmp_path / "out", products=("masks", "coco"))
    assert np.array_equal(load(tmp_path / "out/masks/a/1.png.png") == 255, mask)


@pytest.mark.parametrize("source", ["coco.json", "labelme", "osiris", "masks"])
def test_our_exports_come_back(collection, tmp_path, source):
    original = paint(collection, "a/1.png")
    export(collection, tmp_path / "out", products=("masks", "coco", "labelme", "osiris"), sequences=["a"])
    with Collection(collection.folder, tmp_path / "fresh") as fresh:
        found = imported(fresh, tmp_path / "out" / source)
    assert np.array_equal(found.iris_mask(), original.iris_mask())
    assert found.ring.limbus.separation(original.ring.limbus) < 0.5


@pytest.mark.parametrize(
    "files",
    [
        {"c.csv": "Circles\n\nImage;Pupil X;pupil_y;pupil_r;iris_x;iris_y;iris_r\na\\1.png;190,5;150;20;191;151;60\n"},
        {"a/1.ini": "[iris]\nexist=true\ncenter_x=191\ncenter_y=151\nradius=60\n[pupil]\nexist=true\ncenter_x=190.5\n"
         "center_y=150\nshort_radius=19\nlong_radius=21\nrad_phi=0\n"},
        {"a/1.inner.txt": "170.5 150\n210.5 150\n190.5 130\n190.5 170", "a/1.outer.txt": "131 151\n251 151\n191 91"},
        {"a/1_para.txt": "4\n3\n210.5 150 0 190.5 130 1.6 170.5 150 3.1 190.5 170 4.7\n"
 "251 151 0 191 91 1.6 131 151 3.1"},
    ],
)  # fmt: skip
def test_circles(collection, tmp_path, files):
    for name, text in files.items():
        written(tmp_path / "in" / name, text)
    ring = imported(collection, tmp_path / "in").ring
    numbers = [getattr(boundary, name) for boundary in (ring.pupil, ring.limbus) for name in "xyr"]
    assert numbers == pytest.approx([190.5, 150, 20, 191, 151, 60], abs=0.05)


def test_irisseg_lids_stay_curves(collection, tmp_path):
    parts = {"inner": PUPIL.rim(9), "outer": LIMBUS.rim(9), "upper": EYE.upper_lid, "lower": EYE.lower_lid}
    for part, rim in parts.items():
        written(tmp_path / f"in/a/1.{part}.txt", "\n".join(f"{x} {y}" for x, y in rim))
    found = imported(collection, tmp_path / "in")
    assert len(found.upper_lid) == len(found.lower_lid) == 3
    assert iou(found.iris_mask(), EYE.ring.mask(found.size) & (EYE.flags & int(Label.LID) == 0)) > 0.98


def test_labelme_circles_and_polygons(collection, tmp_path):
    shapes = [
        {"label": name, "shape_type": "circle", "points": [[circle.x, circle.y], [circle.x, circle.y + circle.r]]}
        for name, circle in (("Pupil", PUPIL), ("iris", LIMBUS))
    ]
    shapes.append({"label": "upper_eyelid", "points": [[0, 0], [383, 0], [383, 120], [0, 120]]})
    source = written(tmp_path / "x.json", json.dumps({"shapes": shapes, "imagePath": "..\\eyes\\a\\1.png"}))
    found = imported(collection, source)
    assert np.array_equal(found.iris_mask()[121:], found.ring_mask()[121:])
    assert not found.iris_mask()[:121].any()


def test_work_is_replaced_only_on_request(folder, tmp_path, capsys):
    with Collection(folder) as collection:
        mine = paint(collection, "a/1.png")
    save(tmp_path / "in/a/1.png", EYE.visible_iris)
    for flags, expected in (([], mine.iris_mask()), (["--replace"], EYE.visible_iris)):
        assert main(["import", str(folder), str(tmp_path / "in"), *flags]) == 0
        with Collection(folder) as collection:
            assert np.array_equal(collection.annotation(collection.frames["a/1.png"]).iris_mask(), expected)
    assert "Kept a person's work on 1 frames" in capsys.readouterr().out


def test_doubt_is_never_guessed_away(collection, tmp_path):
    assert "could be" in plan_import(collection, save(tmp_path / "1.png", EYE.visible_iris)).ambiguous[0][1]
    save(tmp_path / "noise/a/1.png", np.random.default_rng(0).random(EYE.flags.shape) < 0.5)
    with pytest.raises(UserError, match="what white means"):
        imported(collection, tmp_path / "noise")
    save(tmp_path / "small/a/1.png", cv2.resize(EYE.flags, (100, 80)))
    changes, failures = import_changes(collection, plan_import(collection, tmp_path / "small"))
    assert (changes, failures[0][1]) == ({}, "it is 100×80 pixels, but the image is 384×288")


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40)), st.integers(1, 9))
def test_run_lengths_equal_pycocotools(small, zoom):
    mask = np.kron(small, np.ones((zoom, zoom), bool))
    counts = reference.encode(np.asfortranarray(mask, np.uint8))["counts"].decode()
    assert coco.run_lengths(mask) == counts
    assert np.array_equal(coco.mask_of({"size": mask.shape, "counts": counts}, mask.shape), mask)
