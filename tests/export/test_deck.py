"""A talk as a PowerPoint deck."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE

import modvr
from modvr.core.errors import CancelledError
from modvr.replay.talk import sample_talk
from modvr.replay.talk_format import read_talk, write_talk
from modvr.replay.view import Result, Scope
from tests.helpers import decode

SMALL = {"size": (480, 270), "fps": 5, "speed": 8}


def test_the_sample_talk_has_a_slide_a_bookmark_with_titles_videos_and_notes(tmp_path):
    talk = read_talk(sample_talk())
    # Of one trial, since the whole study's results would take long.
    marks = [
        replace(one, view=replace(one.view, result=Result(one.view.result.chart, Scope.TRIAL)))
        for one in talk.bookmarks
    ]
    marks[0] = replace(marks[0], view=replace(marks[0].view, caption="A & <b>B</b>\x07"))
    write_talk(replace(talk, bookmarks=tuple(marks)), tmp_path / "talk.modvr")
    modvr.render(tmp_path / "talk.modvr", tmp_path / "talk.pptx", **SMALL)

    deck = Presentation(tmp_path / "talk.pptx")
    assert deck.slide_width / deck.slide_height == pytest.approx(16 / 9)
    titles = [slide.shapes.title.text for slide in deck.slides]
    assert titles[0].startswith("A & <b>B</b>") and titles[1:] == [one.view.caption for one in marks[1:]]
    for slide, mark in zip(deck.slides, marks, strict=True):
        title, media = slide.shapes
        assert media.shape_type == (MSO_SHAPE_TYPE.MEDIA if mark.playing else MSO_SHAPE_TYPE.PICTURE)
        picture = Image.open(io.BytesIO((media.poster_frame if mark.playing else media.image).blob))
        assert media.width / media.height == pytest.approx(picture.width / picture.height, rel=0.01)
        assert title.top + title.height <= media.top and media.top + media.height == deck.slide_height
        assert "Simulated data" in slide.notes_slide.notes_text_frame.text
        if mark.playing:
            (video,) = {one.target_part for one in slide.part.rels.values() if one.reltype.endswith("/video")}
            (tmp_path / "slide.mp4").write_bytes(video.blob)
            frames, facts = decode(tmp_path / "slide.mp4")
            poster = np.asarray(picture, dtype=int)
            away = [np.abs(frames[index] - poster).mean() for index in (0, -1)]
            assert facts["codec"] == "h264" and away[1] < away[0]

    notes = [slide.notes_slide.notes_text_frame.text for slide in deck.slides]
    (what_if,) = [text for text, mark in zip(notes, marks, strict=True) if mark.scenario.edits]
    target = marks[0].scenario.training.fit.parameters["target"]
    for words in ("obstacle r −", "→ 0", "Held out.", f"Target: r +{target.reward:.2f} (95% interval"):
        assert words in what_if
    assert any("Each trial is held out" in text and "Keep heading" in text for text in notes)


def test_a_cancelled_deck_leaves_nothing(tmp_path):
    def cancel(done, total):
        if done:
            raise CancelledError

    with pytest.raises(CancelledError):
        modvr.render(sample_talk(), tmp_path / "a.pptx", bookmark=1, progress=cancel, **SMALL)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "cause"), [({"size": (800, 600)}, "16:9"), ({"start": 2}, "takes no start")]
)
def test_what_makes_no_deck_is_refused(tmp_path, options, cause):
    with pytest.raises(modvr.ModvrError, match=cause):
        modvr.render(sample_talk(), tmp_path / "a.pptx", **options)
