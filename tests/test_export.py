import json
import shutil

import numpy as np
import pytest
from pycocotools.coco import COCO

from iris_core import Collection, Label, UserError, export
from iris_core.cli.main import main
from iris_core.errors import CancelledError
from iris_core.formats.own_export import UNFINISHED
from iris_core.workflows import batch, review
from iris_core.workflows.exporting.products import PRODUCTS
from tests.eyes import iou, load, paint, render, rows_of, save


def contents(out):
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("[!.]*") if path.is_file()}


def test_name_too_long_for_its_mask_is_refused_before_writing(folder, tmp_path, capsys):
    save(folder / f"a/{'x' * 250}.png", render(0).pixels)
    assert main(["export", str(folder), str(tmp_path / "out")]) == 1
    assert "too long" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_command_writes_masks_choices_and_a_row_for_every_image(folder, tmp_path):
    (folder / "c/7.png").write_bytes(b"broken")
    save(folder / "c/8.png", render(2, openness=0).pixels)
    out = tmp_path / "out"
    assert main(["export", str(folder), str(out)]) == 0
    rows = rows_of(out)
    row, eye = rows["b/2.png"], render(1, 1)
    assert (row["mask"], row["width"], row["height"], row["eye"]) == ("masks/b/2.png.png", "384", "288", "b")
    assert float(row["pupil_x"]) == pytest.approx(eye.ring.pupil.x, abs=1)
    assert iou(load(out / row["mask"]) == 255, eye.visible_iris) > 0.9
    chosen = [image for image, row in rows.items() if row["chosen"] == "1"]
    assert [image[0] for image in chosen] == ["a", "b", "c"]
    assert contents(out / "chosen").keys() == {(folder / image).relative_to(folder) for image in chosen}
    assert all(rows[image]["problem"] and not rows[image]["score"] for image in ("c/7.png", "c/8.png"))
    main(["export", str(folder), str(tmp_path / "lids"), "--occluders", "lid"])
    assert load(tmp_path / "lids" / row["mask"]).sum() > load(out / row["mask"]).sum()


def test_distances_command(folder, tmp_path, monkeypatch, capsys):
    (folder / "c/7.png").write_bytes(b"broken")
    arguments = ["distances", str(folder), str(tmp_path / "d.npz")]
    assert main(arguments) == main(arguments) == 0
    with np.load(tmp_path / "d.npz") as archive:
        images, distances = archive["images"], archive["distances"]
    assert images[-1] == "c/7.png"
    assert np.array_equal(distances, distances.T, equal_nan=True)
    assert np.isnan(distances).sum() == 2 * 18
    assert distances[:6, :6].max() < distances[:6, 6:18].min()
    monkeypatch.setattr(batch, "MAX_MATRIX", 5)
    assert main(arguments) == 1
    assert "--write matrices" in capsys.readouterr().err


def test_worker_count_changes_nothing(folder, tmp_path):
    for workers in (0, 2):
        with Collection(folder, tmp_path / f"project{workers}") as collection:
            export(collection, tmp_path / str(workers), products=("masks", "chosen", "coco"), workers=workers)
    assert contents(tmp_path / "0") == contents(tmp_path / "2")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_products_agree_with_each_other_and_with_pycocotools(collection, tmp_path):
    annotation = paint(collection, "a/1.png")
    template = collection.analysis(collection.frames["a/1.png"]).template
    export(collection, out := tmp_path / "out", products=tuple(PRODUCTS))
    iris, occluded, classes = (load(out / kind / "a/1.png.png") for kind in ("masks", "occlusion", "classes"))
    assert np.array_equal(iris == 255, annotation.iris_mask())
    assert np.array_equal(iris ^ occluded > 0, annotation.ring_mask())
    assert np.array_equal(classes > 1, occluded > 0)
    assert np.array_equal(load(out / "osiris/a_1_mask.bmp"), iris)
    assert load(out / "unwrapped/masks/a/1.png.png")[25, round(4.7 / 2 / np.pi * 512)] == 0
    assert load(out / "osiris/a_1_imno.bmp").shape == (64, 512)
    assert np.array_equal(np.load(out / "templates/a/1.png.npz")["code"], template.unpacked()[0])
    assert np.load(out / "templates/a/1.png.npz").files == ["code", "mask"]
    assert np.load(next((out / "matrices").iterdir()))["distances"].shape == (6, 6)
    coco = COCO(out / "coco.json")
    masks = {coco.cats[found["category_id"]]["name"]: coco.annToMask(found) for found in coco.imgToAnns[1]}
    assert np.array_equal(masks["iris"] * 255, iris)
    assert np.array_equal(masks["other"] > 0, annotation.occlusion_mask(Label.OTHER))


def test_scope_provenance_and_no_stale_files(collection, tmp_path):
    out, sequence = tmp_path / "out", collection.sequences[0]
    export(collection, out)
    (old,) = (out / "chosen/a").iterdir()
    other = next(frame for frame in sequence.frames if not frame.image.endswith(old.name))
    collection.apply(review.toggle_pin(collection, sequence, other))
    collection.apply(review.accept(collection, other))
    (out / "notes.txt").write_text("mine")
    export(collection, out, scope="accepted")
    (row,) = rows_of(out).values()
    assert (row["review"], row["origin"], row["model"]) == ("accepted", "proposal", collection.method.name)
    assert row["changed_at"]
    assert json.loads((out / "export.json").read_text())["scope"] == "accepted"
    expected = {"notes.txt", "frames.csv", "export.json", row["mask"], f"chosen/{other.image}"}
    assert {path.as_posix() for path in contents(out)} == expected


def test_names_never_collide_and_stay_text(tmp_path):
    for number, name in enumerate(["a.bmp", "a.png", "x/a.png", "=1+1.png"]):
        save(tmp_path / "in" / name, render(0, number).pixels)
    with Collection(tmp_path / "in") as collection:
        export(collection, tmp_path / "out", products=("masks", "osiris"))
    assert len(set(contents(tmp_path / "out/masks").values())) == 4
    assert len(contents(tmp_path / "out/osiris")) == 4 * 5 + 3
    assert "./=1+1.png" in rows_of(tmp_path / "out")


def test_sources_and_foreign_files_are_never_overwritten(collection, tmp_path):
    before = contents(collection.folder / "a")
    for target in (collection.folder, collection.folder / "a"):
        with pytest.raises(UserError, match="source images"):
            export(collection, target)
    foreign = save(tmp_path / "theirs/masks/a/1.png.png", render(5).pixels)
    with pytest.raises(UserError, match="not written by"):
        export(collection, tmp_path / "theirs")
    export(collection, tmp_path / "out")
    shutil.copy(foreign, tmp_path / "out/masks/a/1.png.png")
    with pytest.raises(UserError, match="has changed"):
        export(collection, tmp_path / "out")
    assert np.array_equal(load(foreign), load(tmp_path / "out/masks/a/1.png.png"))
    assert contents(collection.folder / "a") == before


def test_stopped_export_does_not_look_complete(collection, tmp_path):
    def stop(stage, done, total):
        if stage == "Writing" and done == 17:
            raise CancelledError

    export(collection, out := tmp_path / "out")
    complete = contents(out)
    with pytest.raises(CancelledError):
        export(collection, out, progress=stop)
    assert (out / UNFINISHED).exists()
    assert not (out / "frames.csv").exists()
    export(collection, out)
    assert contents(out) == complete


def test_bad_arguments_get_a_message(folder, tmp_path, capsys):
    assert main(["export", str(tmp_path / "missing"), "out"]) == 1
    assert main(["export", str(folder), str(tmp_path / "out"), "--k", "3"]) == 1
    assert capsys.readouterr().err.splitlines()[1] == "iris-batch: Clustering options need --method clustering."
