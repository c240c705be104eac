"""What is exported comes back as it was, and suits the tools that it is written for."""

import base64
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from iris_core import Collection, Label, export, import_marks
from iris_core.dataset.pictures import decode_image
from iris_core.editing.circles import with_ring
from iris_core.formats import osiris
from iris_core.model.annotation import Layer
from iris_core.model.fitting import with_swell
from iris_core.model.geometry import ALL_ROUND
from iris_core.model.raster import Raster
from iris_core.workflows import review
from iris_core.workflows.exporting.products import PRODUCTS, class_labels
from tests.eyes import load, paint, render, rows_of, save

NOTE = '=1+1, "blurred"\nглаз'
CARRIED = ("review", "edited", "note", "tags", "origin", "ring_origin", "author", "changed_at")


@pytest.fixture
def marked(collection):
    """In eye a: 1 is corrected and accepted, 2 rejected, 3 only corrected, and the rest are proposals."""
    collection.author = "first"
    first, second = (collection.frames[f"a/{number}.png"] for number in (1, 2))
    annotation = paint(collection, "a/1.png")
    ring = replace(annotation.ring, pupil=replace(annotation.ring.pupil, stretch=0.12, skew=-0.07))
    annotation = with_ring(annotation.corrected(upper_lid=((130.0, 140.0), (190.0, 112.0), (250.0, 140.0))), ring)
    collection.apply(review.accept(collection, first, annotation))
    collection.apply(review.reject(collection, second))
    collection.apply(review.set_note(collection, second, NOTE))
    collection.apply(review.set_tags(collection, first, ["lens", "two words"]))
    paint(collection, "a/3.png", label=Label.LASH)
    return collection


@pytest.fixture
def fresh(collection, tmp_path):
    with Collection(collection.folder, tmp_path / "fresh", author="second") as opened:
        yield opened


def annotation_of(collection, image="a/1.png"):
    return collection.annotation(collection.frames[image])


@pytest.mark.parametrize(
    ("products", "part"),
    [
        (("masks", "chosen"), ""),
        (tuple(PRODUCTS), ""),
        *(((name,), name) for name in ("masks", "classes", "occlusion", "labelme", "osiris")),
    ],
)
def test_export_comes_back(marked, fresh, tmp_path, products, part):
    export(marked, tmp_path / "out", products=products, sequences=["a"])
    result = import_marks(fresh, tmp_path / "out" / part)
    assert result.skipped == result.doubtful == []
    for image in ("a/1.png", "a/3.png", "a/4.png"):
        before, after = annotation_of(marked, image), annotation_of(fresh, image)
        assert np.array_equal(after.iris_mask(), before.iris_mask())
        assert np.allclose(after.ring.pupil.rim(), before.ring.pupil.rim(), atol=0.001)
        assert after.mask_origin == before.mask_origin
        assert "classes" not in products or np.array_equal(class_labels(after), class_labels(before))
    for number in range(1, 7):
        before, after = (own.state(own.frames[f"a/{number}.png"]) for own in (marked, fresh))
        assert after._replace(annotation="", shape="") == before._replace(annotation="", shape="")


@pytest.mark.parametrize("part", ["coco.json", "labelme"])
def test_coco_and_labelme_hold_everything_by_themselves(marked, fresh, tmp_path, part):
    export(marked, tmp_path / "out", products=("coco", "labelme"), occluders=Label.LID, with_rejected=part == "labelme")
    import_marks(fresh, shutil.move(tmp_path / "out" / part, tmp_path), accept=True)
    assert annotation_of(fresh) == annotation_of(marked)
    export(fresh, tmp_path / "again", products=())
    before, after = rows_of(tmp_path / "out"), rows_of(tmp_path / "again")
    for image in ("a/1.png", "a/2.png"):
        assert [after[image][name] for name in CARRIED] == [before[image][name] for name in CARRIED]
    assert [after["a/4.png"][name] for name in ("review", "author", "mask_origin")] == ["accepted", "second", "model"]


@pytest.mark.parametrize("part", ["classes", "osiris", "occlusion"])
def test_a_product_comes_back_without_its_table(marked, fresh, tmp_path, part):
    export(marked, tmp_path / "out", products=(part,), sequences=["a"])
    result = import_marks(fresh, shutil.move(tmp_path / "out" / part, tmp_path), accept=True)
    assert (result.skipped, result.doubtful, result.notices[1:]) == ([], [], [])
    before, after = annotation_of(marked, "a/3.png"), annotation_of(fresh, "a/3.png")
    assert np.array_equal(after.iris_mask(), before.iris_mask())
    assert part != "classes" or np.array_equal(class_labels(after), class_labels(before))


@pytest.mark.parametrize("products", [("masks", "own-classes"), ("coco",), ("labelme",)])
def test_free_outlines_and_own_classes_come_back(collection, fresh, tmp_path, products):
    before = annotation_of(collection)
    patch = np.zeros(before.size, np.uint8)
    patch[140:160, 140:160] = 1
    layers = [Layer("shadow", Raster.of(patch)), Layer("../lens", Raster.of(np.roll(patch, 80)), hides_iris=False)]
    pupil = with_swell(before.ring.pupil, 1 - 0.15 * np.cos(3 * ALL_ROUND))
    before = with_ring(before.with_layers(layers), replace(before.ring, pupil=pupil))
    collection.apply(review.edit(collection, collection.frames["a/1.png"], before))
    export(collection, tmp_path / "out", products=products, sequences=["a"])
    assert import_marks(fresh, tmp_path / "out").notices == []
    after = annotation_of(fresh)
    assert after.layers == before.layers
    assert np.allclose(after.ring.pupil.rim(), pupil.rim(), atol=0.001)
    assert np.array_equal(after.iris_mask(), before.iris_mask())


def test_frames_table_keeps_ellipses_but_accepts_no_other_mask(marked, fresh, tmp_path):
    export(marked, tmp_path / "out", products=())
    import_marks(fresh, tmp_path / "out/frames.csv")
    assert annotation_of(fresh).ring.pupil.stretch == 0.12
    assert (fresh.review(fresh.frames["a/1.png"]), annotation_of(fresh).mask_origin) == ("proposed", "model")


def test_what_another_tool_changed_wins_and_loses_its_acceptance(marked, fresh, tmp_path):
    out = tmp_path / "out"
    export(marked, out, products=("masks", "labelme"), sequences=["a"])
    content = json.loads((out / "labelme/a/1.png.json").read_text())
    content["shapes"].append({"label": "lash", "shape_type": "rectangle", "points": [[140, 140], [160, 160]]})
    (out / "labelme/a/1.png.json").write_text(json.dumps(content))
    mask = load(out / "masks/a/4.png.png")
    mask[140:160, 140:160] = 0
    save(out / "masks/a/4.png.png", mask)
    import_marks(fresh, out)
    assert np.array_equal(annotation_of(fresh, "a/4.png").iris_mask(), mask > 0)
    assert not annotation_of(fresh).iris_mask()[140:160, 140:160].any()
    assert annotation_of(fresh).ring == annotation_of(marked).ring
    assert (fresh.review(fresh.frames["a/1.png"]), annotation_of(fresh).mask_origin) == ("proposed", "import")


def test_imported_proposal_never_holds_off_work(marked, fresh, tmp_path):
    export(fresh, tmp_path / "proposals", sequences=["a"])
    export(marked, tmp_path / "work", sequences=["a"])
    for source, replaces in (("proposals", False), ("work", False), ("proposals", True)):
        import_marks(fresh, tmp_path / source, replace=replaces)
    assert np.array_equal(annotation_of(fresh).iris_mask(), annotation_of(marked).iris_mask())
    assert fresh.review(fresh.frames["a/1.png"]) == "accepted"


def test_export_of_another_picture_of_the_same_name_is_in_doubt(marked, tmp_path):
    export(marked, tmp_path / "out", scope="accepted")
    save(tmp_path / "others/a/1.png", render(1).pixels)
    with Collection(tmp_path / "others") as others:
        assert "other content" in import_marks(others, tmp_path / "out", accept=True).doubtful[0][1]
        assert others.review(others.frames["a/1.png"]) == "proposed"


@pytest.mark.parametrize("part", ["", "coco.json"])
def test_export_finds_its_pictures_under_other_names(marked, tmp_path, part):
    export(marked, tmp_path / "out", products=("masks", "coco"), sequences=["a"])
    (tmp_path / "mine/a").mkdir(parents=True)
    for theirs, mine in (("1", "3"), ("3", "x")):
        shutil.copy(marked.folder / f"a/{theirs}.png", tmp_path / f"mine/a/{mine}.png")
    with Collection(tmp_path / "mine") as renamed:
        import_marks(renamed, shutil.move(tmp_path / "out" / part, tmp_path / "moved.json" if part else tmp_path / "m"))
        assert annotation_of(renamed, "a/3.png") == annotation_of(marked, "a/1.png")
        assert annotation_of(renamed, "a/x.png") == annotation_of(marked, "a/3.png")


def test_rejected_frame_has_a_row_but_no_mask_unless_asked(marked, tmp_path):
    for with_rejected in (False, True):
        export(marked, tmp_path / "out", products=tuple(PRODUCTS), sequences=["a"], with_rejected=with_rejected)
        assert bool(rows_of(tmp_path / "out")["a/2.png"]["mask"]) == with_rejected
        assert bool(list((tmp_path / "out").rglob("*2.png*"))) == with_rejected
        objects = json.loads((tmp_path / "out/coco.json").read_text())["annotations"]
        assert (2 in {found["image_id"] for found in objects}) == with_rejected


def test_labelme_gets_pictures_that_it_opens_and_shapes_in_painting_order(tmp_path):
    grey = render(0).pixels
    deep = grey.astype(np.uint16) << 4
    files = {"plain.png": grey, "deep.png": deep, "deep.pgm": deep, "colour.png": np.dstack([deep] * 3)}
    for name, pixels in files.items():
        save(tmp_path / "in" / name, pixels)
    with Collection(tmp_path / "in") as collection:
        export(collection, tmp_path / "out", products=("labelme", "classes"))
    plain, *others = (json.loads((tmp_path / f"out/labelme/{name}.json").read_text()) for name in files)
    assert plain["imageData"] is None
    assert all(np.array_equal(decode_image(base64.b64decode(own["imageData"])), grey) for own in others)
    assert [shape["label"] for shape in plain["shapes"][:2]] == ["limbus", "pupil"]
    painted = np.zeros_like(grey)
    for shape in plain["shapes"][2:]:
        (left, top), (right, bottom) = shape["points"]
        region = decode_image(base64.b64decode(shape["mask"])) > 0
        painted[top : bottom + 1, left : right + 1][region] = 1 + ["iris", "lid", "lash", "glint"].index(shape["label"])
    assert np.array_equal(painted, load(tmp_path / "out/classes/plain.png.png"))


def test_osiris_finds_every_file_by_the_stems_in_its_list(collection, tmp_path):
    export(collection, tmp_path / "out", products=("osiris",))
    folder = tmp_path / "out/osiris"
    listed = (folder / "list.txt").read_text().split()
    assert len(set(listed)) == len(collection.frames)
    for name in listed:
        assert (folder / "images" / name).exists()
        assert all((folder / f"{name[:-4]}_{end}").exists() for end in ("para.txt", "mask.bmp", "imno.bmp", "mano.bmp"))
    stems = osiris.stems(["x/only.bmp", "a b.png", "a_b.png", "A/b.png", "v.mp4#000001"])
    assert (stems["x/only.bmp"], stems["v.mp4#000001"]) == ("only", "v.mp4#000001")
    assert len({stem.casefold() for stem in stems.values()}) == 5
    assert not set("".join(stems.values())) & set("/ ")


def test_export_json_names_every_input(collection, tmp_path):
    def record():
        export(collection, tmp_path / "out", products=())
        return json.loads((tmp_path / "out/export.json").read_text())

    table = tmp_path / "scores.csv"
    table.write_text("image,quality\n" + "".join(f"{image},50\n" for image in collection.frames))
    collection.configure(pattern="{subject}/*", quality_file=str(table), manifest={"a/1.png": "b"})
    before = record()
    assert (before["pattern"], before["quality_file"]["name"]) == ("{subject}/*", "scores.csv")
    assert before["manifest"]["images"] == 1
    table.write_text(table.read_text().replace("50", "60.5"))
    paint(collection, "a/1.png")
    after = record()
    assert {name for name in before if before[name] != after[name]} == {"quality_file", "work"}
