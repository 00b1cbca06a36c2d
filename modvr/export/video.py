"""H.264, WebM and GIF through PyAV."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import OutputContainer
from av.filter import Graph
from av.video.reformatter import ColorRange

from modvr.background.checks import Check
from modvr.core.arrays import Pixels
from modvr.export.drawn import Drawn
from modvr.export.yuv import Part, YuvPicture, changed_parts
from modvr.replay import sounds

# A constant quantiser suits a picture that is mostly still: it is faster than CRF, and its files are smaller.
# The fastest preset takes half the time of the next, for files a fifth larger that look the same.
H264 = ("libx264", {"preset": "ultrafast", "qp": "18"}, "aac")
VP9 = (
    "libvpx-vp9",
    {"deadline": "realtime", "cpu-used": "7", "crf": "24", "b": "0", "row-mt": "1"},
    "libopus",
)
CODECS = {".mp4": H264, ".mov": H264, ".webm": VP9}
"""The video's encoder, its options, and the sound's encoder."""
BT709 = 1
SRGB_TRANSFER = 13
"""The pixels are sRGB. Tagged with BT.709's own transfer curve, they would look pale on Apple's players."""
FRAMES_AHEAD = 2
MOST_THREADS = 3
"""Drawing keeps no more busy, and each holds frames in memory."""


def check_encoder(name: str = H264[0]) -> Check:
    if name in av.codecs_available:
        return Check("Encoder", True, f"{name} in PyAV {av.__version__}")
    return Check(
        "Encoder",
        False,
        f"this PyAV has no {name} encoder. Run: pip install --force-reinstall --only-binary av av",
    )


def write_video(
    path: Path, ending: str, pictures: Iterable[Drawn], size: tuple[int, int], fps: float
) -> None:
    encoder, options, _ = CODECS[ending]
    rate = _rate(fps)
    check_encoder(encoder).require()
    with _created(path, ending) as file:
        stream = file.add_stream(encoder, rate, options=dict(options))
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = size
        codec.pix_fmt = "yuv420p"
        codec.colorspace = codec.color_primaries = BT709
        codec.color_trc = SRGB_TRANSFER
        codec.color_range = ColorRange.MPEG
        codec.thread_type = "FRAME"
        codec.thread_count = min(max(1, (os.cpu_count() or 1) - 1), MOST_THREADS)
        yuv = YuvPicture(size)

        def encode(parts: list[Part], index: int) -> None:
            file.mux(stream.encode(_at(yuv.with_parts(parts), index, rate)))

        _beside_drawing(encode, map(changed_parts, pictures))
        file.mux(stream.encode(None))


def join_videos(
    path: Path, ending: str, parts: Sequence[Path], fps: float, contacts: Sequence[tuple[float, str]] | None
) -> None:
    """Put videos that `write_video` made end to end, without encoding them again.

    `contacts` gives the time and name of each sound, for a video that is to have a sound track.
    """
    *_, sound_encoder = CODECS[ending]
    frame_s = 1 / _rate(fps)
    with _created(path, ending) as file:
        with av.open(str(parts[0])) as first:
            stream = file.add_stream_from_template(first.streams.video[0], opaque=True)
        stream.time_base = frame_s
        track = None if contacts is None else _SoundTrack(file, sound_encoder, contacts)
        for index, packet in enumerate(_packets(parts)):  # a frame each, in the order in which they are shown
            packet.stream = stream
            packet.time_base = frame_s
            packet.pts = packet.dts = index
            packet.duration = 1
            file.mux(packet)
            if track:
                track.extend_to(float((index + 1) * frame_s))
        if track:
            file.mux(track.stream.encode(None))


def _packets(videos: Iterable[Path]) -> Iterator[av.Packet[Any]]:
    for path in videos:
        with av.open(str(path)) as video:
            yield from (packet for packet in video.demux() if packet.size)


def _created(path: Path, ending: str) -> OutputContainer:
    index_first = {} if ending == ".webm" else {"movflags": "+faststart"}
    return av.open(str(path), "w", ending[1:], options=index_first)


def _rate(fps: float) -> Fraction:
    return Fraction(fps).limit_denominator(1001)


def write_gif(
    path: Path, samples: Iterable[Pixels], pictures: Iterable[Drawn], size: tuple[int, int], fps: float
) -> None:
    """One palette, made from `samples` of the frames, serves them all: nothing flickers, and none is held."""
    rate = _rate(fps)
    palette = _palette(samples, size, rate)
    graph = Graph()
    frames, colours = (
        graph.add_buffer(None, *sides, av.VideoFormat("rgba"), time_base=1 / rate)
        for sides in (size, (16, 16))
    )
    use = graph.add("paletteuse", "dither=bayer:bayer_scale=5:diff_mode=rectangle")
    sink = graph.add("buffersink")
    frames.link_to(use, 0, 0)
    colours.link_to(use, 0, 1)
    use.link_to(sink)
    graph.configure()
    colours.push(palette)
    colours.push(None)
    with av.open(str(path), "w", "gif") as file:
        stream = file.add_stream("gif", rate)
        stream.codec_context.width, stream.codec_context.height = size
        stream.codec_context.pix_fmt = "pal8"

        def encode(picture: Pixels, index: int) -> None:
            frames.push(_frame(picture, index, rate))
            mapped = sink.pull()
            assert isinstance(mapped, av.VideoFrame)
            file.mux(stream.encode(mapped))

        _beside_drawing(encode, (drawn.pixels.copy() for drawn in pictures))
        file.mux(stream.encode(None))


def _palette(samples: Iterable[Pixels], size: tuple[int, int], rate: Fraction) -> av.VideoFrame:
    graph = Graph()
    source = graph.add_buffer(None, *size, av.VideoFormat("rgba"), time_base=1 / rate)
    graph.link_nodes(source, graph.add("palettegen"), graph.add("buffersink")).configure()
    for index, sample in enumerate(samples):
        graph.push(_frame(sample.copy(), index, rate))
    graph.push(None)
    palette = graph.vpull().reformat(format="rgba")
    palette.pts = 0
    return palette


def _frame(picture: Pixels, index: int, rate: Fraction) -> av.VideoFrame:
    return _at(av.VideoFrame.from_numpy_buffer(picture, format="rgba"), index, rate)


def _at(frame: av.VideoFrame, index: int, rate: Fraction) -> av.VideoFrame:
    frame.pts = index
    frame.time_base = 1 / rate
    return frame


def _beside_drawing[Copy](encode: Callable[[Copy, int], None], copies: Iterable[Copy]) -> None:
    """Encode what was copied of each picture on another thread, while the next is drawn."""
    with ThreadPoolExecutor(1) as encoder:
        waiting: deque[Future[None]] = deque()
        for index, copy in enumerate(copies):
            waiting.append(encoder.submit(encode, copy, index))
            if len(waiting) > FRAMES_AHEAD:
                waiting.popleft().result()
        for encoded in waiting:
            encoded.result()


class _SoundTrack:
    def __init__(self, file: OutputContainer, encoder: str, contacts: Sequence[tuple[float, str]]) -> None:
        stream = file.add_stream(encoder, sounds.RATE_HZ, layout="mono")
        assert isinstance(stream, av.AudioStream)
        self.stream = stream
        self._file = file
        self._written = 0
        self._contacts = [(round(t * sounds.RATE_HZ), sounds.samples(name)) for t, name in contacts]

    def extend_to(self, t: float) -> None:
        first = self._written
        end = round(t * sounds.RATE_HZ)
        mixed = np.zeros(end - first, dtype=np.float32)
        for start, wave in self._contacts:
            if (low := max(first, start)) < (high := min(end, start + len(wave))):
                mixed[low - first : high - first] += wave[low - start : high - start]
        frame = av.AudioFrame.from_ndarray(mixed.clip(-1, 1)[None], format="fltp", layout="mono")
        frame.sample_rate = sounds.RATE_HZ
        frame.pts = first
        frame.time_base = Fraction(1, sounds.RATE_HZ)
        self._file.mux(self.stream.encode(frame))
        self._written = end
