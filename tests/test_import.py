import json
import shutil
from dataclasses import replace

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
from iris_core.editing.slivers import without_slivers
from iris_core.formats.pairing import pair_names
from iris_core.formats.shapes import region_of_runs, runs_of
from iris_core.model.geometry import Ring
from iris_core.model.lids import lid_height
from iris_core.model.regions import (
    disc,
)
from iris_core.workflows.importing import import_changes, import_marks, plan_import
from tests.eyes import iou, load, paint, render, save

EYE = render(0)
PUPIL, LIMBUS = EYE.ring.pupil, EYE.ring.limbus
SIZE, IRIS = EYE.flags.shape, EYE.visible_iris
LID = EYE.flags & int(Label.LID) > 0
HOLE, DISC = disc(PUPIL, SIZE), disc(LIMBUS, SIZE)
SCLERA = disc(LIMBUS.moved(0, 0, 40), SIZE) & ~DISC & ~LID
CLASSES = np.select([IRIS, HOLE & ~LID, SCLERA], [2, 3, 1]).astype(np.uint8)
COLOURS = np.array([(0, 0, 0), (255, 0, 0), (0, 255, 0), (0, 0, 255)], np.uint8)


def imported(collection, source, **options):
    result = import_marks(collection, source, **options)
    assert result.skipped == result.doubtful == []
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
    source = written(tmp_path / "1.json", json.dumps({"shapes": shapes, "imagePath": "..\\eyes\\a\\1.png"}))
    found = imported(collection, source)
    assert np.array_equal(found.iris_mask()[120:], found.ring_mask()[120:])
    assert not found.iris_mask()[:120].any()


def test_work_is_replaced_only_on_request(folder, tmp_path, capsys):
    with Collection(folder) as collection:
        mine = paint(collection, "a/1.png")
    save(tmp_path / "in/a/1.png", EYE.visible_iris)
    for flags, expected in (([], mine.iris_mask()), (["--replace"], EYE.visible_iris)):
        assert main(["import", str(folder), str(tmp_path / "in"), *flags]) == 0
        with Collection(folder) as collection:
            assert np.array_equal(collection.annotation(collection.frames["a/1.png"]).iris_mask(), expected)
    assert "Kept a person's work on 1 frame;" in capsys.readouterr().out


def test_doubt_is_never_guessed_away(collection, tmp_path):
    assert "could be" in plan_import(collection, save(tmp_path / "1.png", EYE.visible_iris)).ambiguous[0][1]
    save(tmp_path / "noise/a/1.png", np.random.default_rng(0).random(EYE.flags.shape) < 0.5)
    with pytest.raises(UserError, match="what white means"):
        imported(collection, tmp_path / "noise")
    save(tmp_path / "small/a/1.png", cv2.resize(EYE.flags, (100, 80)))
    changes, skipped, *_ = import_changes(collection, plan_import(collection, tmp_path / "small"))
    assert (changes, skipped[0][1]) == ({}, "it is 100×80 pixels, but the image is 384×288")


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40)), st.integers(1, 9))
def test_run_lengths_equal_pycocotools(small, zoom):
    mask = np.kron(small, np.ones((zoom, zoom), bool))
    counts = reference.encode(np.asfortranarray(mask, np.uint8))["counts"].decode()
    assert np.array_equal(region_of_runs(runs_of(counts), mask.shape), mask)


def reviews(collection, eye="a"):
    return [collection.review(frame) for image, frame in collection.frames.items() if image.startswith(eye)]


def with_palette(indices):
    image = Image.fromarray(indices)
    image.putpalette(COLOURS[::-1].tobytes())
    return image


@pytest.mark.parametrize(
    "image",
    [
        Image.fromarray(CLASSES),
        Image.fromarray(CLASSES * 85),
        Image.fromarray(np.array([0, 0, 1, 2], np.uint8)[CLASSES]),
        Image.fromarray(np.array([3, 0, 2, 1], np.uint16)[CLASSES] * 1000),
        Image.fromarray(COLOURS[CLASSES]),
        with_palette(CLASSES),
        Image.fromarray(np.dstack([0 * CLASSES] * 3 + [IRIS * np.uint8(255)])),
        Image.fromarray(np.dstack([EYE.pixels, IRIS * np.uint8(128)])),
        Image.fromarray(np.dstack([COLOURS[CLASSES], (CLASSES > 0) * np.uint8(255)])),
    ],
    ids=["grey", "spread", "iris-first", "deep", "colour", "palette", "alpha", "cut-out", "colour-alpha"],
)
def test_class_maps_and_alpha(collection, tmp_path, image):
    (tmp_path / "in/a").mkdir(parents=True)
    image.save(tmp_path / "in/a/1.png")
    assert np.array_equal(imported(collection, tmp_path / "in", accept=True).iris_mask(), IRIS)
    assert reviews(collection)[0] == "accepted"


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("1.jpg", IRIS * np.uint8(255)),
        ("1.jpg", COLOURS[CLASSES]),
        ("1.png", cv2.GaussianBlur(IRIS * np.uint8(255), (0, 0), 0.7)),
        ("1.tif", cv2.GaussianBlur(IRIS.astype(np.float32), (0, 0), 0.7)),
    ],
)
def test_soft_and_compressed_masks(collection, tmp_path, name, pixels):
    save(tmp_path / "in/a" / name, pixels)
    assert iou(imported(collection, tmp_path / "in").iris_mask(), IRIS) > 0.96


def test_values_are_shown_and_can_be_mapped(folder, tmp_path, capsys):
    save(tmp_path / "in/a/1.png", CLASSES)
    assert main(["import", str(folder), str(tmp_path / "in")]) == 0
    assert "read as: 2 = iris, 3 = pupil." in capsys.readouterr().out
    assert main(["import", str(folder), str(tmp_path / "in"), "--map", "1=iris", "--accept"]) == 0
    assert "Not accepted: a/1.png" in capsys.readouterr().out
    with Collection(folder) as collection:
        assert np.array_equal(collection.annotation(collection.frames["a/1.png"]).iris_mask(), SCLERA)


def test_pupil_mask_sets_the_pupil_and_accepts_nothing(collection, tmp_path):
    save(tmp_path / "in/a/1.png", disc(PUPIL.moved(1, 0, 2), SIZE))
    assert import_marks(collection, tmp_path / "in", accept=True).doubtful == [("a/1.png", "it marks only the pupil")]
    found = collection.annotation(collection.frames["a/1.png"])
    assert found.ring.pupil.separation(PUPIL.moved(1, 0, 2)) < 0.2
    assert (found.mask_origin, reviews(collection)[0]) == ("model", "proposed")


def test_each_mask_is_judged(collection, tmp_path):
    masks = {f"{eye}/{n + 1}.png": render(number, n).visible_iris for number, eye in enumerate("ab") for n in range(6)}
    odd = {"a/1.png": ~IRIS, "a/2.png": ~masks["a/2.png"], "a/3.png": 0 * CLASSES, "a/4.png": np.roll(IRIS, 70, 1)}
    for name, mask in (masks | odd).items():
        save(tmp_path / "in" / name, mask)
    result = import_marks(collection, tmp_path / "in", accept=True)
    assert reviews(collection) + reviews(collection, "b") == ["proposed"] * 4 + ["accepted"] * 8
    assert result.skipped == [("a/3.png", "it is empty: all one value")]
    assert [why[:6] for _, why in result.doubtful] == ["unlike", "unlike", "it doe"]
    assert np.array_equal(collection.annotation(collection.frames["a/1.png"]).iris_mask(), IRIS)
    assert np.argmax([verdict.doubt for verdict in collection.verdicts(collection.sequences[0])]) == 3
    import_marks(collection, tmp_path / "in", accept_doubtful=True)
    assert reviews(collection).count("accepted") == 5


@pytest.mark.parametrize(("pixels", "polarity"), [(IRIS, "iris"), (CLASSES, None)])
def test_right_mask_is_accepted_where_the_network_fails(collection, tmp_path, monkeypatch, pixels, polarity):
    analysis = collection.proposal(collection.frames["a/1.png"])
    blind = replace(analysis, annotation=replace(analysis.annotation, ring=None))
    monkeypatch.setattr(collection, "proposal", lambda frame: blind)
    save(tmp_path / "in/a/1.png", pixels)
    found = imported(collection, tmp_path / "in", polarity=polarity, accept=True)
    assert np.array_equal(found.iris_mask(), IRIS)
    assert max(found.ring.limbus.separation(LIMBUS), found.ring.pupil.separation(PUPIL)) < 2


def coco_file(path, objects, image="a/1.png"):
    def segmentation(outline):
        if outline.dtype != bool:
            return [outline.ravel().tolist()]
        return {"size": SIZE, "counts": reference.encode(np.asfortranarray(outline, np.uint8))["counts"].decode()}

    content = {
        "categories": [{"id": name, "name": name} for name in objects],
        "images": [{"id": 1, "file_name": image}],
        "annotations": [{"image_id": 1, "category_id": k, "segmentation": segmentation(v)} for k, v in objects.items()],
    }
    return written(path, json.dumps(content))


def test_pupil_and_occluders_are_cut_from_a_run_length_disc(collection, tmp_path):
    found = imported(collection, coco_file(tmp_path / "c.json", {"iris": DISC, "pupil": HOLE, "eyelid": LID}))
    assert np.array_equal(found.iris_mask(), DISC & ~HOLE & ~LID)
    assert np.array_equal(found.occlusion_mask(Label.LID), found.ring_mask() & LID)
    assert found.ring.limbus.separation(LIMBUS) < 0.2
    found = imported(collection, coco_file(tmp_path / "c.json", {"iris": DISC & ~LID}))
    assert iou(found.iris_mask(), DISC & ~HOLE & ~LID) > 0.98


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_polygons_set_boundaries_and_fill_as_in_pycocotools(collection, tmp_path):
    pupil, limbus = replace(PUPIL, stretch=0.1, skew=-0.05), replace(LIMBUS.moved(1, 1), stretch=-0.04)
    lash = np.array([(150.3, 100.2), (200.7, 141.5), (171.1, 160.9)])
    objects = {"pupil": pupil.rim(9)[1:] + 0.5, "limbus": limbus.rim(12)[1:] + 0.5, "lash": lash}
    found = imported(collection, coco_file(tmp_path / "c.json", objects))
    assert np.allclose(
        np.r_[found.ring.pupil.rim(), found.ring.limbus.rim()], np.r_[pupil.rim(), limbus.rim()], atol=0.02
    )
    filled = reference.decode(reference.frPyObjects([lash.ravel().tolist()], *SIZE))[..., 0]
    assert np.array_equal(found.flags() == Label.LASH, filled)


def test_released_coco_keeps_its_ring_and_mask(collection, tmp_path):
    content = json.loads(coco_file(tmp_path / "c.json", {"iris": IRIS}).read_text())
    content["images"][0]["ring"] = [[PUPIL.x, PUPIL.y, PUPIL.r, 0.05, 0], [LIMBUS.x, LIMBUS.y, LIMBUS.r, 0, 0.02]]
    found = imported(collection, written(tmp_path / "c.json", json.dumps(content)))
    assert (found.ring.pupil.stretch, found.ring.limbus.skew) == (0.05, 0.02)
    assert np.array_equal(found.iris_mask(), IRIS)


def test_unknown_label_is_named_and_can_be_mapped(collection, tmp_path):
    hair = np.zeros(SIZE, bool)
    hair[:, 150:156] = True
    source = coco_file(tmp_path / "c.json", {"iris": IRIS, "Stray_hair": hair, "sclera": SCLERA})
    result = import_marks(collection, source, accept=True)
    assert "Unknown labels were left out: Stray_hair." in result.notices[0]
    assert reviews(collection)[0] == "proposed"
    found = imported(collection, source, mapping={"stray hair": "other"}, accept=True)
    assert np.array_equal(found.iris_mask(), IRIS & ~hair)


def test_label_of_a_projects_own_class_becomes_that_class(collection, tmp_path):
    collection.remember("classes", [{"name": "Shadow", "hides_iris": True}])
    found = imported(collection, coco_file(tmp_path / "c.json", {"iris": DISC, "pupil": HOLE, "shadow": LID}))
    assert np.array_equal(found.layer_masks()["Shadow"], LID)
    assert np.array_equal(found.iris_mask(), DISC & ~HOLE & ~LID)


def test_box_opening_and_photograph_are_no_iris_masks(collection, tmp_path):
    box = np.zeros(SIZE, bool)
    box[LIMBUS.box(SIZE)] = True
    for pixels in (box, CLASSES > 0):
        save(tmp_path / "in/a/1.png", pixels)
        assert import_marks(collection, tmp_path / "in", polarity="iris", accept=True).doubtful
    save(tmp_path / "photos/a/1.jpg", EYE.pixels)
    with pytest.raises(UserError, match="a picture, not a mask"):
        import_marks(collection, tmp_path / "photos")


def test_roboflow_export_with_its_copies_of_the_pictures(collection, tmp_path):
    shutil.copy(collection.folder / "a/1.png", collection.folder / "a/only one.png")
    collection.rescan()
    name = f"only-one_png.rf.{HASH}.jpg"
    coco_file(tmp_path / "in/train/_annotations.coco.json", {"iris": IRIS}, name)
    Image.fromarray(EYE.pixels).save(tmp_path / "in/train" / name)
    assert import_marks(collection, tmp_path / "in").details() == []
    assert np.array_equal(collection.annotation(collection.frames["a/only one.png"]).iris_mask(), IRIS)


def test_pupil_is_cut_from_a_filled_mask(collection, tmp_path):
    save(tmp_path / "in/a/1.png", DISC & ~LID)
    assert iou(imported(collection, tmp_path / "in").iris_mask(), DISC & ~HOLE & ~LID) > 0.98


def labelme_file(path, image, shapes=()):
    circles = [
        {"label": name, "shape_type": "circle", "points": [[circle.x, circle.y], [circle.x, circle.y + circle.r]]}
        for name, circle in (("pupil", PUPIL), ("limbus", LIMBUS))
    ]
    return written(path, json.dumps({"shapes": [*circles, *shapes], "imagePath": image}))


def test_open_lid_lines_are_lid_curves(collection, tmp_path):
    x = np.linspace(LIMBUS.x + 80, LIMBUS.x - 80, 8)
    lines = [np.c_[x, lid_height(tuple(map(tuple, lid)), x)].tolist() for lid in (EYE.lower_lid, EYE.upper_lid)]
    shapes = [{"label": "lid", "shape_type": "linestrip", "points": points} for points in lines]
    found = imported(collection, labelme_file(tmp_path / "a/1.json", "1.png", shapes))
    assert np.allclose(
        [lid_height(curve, x) for curve in (found.lower_lid, found.upper_lid)], np.array(lines)[..., 1], atol=0.5
    )
    assert iou(found.iris_mask(), DISC & ~HOLE & ~LID) > 0.98


@pytest.mark.parametrize(("file", "inside"), [("a/2.json", "1.png"), ("a/9.json", "1.png"), ("b/1.json", "../a/1.png")])
def test_name_inside_that_contradicts_the_files_own(collection, tmp_path, file, inside):
    labelme_file(tmp_path / "in" / file, inside)
    with pytest.raises(UserError, match="but says that it marks"):
        import_marks(collection, tmp_path / "in")


HASH = "0123456789abcdef" * 2


@pytest.mark.parametrize(
    ("name", "images", "expected"),
    [
        ("007/a.png", ["001/a.png"], None),
        ("007/a.png", ["001/a.png", "002/a.png"], None),
        ("alice/a.png", ["bob/a.png"], None),
        ("007/L/a.png", ["001/L/a.png"], None),
        ("001/R/S1001.png", ["001/L/S1001.png"], None),
        ("007/masks/a.png", ["001/a.png"], None),
        ("masks/a.png", ["001/a.png"], "001/a.png"),
        ("1/left/a.png", ["001/L/a.bmp", "001/R/a.bmp"], "001/L/a.bmp"),
        ("001/masks/a.png", ["001/images/a.png", "002/images/a.png"], "001/images/a.png"),
        ("C:\\study\\001\\a.png", ["001/a.png"], "001/a.png"),
        ("anna/S1001L01.png", ["001/L/S1001L01.jpg"], "001/L/S1001L01.jpg"),
        ("/data/upload/3/0a1b2c3d-a.png", ["001/a.png"], "001/a.png"),
        ("0a1b2c3d-a.png", ["a.png", "0a1b2c3d-a.png"], "0a1b2c3d-a.png"),
        (f"train/my-eye-1_bmp.rf.{HASH}.jpg", ["001/my eye.1.bmp", "001/b.bmp"], "001/my eye.1.bmp"),
        (f"a_jpg.rf.{HASH}.jpg", ["001/a.jpg", "002/a.jpg"], None),
    ],
)
def test_pairing_never_crosses_evidence(name, images, expected):
    pairing = pair_names([name], images)
    assert pairing.images.get(name) == expected
    assert len(pairing.images) + len(pairing.unmatched) + len(pairing.ambiguous) == 1


def test_the_folders_that_were_opened_are_evidence_too():
    assert pair_names(["a.png"], ["001/a.png"], names_in="007").images == {}
    assert pair_names(["007/a.png"], ["a.png"], images_in="001").images == {}
    assert pair_names(["a.png"], ["001/a.png", "007/a.png"], names_in="007").images == {"a.png": "007/a.png"}


def test_lashes_are_added_on_request(collection, tmp_path):
    lids_only = DISC & ~HOLE & ~LID
    save(tmp_path / "in/a/1.png", lids_only)
    found = imported(collection, tmp_path / "in", add_lashes=True)
    assert not (found.iris_mask() & ~lids_only).any()
    assert iou(found.iris_mask(), IRIS) > iou(lids_only, IRIS)
    assert found.mask_origin == "model"


def test_moved_boundaries_leave_no_arcs(collection, tmp_path):
    save(tmp_path / "in/a/1.png", Ring(PUPIL.moved(2, 0), LIMBUS.moved(3, 0)).mask(SIZE) & ~LID)
    found = imported(collection, tmp_path / "in", polarity="iris")
    assert (found.iris_mask() & ~found.ring_mask()).sum() > 100
    moved = replace(without_slivers(found), ring=found.ring.scaled(1, -6, 0))
    assert not (moved.iris_mask() & ~moved.ring_mask()).any()
    in_the_open = cv2.dilate(LID.view(np.uint8), np.ones((7, 7))) == 0
    assert (moved.occlusion_mask() & in_the_open).sum() < 0.05 * (found.occlusion_mask() & in_the_open).sum()
