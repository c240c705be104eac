import io
import os
import struct
import zlib

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from iris_core import Collection, UserError, analyse, export, read_grey
from iris_core.dataset.frames import Frame
from iris_core.dataset.layouts import group_frames
from iris_core.dataset.pictures import encode_image, read_picture
from iris_core.dataset.scan import PassedOver, find_frames
from iris_core.formats.manifest import read_manifest
from tests.eyes import load, render, rows_of, save
from tests.files import record_2005, record_2011, write_video

GREY = render(0).pixels
TWINS = {
    "a.PNG": GREY,
    "a.Bmp": GREY,
    "a.pgm": GREY,
    "rgb.png": np.dstack([GREY] * 3),
    "alpha.png": np.dstack([GREY] * 3 + [np.full_like(GREY, 255)]),
    "10.png": GREY.astype(np.uint16) << 2,
    "12.tif": GREY.astype(np.uint16) << 4,
    "16.pgm": GREY.astype(np.uint16) * 257,
    "16.TIFF": GREY.astype(np.uint16) * 257,
    "unit.tif": GREY / np.float32(255),
    "float.tif": GREY.astype(np.float32),
    "double.tif": GREY / 255,
}


@pytest.mark.parametrize("name", TWINS)
def test_twin_reads_as_the_plain_picture(tmp_path, name):
    assert np.array_equal(read_grey(save(tmp_path / name, TWINS[name])), GREY)


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("a.png", "P"),
        ("a.png", "LA"),
        ("a.bmp", "P"),
        ("a.tif", "P"),
        ("a.tif", "RGBA"),
        ("a.jp2", "L"),
        ("a.webp", "L"),
    ],
)
def test_other_writers_files(tmp_path, name, mode):
    Image.fromarray(GREY).convert(mode).save(tmp_path / name, lossless=True)
    assert np.array_equal(read_grey(tmp_path / name), GREY)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_exif_rotation(tmp_path, suffix, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(np.rot90(GREY, turns)).save(tmp_path / f"a.{suffix}", exif=exif, lossless=True, quality=95)
    assert cv2.absdiff(read_grey(tmp_path / f"a.{suffix}"), GREY).mean() < 2


def test_fifty_megapixels(tmp_path):
    huge = cv2.resize(GREY, None, fx=21, fy=21)
    ring = analyse(read_grey(save(tmp_path / "huge.bmp", huge))).annotation.ring
    assert ring.limbus.separation(render(0).ring.limbus.scaled(21, 10, 10)) < 0.06 * ring.limbus.r


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    plain = encode_image(GREY)
    return plain[:12] + header + struct.pack(">I", zlib.crc32(header)) + plain[33:]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_damaged_files_are_listed_with_their_cause(tmp_path):
    files = {f"cut.{s}": (encode_image(GREY, f".{s}")[:9000], "damaged") for s in ("png", "jpg", "bmp", "tif", "jp2")}
    files |= {"empty.png": (b"", "empty"), "text.jpg": (b"hello", "not an image"), "a.mp4": (b"x" * 99, "video")}
    files |= {f"{side}.png": (png_claiming(side, side), "limit") for side in (10_000, 100_000)}
    files["a.iir"] = b"IIR\x00020\x00" + bytes([1] * 20), "cut short"
    save(tmp_path / "in/good.png", GREY)
    for name, (content, _) in files.items():
        (tmp_path / "in" / name).write_bytes(content)
    with Collection(tmp_path / "in") as collection:
        export(collection, tmp_path / "out")
    rows = rows_of(tmp_path / "out")
    assert rows["good.png"]["chosen"] == "1"
    assert {
        name: rows[name]["problem"] for name, (_, cause) in files.items() if cause not in rows[name]["problem"]
    } == {}


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "h264"), ("a.mkv", "ffv1"), ("a.avi", "mjpeg"), ("a.avi", "h264"), ("a.mpg", "mpeg2video")],
)
def test_video_frames_are_exact_in_any_order(tmp_path, name, codec):
    write_video(tmp_path / name, [np.roll(GREY[:240, :320], 5 * n, 1)[::2, ::2].copy() for n in range(30)], codec)
    with av.open(str(tmp_path / name)) as container:
        in_order = [frame.to_ndarray(format="rgb24")[..., 0] for frame in container.decode(video=0)]
    frames = find_frames(tmp_path)
    assert [frame.image for frame in frames] == [f"{name}#{n:06d}" for n in range(30)]
    for number in np.random.default_rng(0).integers(0, 30, 50):
        assert np.array_equal(read_picture(tmp_path, frames[number]).grey, in_order[number])


def test_chosen_page_is_exported_without_loss(tmp_path):
    pages = [render(0, frame).pixels for frame in range(3)]
    (tmp_path / "in").mkdir()
    cv2.imwritemulti(str(tmp_path / "in/stack.tif"), [page.astype(np.uint16) << 4 for page in pages])
    write_video(tmp_path / "in/clip.mp4", pages, "h264")
    with Collection(tmp_path / "in") as collection:
        export(collection, tmp_path / "out")
        clip, stack = (image for image, row in rows_of(tmp_path / "out").items() if row["chosen"] == "1")
        assert np.array_equal(
            read_grey(tmp_path / f"out/chosen/{clip}.png"), collection.picture(collection.frames[clip]).grey
        )
    assert np.array_equal(load(tmp_path / f"out/chosen/{stack}.tiff"), pages[int(stack[-6:])].astype(np.uint16) << 4)


def test_iso_records(tmp_path):
    Image.fromarray(GREY).save(jpeg2000 := io.BytesIO(), "JPEG2000")
    (tmp_path / "both.iso").write_bytes(record_2011((1, 14, encode_image(GREY)), (2, 2, GREY.tobytes())))
    (tmp_path / "old.dat").write_bytes(record_2005(jpeg2000.getvalue()))
    (tmp_path / "disc.iso").write_bytes(bytes(999))
    frames = find_frames(tmp_path)
    assert [(f.image, f.side) for f in frames] == [("both.iso#000000", "R"), ("both.iso#000001", "L"), ("old.dat", "L")]
    assert all(np.array_equal(read_picture(tmp_path, frame).grey, GREY) for frame in frames)


def grouped(names, **options):
    sequences = group_frames([Frame(name, name, "") for name in names], **options)
    return [" ".join(frame.image for frame in sequence.frames) for sequence in sequences]


@pytest.mark.parametrize(
    "eyes",
    [
        ["901/L/S1901L01.jpg 901/L/S1901L02.jpg", "901/R/S1901R01.jpg", "902/L/S1902L01.jpg"],
        ["901/1/901_1_1.bmp 901/2/901_2_1.bmp", "902/1/902_1_1.bmp"],
        ["900/01_L.bmp 900/02_L.bmp", "900/06_R.bmp", "901/01_L.bmp"],
        ["1/left/zzl1.bmp 1/left/zzl2.bmp", "1/right/zzr1.bmp", "2/left/yyl1.bmp"],
        ["1/010101.bmp 1/010102.bmp", "1/010201.bmp", "100/1000101.bmp"],
        ["99463d123.tiff 99463d9.tiff", "99464d1.tiff"],
    ],
)
def test_public_layouts_nested_and_flattened(eyes):
    assert grouped(" ".join(eyes).split()) == eyes
    flat = [eye.replace("/", "_") for eye in eyes]
    assert grouped(" ".join(flat).split()) == flat
    if "_L" not in eyes[0]:
        bare = [" ".join(name.rpartition("/")[2] for name in eye.split()) for eye in eyes]
        assert grouped(" ".join(bare).split()) == bare


def test_pattern_and_large_flat_folder():
    names = ["p1-left-1.png", "p1-LEFT-2.png", "p1-right-1.png"]
    assert grouped(names, pattern="{subject}-{side}-*") == [" ".join(names[:2]), names[2]]
    with pytest.raises(UserError, match="Unknown field"):
        grouped(names, pattern="{who}")
    assert len(grouped([f"photo{n}.jpg" for n in range(20_000)])) == 20_000


@pytest.mark.parametrize(
    "text",
    [
        "image,eye\na/1.png,x\na/2.png,x\nb/1.png,y\n",
        '\ufeffMy list;\r\n;\r\nFile Name;EYE\r\na\\1.png; x\r\n\r\nA/2.PNG;X\r\n"b/1";y\r\n;\r\n',
        "sep=\t\npath\tsubject\tside\nC:\\eyes\\a\\1.png\t7\tLeft\na/2.png\t7\tL\nb/1.png\t7\tOD\n",
    ],
)
def test_manifest_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "m.csv").write_bytes(text.encode())
    names = ["a/1.png", "a/2.png", "b/1.png"]
    eyes = read_manifest(tmp_path / "m.csv", names)
    assert eyes["a/1.png"] == eyes["a/2.png"] != eyes["b/1.png"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("image,eye\n1.png,x\n", "ambiguous"),
        ("image,eye\na/1.png,L\n", "whose eye"),
        ("image,eye\na/1.png,x\na/1.png,y\n", "again"),
        ("a/1.png,x\n", "header"),
    ],
)
def test_unclear_manifest_names_the_cause(tmp_path, text, cause):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(UserError, match=cause):
        read_manifest(tmp_path / "m.csv", ["a/1.png", "b/1.png"])


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_untidy_folder(tmp_path):
    deep = "/".join(["глаз 眼" * 12] * 5) + "/é.png"
    wanted = ["a/2.png", "a/10.PNG", "B/1.png", deep]
    for name in [*wanted, "a/._2.png", "__MACOSX/a/2.png", ".thumbnails/1.png"]:
        save(tmp_path / "in" / name, GREY)
    (tmp_path / "in/a/Thumbs.db").write_bytes(b"x")
    for link, target in (("a/up", ".."), ("a/self.png", "self.png"), ("again", "B")):
        (tmp_path / "in" / link).symlink_to(target)
    with Collection(tmp_path / "in") as collection:
        export(collection, tmp_path / "in/out")
    assert list(rows_of(tmp_path / "in/out")) == wanted
    save(tmp_path / "in/a/1.png", GREY)
    assert [frame.image for frame in find_frames(tmp_path / "in")] == ["a/1.png", *wanted]


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_what_is_passed_over_is_counted_and_named(tmp_path, monkeypatch):
    for name in ("a.png", "locked/b.png"):
        save(tmp_path / name, GREY)
    for name in ("x.CR2", "y.cr2", "README", "Thumbs.db"):
        (tmp_path / name).write_bytes(b"x")
    (tmp_path / "gone.png").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe.png")
    scandir = os.scandir

    def refusing(path):
        if path.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        frames = find_frames(tmp_path, passed_over := PassedOver())
    assert [frame.image for frame in frames] == ["a.png"]
    assert passed_over.notices() == [
        "Passed over 2 .cr2 files, such as x.CR2.",
        "Passed over 1 file without a suffix: README.",
        "Passed over 1 link that cannot be reached (No such file or directory): gone.png.",
        "Passed over 1 special file: pipe.png.",
        "Passed over 1 folder that cannot be listed (Permission denied): locked.",
    ]
