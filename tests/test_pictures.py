"""Depths, TIFF layouts, HEIC, video and ISO records."""

import os
import struct
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
import psutil
import pytest
import tifffile

from iris_core import read_grey
from iris_core.dataset import tiff
from iris_core.dataset.pictures import encode_image, read_picture
from iris_core.dataset.scan import find_frames
from iris_core.dataset.video import close_videos
from iris_core.pool import WorkerDiedError, in_parallel
from iris_core.project.mirroring import mirrored, missed_flips
from tests.eyes import render, save, truth_of
from tests.files import record_2005, record_2011, write_video

GREY = render(0).pixels
DEEP, UNIT = GREY.astype(np.uint16), GREY / np.float32(255)
RGB = np.dstack([GREY, GREY // 2, GREY // 3])
SMALL = GREY[::4, ::4].copy()


def pictures_in(folder):
    return [read_picture(folder, frame) for frame in find_frames(folder)]


def with_corner(pixels, value):
    pixels = pixels.copy()
    pixels[:3, :3] = value
    return pixels


@pytest.mark.parametrize(
    "pixels",
    [
        with_corner(DEEP << 2, 65535),
        with_corner(DEEP << 4, 65535),
        with_corner(UNIT, 1e9),
        with_corner(UNIT, np.nan),
        with_corner(UNIT, -np.inf),
        np.where(GREY == 255, np.float32(2.5), UNIT),
        2 * UNIT - 1,
        DEEP * np.float32(257),
    ],
)
def test_outliers_leave_the_usual_ranges_exact(tmp_path, pixels):
    assert np.array_equal(read_grey(save(tmp_path / "a.tif", pixels))[3:], GREY[3:])


@pytest.mark.parametrize(
    "pixels",
    [
        (DEEP << 2) + 1000,
        with_corner((DEEP << 2) + 30_000, 0),
        (DEEP << 4).astype(np.int16) - 2048,
        DEEP << 3,
        UNIT * 100,
        UNIT * 1e-6,
        UNIT * 7 - 300,
        UNIT * 1e12,
    ],
)
def test_any_other_range_is_stretched(tmp_path, pixels):
    assert cv2.absdiff(read_grey(save(tmp_path / "a.tif", pixels)), GREY)[3:].max() <= GREY.min() + 2


@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        (~(DEEP * 257), {"photometric": "miniswhite"}, GREY),
        (~GREY, {"photometric": "miniswhite"}, GREY),
        (GREY < 99, {"photometric": "miniswhite"}, (GREY >= 99) * 255),
        (UNIT.astype(np.float16), {}, GREY),
        (DEEP << 4, {"bitspersample": 12}, GREY),
        (DEEP << 2, {"byteorder": ">", "bigtiff": True, "tile": (64, 64), "compression": "zlib"}, GREY),
        (np.dstack([DEEP << 2, DEEP]), {"extrasamples": [2], "photometric": "minisblack"}, GREY),
        (np.moveaxis(RGB, 2, 0), {"photometric": "rgb"}, RGB),
        (np.moveaxis(RGB, 2, 0) * np.uint16(257), {"photometric": "rgb", "compression": "lzw"}, RGB),
        (np.moveaxis(RGB, 2, 0) / np.float32(255), {"photometric": "rgb"}, RGB),
    ],
)
def test_tiff_layouts(tmp_path, stored, options, expected):
    tifffile.imwrite(tmp_path / "a.tif", stored, **options)
    assert np.array_equal(pictures_in(tmp_path)[0].pixels, expected)


def test_large_saturated_area_above_one(tmp_path):
    pixels = UNIT.copy()
    pixels[:40] = 2.5
    assert np.array_equal(read_grey(save(tmp_path / "a.tif", pixels))[40:], GREY[40:])


def test_thumbnails_are_no_frames_and_pages_keep_their_numbers(tmp_path):
    files = {"one.tif": [(GREY, 0), (GREY[::2, ::2], 1)], "two.tif": [(GREY, 0), (SMALL, 0), (GREY[::-1], 0)]}
    for name, pages in files.items():
        with tifffile.TiffWriter(tmp_path / name) as file:
            for pixels, kind in pages:
                file.write(pixels, subfiletype=kind)
    assert [frame.image for frame in find_frames(tmp_path)] == ["one.tif", "two.tif#000000", "two.tif#000002"]
    assert np.array_equal([picture.grey for picture in pictures_in(tmp_path)], [GREY, GREY, GREY[::-1]])


def test_reading_every_page_walks_the_file_once(tmp_path, monkeypatch):
    pages = np.arange(50, dtype=np.uint8).repeat(64).reshape(50, 8, 8)
    tifffile.imwrite(tmp_path / "a.tif", pages)
    frames, walks, walk = find_frames(tmp_path), [], tiff._walk_pages
    monkeypatch.setattr(tiff, "_walk_pages", lambda file: walks.append(file) or walk(file))
    assert np.array_equal([read_picture(tmp_path, frame).grey for frame in frames], pages)
    assert len(walks) == 1


@pytest.mark.parametrize("name", ["a.mkv", "a.tif"])
def test_deep_frames_share_one_scale(tmp_path, name):
    frames = [SMALL.astype(np.uint16) * gain for gain in (1, 4, 4, 2, 4)]
    if name == "a.tif":
        tifffile.imwrite(tmp_path / name, frames)
    else:
        write_video(tmp_path / name, frames, "ffv1", "gray16le")
    assert np.array_equal([picture.grey for picture in pictures_in(tmp_path)], np.array(frames) >> 2)


def test_ten_bit_colour_video(tmp_path):
    write_video(tmp_path / "a.mkv", [DEEP * 257] * 2, "ffv1", "yuv420p10le")
    assert cv2.absdiff(pictures_in(tmp_path)[1].grey, GREY).max() <= 3


def test_heic_stands_upright():
    assert cv2.absdiff(read_grey(Path(__file__).with_name("data") / "turned.heic"), GREY).mean() < 4


def test_raw_mjpeg_in_any_order(tmp_path):
    stills = [encode_image(np.roll(SMALL, 9 * number, 1), ".jpg") for number in range(5)]
    (tmp_path / "a.MJPEG").write_bytes(b"".join(stills))
    frames = find_frames(tmp_path)
    assert len(frames) == 5
    for number in (3, 1, 4, 0, 2):
        assert cv2.absdiff(read_picture(tmp_path, frames[number]).grey, np.roll(SMALL, 9 * number, 1)).mean() < 3


def test_title_that_is_not_utf8(tmp_path):
    path = write_video(tmp_path / "a.avi", [SMALL] * 2, "mjpeg", title="TITLE")
    path.write_bytes(path.read_bytes().replace(b"TITLE", "глаза".encode("cp1251")))
    assert len(pictures_in(tmp_path)) == 2


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((0, 1, -1, 0), lambda pixels: np.rot90(pixels, -1)),
        ((0, 1, 1, 0), np.transpose),
    ],
)
def test_video_is_turned_and_mirrored_as_players_show_it(tmp_path, matrix, shown):
    path = write_video(tmp_path / "a.mp4", [SMALL] * 2, "h264")
    stored = pictures_in(tmp_path)[1].grey
    close_videos(tmp_path)
    content = bytearray(path.read_bytes())
    a, b, c, d = (value << 16 for value in matrix)
    struct.pack_into(">5i", content, content.index(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(content)
    assert np.array_equal(pictures_in(tmp_path)[1].grey, shown(stored))
    with av.open(str(path)) as container:
        in_format_1 = np.rot90(stored, next(container.decode(video=0)).rotation // 90)
    assert np.array_equal(missed_flips(path, 1).upright(in_format_1), shown(stored))


@pytest.mark.parametrize("open_groups", [0, 1])
@pytest.mark.parametrize("first_packet", [0, 7, 10])
def test_mp4_cut_between_key_frames(tmp_path, first_packet, open_groups):
    options = {"x264-params": f"open-gop={open_groups}:scenecut=0:b-adapt=0"}
    whole = write_video(tmp_path / ".whole.mp4", [np.roll(SMALL, 3 * n, 1) for n in range(30)], "h264", **options)
    with av.open(str(whole)) as source, av.open(str(tmp_path / "cut.mp4"), "w") as cut:
        stream = cut.add_stream_from_template(source.streams.video[0])
        for packet in list(source.demux())[first_packet:-1]:
            start = int(10 / 25 / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts - start, packet.dts - start, stream
            cut.mux(packet)
    with av.open(str(tmp_path / "cut.mp4")) as cut:
        played = [frame.to_ndarray(format="rgb24")[..., 0] for frame in cut.decode(video=0)]
    backwards = [read_picture(tmp_path, frame).grey for frame in reversed(find_frames(tmp_path))]
    assert len(played) >= 16
    assert np.array_equal(backwards, played[::-1])


def test_videos_are_closed_with_their_folder(tmp_path):
    def is_open():
        return any(file.path.endswith("held.mp4") for file in psutil.Process().open_files())

    write_video(tmp_path / "held.mp4", [SMALL] * 2, "h264")
    pictures_in(tmp_path)
    assert is_open()
    close_videos(tmp_path)
    assert not is_open()


@pytest.mark.parametrize(
    ("properties", "stored"), [(0b0101, RGB), (0b0110, RGB[:, ::-1]), (0b1001, RGB[::-1]), (0b1010, RGB[::-1, ::-1])]
)
def test_iso_flips_and_raw_rgb(tmp_path, properties, stored):
    (tmp_path / "new.iso").write_bytes(record_2011((1, 14, encode_image(stored[..., ::-1])), properties=properties))
    (tmp_path / "old.iso").write_bytes(record_2005(stored.tobytes(), 4, properties))
    assert np.array_equal([picture.pixels for picture in pictures_in(tmp_path)], [RGB, RGB])
    flips = missed_flips(tmp_path / "old.iso", 0)
    assert np.array_equal(flips.upright(stored), RGB)
    marks = replace(truth_of(render(0)), upper_lid=((130.5, 140.1), (180.0, 112.3), (250.0, 150.7)))
    marks = replace(marks, ring=replace(marks.ring, limbus=replace(marks.ring.limbus, stretch=0.05, skew=0.1)))
    assert np.array_equal(mirrored(marks, flips).iris_mask(), flips.upright(marks.iris_mask()))


def test_dead_worker_costs_one_retry_and_then_a_clear_error(tmp_path):
    def work(job):
        if job == "always" or (job == "once" and not (tmp_path / "died").exists()):
            (tmp_path / "died").touch()
            os._exit(1)
        return job

    assert sorted(in_parallel(work, ["a", "once", "b", "c"], 1)) == ["a", "b", "c", "once"]
    with pytest.raises(WorkerDiedError, match="ended abruptly") as caught:
        list(in_parallel(work, ["a", "always"], 1))
    assert caught.value.job == "always"
