"""Whatever a file holds, the parsers give a result or a `UserError`."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_core.dataset.frames import Frame
from iris_core.dataset.pictures import encode_image, read_picture
from iris_core.errors import UserError
from iris_core.formats import coco, labelme
from iris_core.formats.circles import osiris_text
from iris_core.formats.manifest import read_manifest
from iris_core.model.labels import ANY_OCCLUDER
from iris_core.workflows.importing import import_changes, plan_import
from tests.eyes import render, truth_of
from tests.files import record_2005, record_2011

TRUTH, TINY = truth_of(render(0)), np.eye(6, dtype=np.uint8)
BINARIES = {
    "2011.iir": record_2011((1, 14, encode_image(TINY))),
    "2005.iir": record_2005(encode_image(TINY)),
    "a.tif": encode_image(TINY, ".tif"),
}
TEXTS = {
    "c.csv": "image,pupil_x,pupil_y,pupil_r,iris_x,iris_y,iris_r\na/1.png,190,150,20,191,151,60\n",
    "a/1.ini": "[iris]\ncenter_x=191\ncenter_y=151\nradius=60\n[pupil]\ncenter_x=190\ncenter_y=150\nradius=20\n",
    "a/1_para.txt": osiris_text(TRUTH.ring),
    "a/1.upper.txt": "130 130\n190 110\n250 130\n",
    "a/1.inner.txt": "170 150\n210 150\n190 130\n",
}
DOCUMENTS = {
    "coco": coco.document([coco.image_entry("a/1.png", TRUTH, ANY_OCCLUDER)]),
    "labelme": labelme.document("a/1.png", TRUTH, ANY_OCCLUDER),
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


def check_import(collection, folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)
    with suppress(UserError):
        for work in import_changes(collection, plan_import(collection, folder))[0].values():
            annotation = collection.store.annotation(work.state.annotation)
            assert annotation.ring.is_valid
            assert annotation.iris_mask().shape == TRUTH.size


@pytest.mark.parametrize("name", BINARIES)
@given(st.data())
def test_records_and_tiffs(tmp_path, name, data):
    (tmp_path / name).write_bytes(mutated(data, BINARIES[name]))
    with suppress(UserError):
        picture = read_picture(tmp_path, Frame(name, name, "", "tiff" if name == "a.tif" else "record"))
        assert picture.grey.dtype == np.uint8


@pytest.mark.parametrize("name", TEXTS)
@given(st.data())
def test_circle_files(collection, tmp_path, name, data):
    check_import(collection, tmp_path / "in", name, mutated(data, TEXTS[name].encode()))


@pytest.mark.parametrize("name", DOCUMENTS)
@given(st.data())
def test_json_documents(collection, tmp_path, name, data):
    document = with_one_value_changed(data, json.loads(json.dumps(DOCUMENTS[name])))
    check_import(collection, tmp_path / "in", "x.json", json.dumps(document).encode())


@given(st.data())
def test_manifest(tmp_path, data):
    (tmp_path / "m.csv").write_bytes(mutated(data, b"image,subject,side\na.png,1,L\nb.png,1,R\n"))
    with suppress(UserError):
        assert read_manifest(tmp_path / "m.csv", ["a.png", "b.png"]).keys() <= {"a.png", "b.png"}
