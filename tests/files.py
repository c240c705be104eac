"""Builds videos and ISO records."""

import struct

import av

from tests.eyes import render

SIZE = render(0).pixels.shape


def write_video(path, pictures, codec, stored=None, *, container_format=None, title="", **options):
    with av.open(str(path), "w", format=container_format) as container:
        container.metadata["title"] = title
        stream = container.add_stream(codec, 25, options=options)
        encoder = stream.codec_context
        encoder.height, encoder.width = pictures[0].shape
        encoder.pix_fmt, encoder.gop_size = stored or ("yuvj420p" if codec == "mjpeg" else "yuv420p"), 7
        for picture in pictures:
            given = "gray" if picture.itemsize == 1 else "gray16le"
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, given)))
        container.mux(stream.encode())
    return path


def record_2011(*pictures, properties=0):
    body = b""
    for side, image_format, data in pictures:
        header = struct.pack(">HBBBBHHB18xI", 1, side, 1, image_format, properties, *SIZE[::-1], 8, len(data))
        body += struct.pack(">I14xB5x", 24 + len(header) + len(data), 1) + header + data
    return b"IIR\x00020\x00" + struct.pack(">IHBB", 16 + len(body), len(pictures), 0, len(pictures)) + body


def record_2005(data, image_format=14, properties=0):
    body = struct.pack(">BH", 2, 1) + struct.pack(">HBHHI", 1, 80, 0, 0, len(data)) + data
    header = struct.pack(">IHBHHHHHHBB16x", 45 + len(body), 0, 1, 45, properties, 0, image_format, *SIZE[::-1], 8, 0)
    return b"IIR\x00010\x00" + header + body
