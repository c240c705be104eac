"""Sound files are read, and whatever else a file holds, the parsers give a result or a `UserError`."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_core.dataset.frames import Frame
from iris_core.dataset.pictures import encode_image, read_picture
from iris_core.errors import UserError
from iris_core.formats import coco, labelme, osiris
from iris_core.formats.manifest import read_manifest
from iris_core.formats.provenance import Provenance
from iris_core.model.labels import ANY_OCCLUDER
from iris_core.workflows.importing import import_changes, plan_import
from tests.eyes import iou, render, truth_of
from tests.files import record_2005, record_2011

TRUTH, TINY = truth_of(render(0)), np.eye(6, dtype=np.uint8)
BINARIES = {
    "2011.iir": record_2011((1, 14, encode_image(TINY))),
    "2005.iir": record_2005(encode_image(TINY)),
    "a.tif": encode_image(TINY, ".tif"),
}
PUPIL, LIMBUS = TRUTH.ring.pupil, TRUTH.ring.limbus
CIRCLES = {"pupil": PUPIL, "iris": LIMBUS}
TEXTS = {
    "c.csv": "image,pupil_x,pupil_y,pupil_r,iris_x,iris_y,iris_r\na/1.png"
    + "".join(f",{own.x:.1f},{own.y:.1f},{own.r:.1f}" for own in CIRCLES.values()),
    "a/1.ini": "".join(
        f"[{name}]\ncenter_x={own.x:.1f}\ncenter_y={own.y:.1f}\nradius={own.r:.1f}\n" for name, own in CIRCLES.items()
    ),
    "a/1_para.txt": osiris.parameters_text(TRUTH.ring),
    "a/1.upper.txt": "130 130\n190 110\n250 130\n",
    "a/1.inner.txt": "".join(f"{x:.1f} {y:.1f}\n" for x, y in PUPIL.rim(6)),
}
FILES = {name: text.encode() for name, text in TEXTS.items()} | {"a/1.png": encode_image(TRUTH.iris_mask())}
DOCUMENTS = {
    "our coco": coco.document([coco.image_entry("a/1.png", TRUTH, ANY_OCCLUDER, Provenance())]),
    "our labelme": labelme.document("a/1.png", TRUTH, ANY_OCCLUDER, Provenance()),
    "coco": {
        "categories": [{"id": name, "name": name} for name in CIRCLES],
        "images": [{"id": 1, "file_name": "a/1.png"}],
        "annotations": [
            {"image_id": 1, "category_id": name, "segmentation": [(own.rim(16) + 0.5).ravel().tolist()]}
            for name, own in CIRCLES.items()
        ],
    },
    "labelme": {
        "imagePath": "1.png",
        "shapes": [
            *({"label": name, "points": own.rim(16).tolist()} for name, own in CIRCLES.items()),
            {"label": "lid", "shape_type": "linestrip", "points": [[130, 130], [190, 110], [250, 130]]},
        ],
    },
}
PIECES = st.binary(max_size=4) | st.sampled_from([b"nan", b"inf", b"1e99", b"-", b'"', b"\n", b"\xff" * 4, b"0", b","])
VALUES = st.sampled_from(
    [None, True, -1, 0, 1e300, float("nan"), "", "x", [], {}, [[]], [[1, 2]], [0] * 6, [[0] * 5] * 2]
)


def mutated(data, content):
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        piece = data.draw(PIECES)
        content = content[:start] + piece + content[start + data.draw(st.sampled_from([len(piece), 0, 3, 10**6])) :]
    return content


def with_one_value_changed(data, node):
    if not (node and isinstance(node, dict | list)) or data.draw(st.integers(0, 7)) == 7:
        return data.draw(VALUES)
    key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
    node[key] = with_one_value_changed(data, node[key])
    return node


def imported(collection, folder, name, content):
    """The annotations that the file gives."""
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)
    changes = import_changes(collection, plan_import(collection, folder)).changes.values()
    return [collection.store.annotation(change.state.annotation) for change in changes if change.state.annotation]


def check_import(collection, folder, name, content):
    with suppress(UserError):
        for annotation in imported(collection, folder, name, content):
            assert annotation.ring is None or annotation.ring.is_valid
            assert annotation.iris_mask().shape == TRUTH.size


def picture_in(folder, name, content):
    (folder / name).write_bytes(content)
    return read_picture(folder, Frame(name, name, "", "tiff" if name == "a.tif" else "record")).grey


@pytest.mark.parametrize("name", BINARIES)
def test_sound_pictures_are_read(tmp_path, name):
    assert np.array_equal(picture_in(tmp_path, name, BINARIES[name]), TINY)


@pytest.mark.parametrize("name", [*FILES, *DOCUMENTS])
def test_sound_marks_are_read(collection, tmp_path, name):
    file, content = (name, FILES[name]) if name in FILES else ("a/1.json", json.dumps(DOCUMENTS[name]).encode())
    (annotation,) = imported(collection, tmp_path / "in", file, content)
    assert annotation == TRUTH if name.startswith("our") else annotation.origin == "import"
    assert iou(annotation.ring_mask(), TRUTH.ring_mask()) > 0.95
    assert iou(annotation.iris_mask(), TRUTH.iris_mask()) > 0.7


@given(st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff", "Circles\n\n"]))
def test_sound_tables_are_read_however_they_were_saved(collection, tmp_path, separator, line_end, start):
    text = start + TEXTS["c.csv"].replace(",", separator).replace("\n", line_end)
    (annotation,) = imported(collection, tmp_path / "in", "c.csv", text.encode())
    assert annotation.ring.limbus.separation(LIMBUS) < 0.2


@pytest.mark.parametrize("name", BINARIES)
@given(st.data())
def test_records_and_tiffs(tmp_path, name, data):
    with suppress(UserError):
        assert picture_in(tmp_path, name, mutated(data, BINARIES[name])).dtype == np.uint8


@pytest.mark.parametrize("name", FILES)
@given(st.data())
def test_circle_and_mask_files(collection, tmp_path, name, data):
    check_import(collection, tmp_path / "in", name, mutated(data, FILES[name]))


@pytest.mark.parametrize("name", DOCUMENTS)
@given(st.data())
def test_json_documents(collection, tmp_path, name, data):
    document = with_one_value_changed(data, json.loads(json.dumps(DOCUMENTS[name])))
    check_import(collection, tmp_path / "in", "a/1.json", json.dumps(document).encode())


@given(st.data())
def test_manifest(tmp_path, data):
    sound, images = b"image,subject,side\na.png,1,L\nb.png,1,R\n", ["a.png", "b.png"]
    (tmp_path / "m.csv").write_bytes(sound)
    assert read_manifest(tmp_path / "m.csv", images) == {"a.png": "1_L", "b.png": "1_R"}
    (tmp_path / "m.csv").write_bytes(mutated(data, sound))
    with suppress(UserError):
        assert read_manifest(tmp_path / "m.csv", images).keys() <= set(images)
