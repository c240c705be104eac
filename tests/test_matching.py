import hashlib
from dataclasses import replace

import numpy as np
import pytest

from iris_core import Collection, UserError, analyse, distance, distance_matrix
from iris_core.methods import analysis
from iris_core.methods.matching.binary import MAX_SHIFT, SHIFT_COSTS
from iris_core.methods.matching.distance import alignment
from iris_core.methods.matching.matcher import Iris, Template
from iris_core.methods.matching.matchers import MATCHERS
from tests.eyes import render, truth_of

each_matcher = pytest.mark.parametrize("matcher", MATCHERS.values(), ids=MATCHERS)


def template_of(eye, matcher):
    return analyse(eye.pixels, truth_of(eye), matcher=matcher).template


@each_matcher
def test_packed_distance_equals_a_direct_one(matcher):
    rng, words = np.random.default_rng(0), template_of(render(0), matcher).data.shape[1]
    matcher = replace(matcher, search_step=1)
    templates = [
        Template(matcher, np.stack([np.packbits(rng.random(64 * words) < share).view(np.uint64) for share in shares]))
        for shares in ((0.5, 0.9), (0.5, 0.7), (0.5, 0.1), (0.5, 0))
    ]

    def rank_and_distance(first, second, shift):
        (code, mask), (other, other_mask) = first.unpacked(), np.roll(second.unpacked(), shift, -1)
        valid, cost = mask & other_mask, SHIFT_COSTS[MAX_SHIFT + shift]
        counted = max(valid.sum(), matcher.min_bits)
        share = (((code ^ other) & valid).sum() + (counted - valid.sum()) / 2) / counted
        weight = np.sqrt(counted / matcher.usual_bits) if matcher.usual_bits else 1
        return (share - 0.5) * weight + cost, (2 * share) ** weight / 2 + cost

    matrix = distance_matrix([*templates, None])
    for i, j in zip(*np.triu_indices(4, 1), strict=True):
        _, expected = min(rank_and_distance(templates[i], templates[j], s) for s in range(-MAX_SHIFT, MAX_SHIFT + 1))
        assert matrix[i, j] == matrix[j, i] == pytest.approx(expected)
    assert np.isnan(matrix[4, :4]).all()
    assert not matrix.diagonal().any()
    many = distance_matrix(templates * 40, threads=3)
    assert np.array_equal(many[:4, -4:] * (1 - np.eye(4)), matrix[:4, :4])
    assert np.array_equal(many, distance_matrix(templates * 40))


@each_matcher
def test_eyes_fall_on_the_right_sides_of_the_thresholds(matcher):
    first, same, other = (template_of(eye, matcher) for eye in (render(0), render(0, 1), render(1)))
    limits = matcher.thresholds
    assert distance(first, first) == 0
    assert distance(first, same) == distance(same, first) < limits.among(10**6) < limits.among(10) == limits.same_eye
    assert distance(first, other) > limits.same_eye
    assert np.array_equal(matcher.from_bytes(first.to_bytes()), first.data)


@each_matcher
@pytest.mark.parametrize("shift", [-16, -5, 1, 8, 15])
def test_every_rotation_is_found(matcher, shift):
    first = template_of(render(0), matcher)
    turned = Template(matcher, np.roll(first.data, shift * first.data.shape[1] // 128, 1))
    assert alignment(first, turned) == (pytest.approx(SHIFT_COSTS[MAX_SHIFT + shift]), shift)


@each_matcher
def test_what_is_masked_has_no_effect(matcher):
    strip, other = np.random.default_rng(0).integers(60, 160, (2, 64, 512), np.uint8)
    clear = np.ones(strip.shape, bool)
    clear[20:, 101:230] = False
    eye = render(0)
    codes = [matcher.encode(Iris(eye.pixels, eye.ring, own, clear)) for own in (strip, np.where(clear, strip, other))]
    assert np.array_equal(*codes)
    assert not matcher.arrays(codes[0])["mask"][:, 9:, 30:54].any()


def test_log_gabor_templates_are_those_of_the_first_release():
    rng = np.random.default_rng(0)
    strip, clear = rng.integers(0, 256, (64, 512), np.uint8), np.ones((64, 512), bool)
    clear[30:, 60:200] = False
    code, mask = MATCHERS["gabor"].encode(Iris(strip, None, strip, clear))
    assert (
        hashlib.sha1((code & mask).tobytes() + mask.tobytes()).hexdigest() == "66005865ab3c5a9163802f6b7b943767383b6daf"
    )


def test_templates_of_different_matchers_are_refused():
    templates = [template_of(render(0), name) for name in MATCHERS]
    for compare in (lambda: distance(*templates), lambda: distance_matrix(templates)):
        with pytest.raises(UserError, match="different matchers"):
            compare()


def test_another_matcher_is_remembered_and_does_not_segment_again(folder, monkeypatch):
    monkeypatch.delattr(analysis, "proposal_by")
    with Collection(folder) as collection:
        before = collection.compare(collection.sequences[0]).distances
        collection.configure(matcher="gabor")
        assert not np.array_equal(collection.compare(collection.sequences[0]).distances, before)
        with pytest.raises(UserError, match="Unknown matcher"):
            collection.configure(matcher="other")
    with Collection(folder) as collection:
        assert collection.analysis(collection.frames["a/1.png"]).template.unpacked()[0].shape == (4, 16, 128)
