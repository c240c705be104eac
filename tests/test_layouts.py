import pytest

from iris_core import UserError
from iris_core.dataset.frames import Frame
from iris_core.dataset.layouts import FOLDERS, check_pattern, claims_of, group_frames


def frames_of(names):
    return [Frame(name, name, "") for name in names]


def grouped(names, **options):
    sequences = group_frames(frames_of(names), **options)
    return [" ".join(frame.image for frame in sequence.frames) for sequence in sequences]


@pytest.mark.parametrize(
    "eyes",
    [
        ["900/S6900S00.jpg 900/S6900S01.jpg", "901/S6901S00.jpg"],
        ["x/S4990L04_03311.jpg x/S4990L05_00012.jpg", "x/S4990R04_03312.jpg", "x/S4991L04_00001.jpg"],
        ["901/Img_901_L_1.bmp 901/IMG_901_L_2.JPG", "901/Img_901_R_1.bmp", "902/Img_902_L_1.bmp"],
        [
            "Sessao_1/9/Img_9_1_1.jpg Sessao_2/9/Img_9_2_1.jpg",
            "Sessao_1/901/Img_901_1_1.jpg Sessao_2/901/Img_901_2_5.jpg",
        ],
        ["a/C901_S1_I1.tiff b/C901_S2_I11.tiff", "a/C902_S1_I1.tiff"],
        ["train/S1901L01.jpg test/S1901L02.jpg other/S1901L03.jpg", "train/S1901R01.jpg", "test/S1902L01.jpg"],
        ["train/901_1_1.bmp test/901_2_1.bmp", "train/902_1_1.bmp"],
        ["train/900/01_L.bmp test/900/02_L.bmp", "train/900/06_R.bmp", "test/901/01_L.bmp"],
    ],
)
def test_public_layouts_nested_and_flattened(eyes):
    assert grouped(" ".join(eyes).split()) == eyes
    bare = [" ".join(name.rpartition("/")[2] for name in eye.split()) for eye in eyes]
    if "01_L.bmp" not in eyes[0]:
        assert grouped(" ".join(bare).split()) == bare


@pytest.mark.parametrize(
    "eyes",
    [
        ["train/ann/1.png test/ann/1.png", "train/bob/1.png"],
        ["ann/session1/1.png ann/Session_2/1.png", "bob/session1/1.png"],
        ["images/S1901L01.jpg images/S1901L02.jpg", "masks/S1901L01.png masks/S1901L02.png"],
        ["Normalized_Images/901_1.bmp", "Normalized_Images/901_2.bmp", "900/01_L.bmp 900/02_L.bmp"],
    ],
)
def test_folders_that_join_and_folders_that_part(eyes):
    assert grouped(" ".join(eyes).split()) == eyes


def test_many_numbers_with_a_side_are_not_one_iitd_subject():
    names = [f"{number:02d}_{side}.jpg" for number in range(30) for side in "LR"]
    assert {claim.layout for claim in claims_of(frames_of(names)).values()} == {FOLDERS}


def test_a_person_outranks_the_irises_which_outrank_the_layout():
    names = ["a.png", "b.png", "p1-1.png", "d.png"]
    by_iris = {"a.png": "x", "b.png": "x", "p1-1.png": "x"}
    assert grouped(names, by_iris=by_iris) == ["a.png b.png p1-1.png", "d.png"]
    assert grouped(names, by_iris=by_iris, assigned={"a.png": "y"}, pattern="{eye}-{index}") == names


def test_pattern_must_match_something():
    check_pattern(frames_of(["p1-1.png"]), "{eye}-{index}")
    with pytest.raises(UserError, match="matches no image"):
        check_pattern(frames_of(["p1-1.png"]), "{eye}_{index}")
