"""Writing slides, whose pictures and videos have been made, into a .pptx file."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.oxml.ns import qn
from pptx.util import Emu, Inches, Pt

from modvr.export.deck.notes import notes_for
from modvr.export.deck.slides import TITLE_SHARE, Slide
from modvr.replay.palette import Palette

WIDTH = Emu(12_192_000)
HEIGHT = Emu(6_858_000)
"""PowerPoint's own widescreen slide."""
TITLE_HEIGHT = Emu(round(TITLE_SHARE * HEIGHT))
TITLE_MARGIN = Inches(0.07)
TITLE_POINTS = 30
SMALLER_TITLES = {160: 15, 115: 19, 48: 24}
"""Points, for a title of more than so many letters."""


def write_deck(path: Path, name: str, slides: Iterable[Slide], palette: Palette, speed: float) -> None:
    deck: Any = Presentation()
    _widen(deck)
    _colour(deck.slide_master, palette)
    layout = _title_layout(deck)
    for slide in slides:
        page = deck.slides.add_slide(layout)
        _entitle(page.shapes.title, slide.title)
        notes = notes_for(slide, speed)
        page.notes_slide.notes_text_frame.text = notes
        shape = _fill(page, slide)
        shape._element.xpath(".//p:cNvPr")[0].set(
            "descr", "".join(filter(str.isprintable, notes.splitlines()[0]))
        )
    about = deck.core_properties
    about.title = "".join(filter(str.isprintable, name))
    about.author = about.last_modified_by = ""
    about.comments = "Made with modvr"
    about.created = about.modified = datetime.now(UTC)
    deck.save(str(path))


def _widen(deck: Any) -> None:
    """The library's template is 4:3. Its layouts are widened too, for slides that a speaker adds."""
    factor = WIDTH / deck.slide_width
    deck.slide_width = WIDTH
    deck.slide_height = HEIGHT
    del deck.element.sldSz.attrib["type"]
    for sheet in [deck.slide_master, *deck.slide_layouts]:
        for place in sheet.element.xpath(".//p:sp/p:spPr/a:xfrm"):
            place.x = round(place.x * factor)
            place.cx = round(place.cx * factor)


def _colour(master: Any, palette: Palette) -> None:
    """On the master, so that the pictures have no edge and any new slide matches."""
    background = RGBColor.from_string(palette.background[1:])
    master.background.fill.solid()
    master.background.fill.fore_color.rgb = background
    if not palette.light:
        master.element.find(qn("p:clrMap")).attrib.update(
            {"bg1": "dk1", "tx1": "lt1", "bg2": "dk2", "tx2": "lt2"}
        )
    (style,) = master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")
    style.set("algn", "l")
    style.find(qn("a:defRPr")).attrib.update({"sz": str(100 * TITLE_POINTS), "b": "1"})


def _title_layout(deck: Any) -> Any:
    layout = deck.slide_layouts.get_by_name("Title Only")
    title = layout.placeholders[0]
    title.left = TITLE_MARGIN
    title.top = 0
    title.width = WIDTH - 2 * TITLE_MARGIN
    title.height = TITLE_HEIGHT
    return layout


def _entitle(title: Any, text: str) -> None:
    title.text = text
    if points := next((points for letters, points in SMALLER_TITLES.items() if len(text) > letters), None):
        for paragraph in title.text_frame.paragraphs:
            for run in paragraph.runs:
                run.font.size = Pt(points)


def _fill(page: Any, slide: Slide) -> Any:
    """A video starts by itself when its slide is shown."""
    place = (0, TITLE_HEIGHT, WIDTH, HEIGHT - TITLE_HEIGHT)
    picture = str(slide.picture.path)
    if slide.video is None:
        return page.shapes.add_picture(picture, *place)
    movie = page.shapes.add_movie(str(slide.video.path), *place, picture, "video/mp4")
    (start,) = page.element.xpath("p:timing//p:video//p:cond")
    start.set("delay", "0")
    return movie
