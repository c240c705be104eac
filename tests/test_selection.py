import shutil

import numpy as np
import pytest

from iris_core import Collection, audit
from iris_core.choice.selection import STRATEGIES, choose, groups_of, neighbour_count, neighbour_scores
from iris_core.methods.matching.distance import distance_matrix
from iris_core.workflows import review
from tests.eyes import paint, render, save


def verdicts_of(folder, **settings):
    with Collection(folder) as collection:
        collection.configure(**settings)
        sequence = collection.sequences[0]
        return dict(zip((frame.image for frame in sequence.frames), collection.verdicts(sequence), strict=True))


def winners(verdicts):
    return [image for image, verdict in verdicts.items() if verdict.chosen]


def test_the_papers_rule():
    assert [neighbour_count(n) for n in (2, 3, 5, 6, 7, 20)] == [1, 2, 2, 2, 3, 4]
    places = np.array([0, 1, 3, 7, 20.0])
    assert neighbour_scores(np.abs(places - places[:, None])).tolist() == [2, 1.5, 2.5, 5, 15]
    assert groups_of(12, 5) == [range(5), range(5, 10)]


@pytest.mark.parametrize(("quality", "winner"), [([50], 0), ([50, 60], 1), ([50, 50], 0)])
def test_ties_go_to_quality_and_then_order(quality, winner):
    everyone = np.ones(len(quality), bool)
    assert choose("min-distance", 0.2 * (1 - np.eye(len(quality))), np.array(quality), everyone, everyone)[0] == winner


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda n: render(0, blur=2.6, noise_seed=n), "blurred"),
        (lambda n: render(0, openness=0.45, noise_seed=n), "blink"),
        (lambda n: render(0, openness=0, noise_seed=n), "no iris"),
        (lambda n: render(9, noise_seed=n), "two eyes"),
    ],
)
def test_near_identical_bad_frames_do_not_win(folder, fault, words):
    bad = [save(folder / f"a/bad{n}.png", fault(n).pixels).name for n in range(4)]
    verdicts = verdicts_of(folder)
    for image, verdict in verdicts.items():
        if image[2:] in bad:
            assert words in verdict.problem
            assert (verdict.chosen, verdict.score) == (False, None)
        else:
            assert not verdict.problem
    assert len(winners(verdicts)) == 1


def test_unscreened_rule_falls_for_the_tight_cluster(folder):
    for n in range(4):
        save(folder / f"a/bad{n}.png", render(9, noise_seed=n).pixels)
    assert "bad" in winners(verdicts_of(folder, strategy="min-distance"))[0]


def test_lone_stranger_is_named_and_doubted(folder):
    save(folder / "a/7.png", render(9).pixels)
    verdicts = verdicts_of(folder)
    assert verdicts["a/7.png"].problem == "probably another eye"
    assert max(verdicts, key=lambda image: verdicts[image].doubt) == "a/7.png"


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_copies_count_once(folder, strategy):
    before = verdicts_of(folder, strategy=strategy)
    shutil.copy(folder / "a/2.png", folder / "a/7.png")
    save(folder / "a/8.bmp", render(0, 1).pixels)
    after = verdicts_of(folder)
    assert [after[image].score for image in before] == [verdict.score for verdict in before.values()]
    assert after["a/7.png"].problem == after["a/8.bmp"].problem == "duplicate of 2.png"


def test_picture_saved_again_gains_nothing(folder):
    before = verdicts_of(folder)
    save(folder / "a/7.jpg", render(0, 1).pixels)
    after = verdicts_of(folder)
    assert after["a/7.jpg"].problem == "near duplicate of 2.png"
    assert [after[image].score for image in before] == [verdict.score for verdict in before.values()]


def test_groups_form_before_frames_are_left_out(folder):
    (folder / "a/1.png").write_bytes(b"")
    save(folder / "a/2.png", render(0, blur=3).pixels)
    save(folder / "a/7.png", render(0, 7).pixels)
    verdicts = verdicts_of(folder, group_size=2)
    assert [verdict.group for verdict in verdicts.values()] == [0, 0, 1, 1, 2, 2, None]
    assert winners(verdicts)[0] == "a/2.png"
    assert len(winners(verdicts)) == 3


def test_updating_one_row_equals_computing_all(collection):
    sequence = collection.sequences[0]
    collection.compare(sequence)
    paint(collection, "a/3.png", diameter=30)
    collection.apply(review.reject(collection, sequence.frames[0]))
    comparison = collection.compare(sequence)
    assert np.array_equal(comparison.distances, distance_matrix([found.template for found in comparison.analyses]))
    assert comparison.verdicts[0].score is None


def test_central_rule_prefers_the_frame_that_is_near_all_to_one_in_a_tight_pair():
    places = np.array([0, 0.01, 0.02, 0.1, 0.2, 0.24])
    distances, everyone = np.abs(places - places[:, None]), np.ones(6, bool)
    winners = [choose(rule, distances, np.ones(6), everyone, everyone)[0] for rule in ("min-distance", "central")]
    assert winners == [1, 3]


def test_stills_of_a_video_are_no_duplicates(tmp_path):
    for number in range(8):
        save(tmp_path / f"{number}.png", render(0, noise_seed=number).pixels)
    assert [verdict.problem for verdict in verdicts_of(tmp_path).values()] == [""] * 8
    with Collection(tmp_path) as collection:
        assert audit(collection) == []


def test_every_picture_in_two_formats_is_no_video(folder):
    for number in range(6):
        save(folder / f"a/{number + 1}b.jpg", render(0, number).pixels)
    assert [bool(verdict.problem) for verdict in verdicts_of(folder).values()] == [False, True] * 6


def test_sound_frames_of_another_eye_lose_to_flawed_ones_of_the_right_eye(tmp_path):
    for number in range(5):
        save(tmp_path / f"{number}.png", render(0, number, openness=0.5).pixels)
    for number in range(3):
        save(tmp_path / f"other{number}.png", render(9, number).pixels)
    verdicts = verdicts_of(tmp_path)
    assert all(verdict.problem for verdict in verdicts.values())
    assert "other" not in winners(verdicts)[0]
