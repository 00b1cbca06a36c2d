"""An exported frame: the window's picture, with the side panels that were asked for."""

import numpy as np

from modvr.analysis.angles import angle_series
from modvr.analysis.gaze.analysis import analyse_gaze
from modvr.analysis.gaze.things import things_of
from modvr.background.interrupts import stops_held_back
from modvr.core.arrays import Pixels
from modvr.core.memo import Memo
from modvr.export.drawn import Drawn
from modvr.export.film import FilmFrame
from modvr.export.job import Panel, Settings
from modvr.export.layout import lay_out
from modvr.irl.method import model_of
from modvr.render import captions
from modvr.render.arrangement import lettering_scale
from modvr.render.cameras import bearing_in_picture
from modvr.render.decision_chart import draw_decision
from modvr.render.lettering import MARGIN
from modvr.render.painter import Painter, blank
from modvr.render.sheet import Sheet
from modvr.render.surface_panel import SurfacePainter
from modvr.replay.attention import agreement
from modvr.replay.charts.angles import angles_over_time
from modvr.replay.charts.description import PANEL_DPI, Chart
from modvr.replay.colours import palette_for
from modvr.replay.palette import AGREE, rgb
from modvr.replay.replay import Frame

TITLE_HEIGHT = 30
TITLE_TEXT = 14
EDGE = 8
BLOCK_ROWS = 256


class Composer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._parts = lay_out(settings)
        self._memo = Memo()
        self._painter = Painter()
        self._surfaces = SurfacePainter(self._painter.canvas)
        self._latest: Pixels | None = None

    def close(self) -> None:
        self._painter.close()

    @stops_held_back()  # PyVista loads parts of VTK when it first needs them, which an interrupt would crash
    def paint(self, shown: FilmFrame) -> Drawn:
        if self._settings.transparent:
            on_black = self._over("#000000", shown).pixels.copy()
            return Drawn(_matted(on_black, self._over("#ffffff", shown).pixels))
        drawn = self._over(shown.view.palette.background, shown)
        follows_on = drawn.pixels is self._latest
        self._latest = drawn.pixels
        return drawn if follows_on else Drawn(drawn.pixels)

    def _over(self, background: str, shown: FilmFrame) -> Drawn:
        """What has changed is counted from when its array was last drawn in."""
        if shown.chart:
            return Drawn(self._result(shown.chart, shown, background))
        frame = shown.replay.frame_at(shown.t)
        parts = self._parts
        room = self._painter.paint(
            shown.replay, frame, shown.view, parts.room.size, behind=background, glide=shown.glide
        )
        changed = self._painter.picture.changed
        if not parts.panels:
            return Drawn(room, changed)
        picture = self._memo("picture", background, lambda: blank(self._settings.size, background))
        picture[parts.room.region] = room
        for panel, box in parts.panels.items():
            if panel is Panel.GAZE:
                self._gaze(shown, picture[box.region], background)
            else:
                self._side(panel, shown, frame, picture[box.region], background)
        return Drawn(picture, [*changed, *parts.panels.values()])

    def _side(self, panel: Panel, shown: FilmFrame, frame: Frame, into: Pixels, background: str) -> None:
        replay = shown.replay
        view = shown.view
        scale = self._parts.scale
        palette = palette_for(replay, view)
        how = view.surfaces
        title = {
            Panel.SURFACES: f"Value surfaces · {captions.title(how.whose, replay)}",
            Panel.DECISION: f"Decision · {captions.title(how.deciding, replay)}",
            Panel.ANGLES: "Angular difference",
        }[panel]
        top = round(TITLE_HEIGHT * scale)
        into = into[:, : -round(EDGE * scale) or None]

        def lettered() -> Pixels:
            sheet = Sheet((into.shape[1], top), scale, background)
            sheet.text(6, TITLE_HEIGHT - 11, title, TITLE_TEXT, palette.text, until=sheet.right, bold=True)
            return sheet.pixels()

        into[:top] = self._memo(("title", panel), (title, palette, background), lettered)
        into = into[top:]
        size = (into.shape[1], into.shape[0])
        if panel is Panel.SURFACES:
            into[:] = self._surfaces.paint(replay, frame, view, size, scale, background)
        elif panel is Panel.DECISION:
            decision = replay.decision(frame, how.deciding)
            model = captions.title("agent", replay)
            bearing = bearing_in_picture(replay, view)
            into[:] = draw_decision(decision, model, size, scale, bearing, palette, background)
        else:
            self._angles(shown, into, background)

    def _angles(self, shown: FilmFrame, into: Pixels, background: str) -> None:
        from modvr.plots.charts import ChartPicture, chart_picture  # matplotlib is slow to import

        replay = shown.replay
        palette = shown.view.palette
        height, width = into.shape[:2]
        if not (replay.agent and replay.walk):
            into[:] = blank((width, height), background)
            return
        walk = replay.walk
        model = model_of(replay.agent.fit)
        policy = replay.agent.policy_at(shown.t)

        def picture() -> ChartPicture:
            chart = angles_over_time(angle_series(walk, policy), model, replay.duration_s)
            return chart_picture(chart, width, height, PANEL_DPI * self._parts.scale, palette, background)

        setting = (walk, policy, replay.duration_s, palette)
        into[:] = self._memo(("angles", background), setting, picture).at(shown.t)

    def _result(self, chart: Chart, shown: FilmFrame, background: str) -> Pixels:
        from modvr.plots.charts import result_picture

        return self._memo(
            ("result", background),
            (chart, shown.view),
            lambda: result_picture(chart, shown.view, self._settings.size, background),
        ).at(shown.t)

    def _gaze(self, shown: FilmFrame, into: Pixels, background: str) -> None:
        trial = shown.replay.trial
        view = shown.view
        scale = lettering_scale(*self._settings.size)
        palette = view.palette
        left = round(MARGIN * scale)
        band = into[round(38 * scale) : round(60 * scale), left : into.shape[1] - left]

        attention = shown.replay.attention() if trial.track.gaze else None

        def strip() -> Pixels:
            sheet = Sheet((into.shape[1], into.shape[0]), scale, background)
            title = (
                ("Simulated gaze on" if trial.simulated else "Gaze on")
                if trial.track.gaze
                else "No gaze recorded"
            )
            x = sheet.text(MARGIN, 18, title, 21, palette.text, bold=True) + 24
            names = things_of(trial).classes
            colours = palette.gaze_colours(names, trial.room.kinds)
            if trial.track.gaze:
                for name, colour in zip(names, colours, strict=True):
                    sheet.shape(x, 18, 18, 18, 3, colour)
                    x = sheet.text(x + 26, 18, name, 21, palette.muted) + 22
            if attention:
                sheet.shape(x, 18, 18, 18, 3, AGREE)
                sheet.text(x + 26, 18, "as the model's attention", 21, palette.muted)
            into[:] = sheet.pixels()
            if trial.track.gaze:
                analysis = analyse_gaze(trial, view.tolerance_deg, view.thresholds)
                band[..., :3] = np.array([rgb(colour) for colour in colours])[analysis.strip(band.shape[1])]
                if attention:
                    agreed = agreement(
                        analysis, attention, np.linspace(0, trial.track.duration_s, band.shape[1])
                    )
                    lower = band[round(0.6 * len(band)) :]
                    lower[..., :3] = np.array([rgb(colour) for colour in palette.agreement_colours])[agreed]
                    lower[: max(1, round(2 * scale)), :, :3] = rgb(background)
            return into.copy()

        into[:] = self._memo(
            "gaze", (trial, view.tolerance_deg, view.thresholds, attention, palette, background), strip
        )
        if trial.track.gaze:
            x = np.interp(shown.t, (0, trial.track.duration_s), (left, into.shape[1] - left))
            _cursor(into[round(33 * scale) : round(65 * scale)], x, 2 * scale, palette.text)


def _cursor(into: Pixels, x: float, half_width: float, colour: str) -> None:
    first = max(0, round(x - half_width))
    into[:, first : first + max(1, round(2 * half_width)), :3] = rgb(colour)


def _matted(on_black: Pixels, on_white: Pixels) -> Pixels:
    """Opacity is what the background does not change, so soft edges and text come out right."""
    for first in range(0, len(on_black), BLOCK_ROWS):
        black, white = (picture[first : first + BLOCK_ROWS] for picture in (on_black, on_white))
        opacity = 255 - (white[..., 1].astype(np.int16) - black[..., 1]).clip(0, 255)
        edge = (opacity > 0) & (opacity < 255)
        black[edge, :3] = (black[edge, :3] * (255 / opacity[edge, None])).round().clip(0, 255)
        black[..., 3] = opacity
    return on_black
