"""H.264 through PyAV."""

from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from modvr.core.arrays import Pixels
from modvr.core.checks import Check

ENCODER = "libx264"
BT709 = 1
FRAMES_AHEAD = 3


def check_encoder() -> Check:
    if ENCODER in av.codecs_available:
        return Check("Encoder", True, f"{ENCODER} in PyAV {av.__version__}")
    return Check(
        "Encoder",
        False,
        "this PyAV has no H.264 encoder. Run: pip install --force-reinstall --only-binary av av",
    )


def write_video(
    path: Path, container: str, pictures: Iterable[Pixels], size: tuple[int, int], fps: float
) -> None:
    """Encode on another thread while the next picture is drawn. Players find the index at the front."""
    with av.open(str(path), "w", container, options={"movflags": "+faststart"}) as file:
        rate = Fraction(fps).limit_denominator(1001)
        stream = file.add_stream(ENCODER, rate, options={"preset": "veryfast", "crf": "18"})
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = size
        stream.pix_fmt = "yuv420p"
        codec = stream.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = BT709
        codec.color_range, codec.thread_type = ColorRange.MPEG, "FRAME"
        converter = VideoReformatter()

        def encode(picture: Pixels, index: int) -> None:
            frame = converter.reformat(
                av.VideoFrame.from_numpy_buffer(picture, format="rgba"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
            )
            frame.pts, frame.time_base = index, 1 / rate
            file.mux(stream.encode(frame))

        with ThreadPoolExecutor(1) as encoder:
            waiting: deque[Future[None]] = deque()
            for index, picture in enumerate(pictures):
                waiting.append(encoder.submit(encode, picture.copy(), index))
                if len(waiting) > FRAMES_AHEAD:
                    waiting.popleft().result()
            for encoded in waiting:
                encoded.result()
        file.mux(stream.encode(None))
