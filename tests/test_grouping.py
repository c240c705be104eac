import json
import shutil

import pytest

from iris_core import Collection, analyse_all, evaluate
from iris_core.cli.main import main
from iris_core.workflows import review
from tests.eyes import EYES, FRAMES, paint, render, rows_of, save


def laid_out(folder, name_of, eyes=EYES):
    """Renames the fixture's files, and returns each eye's new names."""
    expected = []
    for eye, name in enumerate(EYES):
        images = [name_of(eye, frame) for frame in range(FRAMES)] if name in eyes else []
        for frame, image in enumerate(images):
            (folder / image).parent.mkdir(parents=True, exist_ok=True)
            (folder / name / f"{frame + 1}.png").rename(folder / image)
        shutil.rmtree(folder / name)
        expected += [sorted(images)] if images else []
    return sorted(expected)


def flat(eye, frame):
    return f"{(frame * 3 + eye) * 7 % 18:02d}.png"


def groups(collection):
    return sorted(sorted(frame.image for frame in sequence.frames) for sequence in collection.sequences)


def analysed_groups(folder, **settings):
    with Collection(folder) as collection:
        collection.configure(**settings)
        analyse_all(collection)
        return groups(collection)


@pytest.mark.parametrize(
    "name_of",
    [
        flat,
        lambda eye, frame: f"{'train' if frame < 4 else 'test'}/images/{flat(eye, frame)}",
        lambda eye, frame: f"{frame * 3 + eye:02d}_L.png",
        lambda eye, frame: f"{frame % 3:03d}_{frame // 3 + 1}_{eye}.png",
    ],
)
def test_eyes_come_out_of_names_that_say_nothing_or_mislead(folder, name_of):
    expected = laid_out(folder, name_of)
    assert analysed_groups(folder) == expected


def test_folders_that_each_hold_both_eyes_are_parted(tmp_path):
    for eye in range(6):
        for frame in range(3):
            save(tmp_path / f"eyes/person{eye // 2}/{eye}{frame}.png", render(eye, frame).pixels)
    assert [len(own) for own in analysed_groups(tmp_path / "eyes")] == [3] * 6


def test_lone_picture_has_no_problem_and_the_command_says_what_it_did(folder, tmp_path, capsys):
    laid_out(folder, flat)
    save(folder / "lone.png", render(9).pixels)
    assert main(["export", str(folder), str(tmp_path / "out")]) == 0
    assert "19 images are grouped by iris, as 4 eyes" in capsys.readouterr().err
    rows = rows_of(tmp_path / "out")
    assert not any(row["problem"] for row in rows.values())
    assert sum(row["chosen"] == "1" for row in rows.values()) == 4
    assert float(rows["lone.png"]["doubt"]) < 0.1


def test_folder_of_mostly_one_eye_stays_and_its_strays_are_flagged(folder):
    for number in range(3):
        shutil.copy(folder / f"b/{number + 1}.png", folder / f"a/stray{number}.png")
    with Collection(folder / "a") as collection:
        analyse_all(collection)
        (sequence,) = collection.sequences
        assert [bool(verdict.problem) for verdict in collection.verdicts(sequence)] == [False] * 6 + [True] * 3


def test_what_a_person_says_is_never_overruled(folder):
    expected = laid_out(folder, flat)
    everything = sorted(image for eye in expected for image in eye)
    assert analysed_groups(folder, manifest=dict.fromkeys(everything, "one")) == [everything]
    assert [len(own) for own in analysed_groups(folder, manifest={}, pattern="{side}{index}")] == [10, 8]
    assert analysed_groups(folder, pattern="", by_iris=False) == [everything]
    assert analysed_groups(folder, by_iris=True) == expected
    with Collection(folder) as collection:
        first, second, _ = collection.sequences
        collection.apply(review.move(collection, first.frames[:1], second.eye))
        moved = groups(collection)
    assert sorted(map(len, moved)) == [5, 6, 7]
    (folder / ".iris-gui/cache.sqlite").unlink()
    assert analysed_groups(folder) == moved
    save(folder / "!.png", render(1, 7).pixels)  # it sorts first, and so names its group
    assert sorted(map(len, analysed_groups(folder))) in ([5, 6, 8], [5, 7, 7])


def test_a_move_to_an_iris_group_outlasts_renaming_its_first_file(folder):
    first, *others = laid_out(folder, flat)[0]
    with Collection(folder) as collection:
        analyse_all(collection)
        stranger = collection.sequences[1].frames[-1]
        collection.apply(review.move(collection, [stranger], collection.sequences[0].eye))
    (folder / first).rename(folder / "99.png")
    assert sorted([*others, "99.png", stranger.image]) in analysed_groups(folder)


def test_no_rates_come_from_groups_that_the_matcher_made(folder, tmp_path, capsys):
    laid_out(folder, flat)
    assert main(["evaluate", str(folder), str(tmp_path / "out")]) == 0
    assert capsys.readouterr().out.startswith("The irises contradict the names")
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert report["eer"] is None
    assert report["strategies"]["central"]["eer"] is None


def test_unwraps_folder_is_left_out_of_the_rates(folder):
    for number in range(3):
        save(folder / f"Normalized_Images/001_{number}.bmp", render(0).pixels[number : number + 48])
    with Collection(folder) as collection:
        figures = evaluate(collection).figures
    assert (figures["images"], figures["eer"]) == (18, 0)


def test_pattern_that_matches_nothing_is_refused_unless_it_is_stored(folder, tmp_path, capsys):
    assert main(["export", str(folder), str(tmp_path / "out"), "--pattern", "{eye}_{index}"]) == 1
    assert "matches no image" in capsys.readouterr().err
    save(folder / "x_1.png", render(9).pixels)
    analysed_groups(folder, pattern="{eye}_{index}")
    (folder / "x_1.png").unlink()
    assert len(analysed_groups(folder)) == 3


def test_window_groups_keeps_its_place_and_does_not_regroup_after_edits(user, folder):
    expected = laid_out(folder, flat)
    user.open(folder).wait(lambda: len(user.session.overview.sequences) == 3)
    assert (user.session.frame.image, groups(user.session.collection)) == ("00.png", expected)
    assert "grouped by iris" in user.message
    paint(user.session.collection, "00.png", diameter=400)
    analyse_all(user.session.collection)
    assert groups(user.session.collection) == expected


def test_groups_wait_while_a_person_works(user, folder):
    laid_out(folder, flat)
    analysed_groups(folder, by_iris=False)
    user.open(folder).press("Return")
    user.session.configure(by_iris=True)
    user.wait(lambda: "Group by iris" in user.message)
    assert len(user.session.overview.sequences) == 1
    user.choose("Group by iris")
    user.wait(lambda: len(user.session.overview.sequences) == 3)
