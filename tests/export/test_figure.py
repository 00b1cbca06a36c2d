"""SVG and PDF: what is on show, as vectors from above."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.patches import Circle, Polygon

import modvr
from modvr import Fit, Parameters
from modvr.export.figure.whole import POINTS, figure_of
from modvr.export.job import Export, Settings
from modvr.irl.method import Method
from modvr.irl.training import Training
from modvr.plots.style import rasterised, styled
from modvr.replay import palette
from modvr.replay.edits import Edit
from modvr.replay.replay import Replay
from modvr.replay.scenario import Bookmark, Guest, Scenario
from modvr.replay.view import Layer, Layout, View
from tests.helpers import ROOT, TYPICAL, straight_trial, training

SVG = "{http://www.w3.org/2000/svg}"


def words_in(path):
    return [text.text for text in ElementTree.parse(path).iter(f"{SVG}text")]


def drawn(scenario, view=None, t=np.inf, **settings):
    """The figure, and all its words as one text."""
    job = Export(ROOT / "unwritten.svg", (Bookmark(scenario, view or View(), t),), Settings(**settings))
    with styled(points=POINTS):
        figure = figure_of(job)
        rasterised(figure)
    texts = [*figure.texts, *(text for key in figure.legends for text in key.texts)]
    return figure, " ".join(text.get_text() for text in texts)


def test_a_figure_is_vector_with_real_text_at_its_size_in_millimetres(tmp_path, samples):
    for name in ("a.svg", "a.pdf"):
        options = {"parameters": TYPICAL, "caption": "$x$ <b>", "layers": "cloud", "width_mm": 120}
        modvr.render(samples[9], tmp_path / name, height_mm=150, **options)
    drawing = (tmp_path / "a.svg").read_text(encoding="utf-8")
    document = (tmp_path / "a.pdf").read_bytes()
    assert drawing.count(palette.WALKERS["agent"]) > 200
    assert "<image" not in drawing and b"/Subtype /Image" not in document and b"/Type3" not in document
    assert {"Simulated data", "$x$ <b>", "A", "B", "Start", "1 m"} <= set(words_in(tmp_path / "a.svg"))
    points = re.search(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+)", document).groups()
    assert [float(side) * 25.4 / 72 for side in points] == pytest.approx([120, 150])


def test_every_pane_is_there_under_its_own_name_with_what_its_walker_touched(samples):
    trial = samples[9]
    blind = training(Parameters.of(target=(0, 0.5), obstacle=(0, 0.5), path=(7, 0.93)))
    rival = replace(blind, fit=replace(blind.fit, model="binary-reward"))
    scenario = Scenario(trial, training(), guests=(Guest(trial, Method("binary-reward"), rival),))
    figure, words = drawn(scenario)
    assert re.search("A Simulated person .*B Full model .*C Binary reward", words)
    replay = Replay(scenario)
    walkers = replay.frame_at(replay.duration_s).walkers.values()
    for axes, walker in zip(figure.axes, walkers, strict=True):
        bodies = [
            one for one in axes.patches if isinstance(one, Circle | Polygon) and one.get_linewidth() == 0.7
        ]
        assert [body.get_facecolor()[:3] != (1, 1, 1) for body in bodies] == walker.touched.tolist()
    assert len({walker.touched.tobytes() for walker in walkers}) == 3


def test_the_scale_bar_is_true_in_every_panel_and_no_words_leave_the_page(samples):
    scenario = Scenario(replace(samples[9], subject="a very long name " * 5), training())
    figure, _ = drawn(scenario, View(caption="A long caption " * 12), width_mm=88)
    metres = [np.diff(axes.transData.transform([[0, 0], [1, 1]]), axis=0)[0] for axes in figure.axes]
    np.testing.assert_allclose(metres, metres[0][0])
    (bar,) = [line for line in figure.axes[0].lines if line.get_gid() == "scale"]
    assert f"{np.ptp(bar.get_xdata()):g} m" == figure.axes[0].texts[-1].get_text()
    with styled(points=POINTS):
        boxes = [part.get_window_extent() for part in (*figure.texts, *figure.legends)]
    assert all(figure.bbox.padded(1).contains(*corner) for box in boxes for corner in box.corners())


def test_a_value_that_is_not_identified_is_never_printed_even_after_a_slider():
    target, obstacle, path = TYPICAL
    unsure = replace(obstacle, discount=0.123, not_identified="γ not identified: r may be 0")
    fit = Fit(Parameters((target, unsure, path)))
    trial = straight_trial([(0, 0.3)])
    plain = Scenario(trial, Training(fit, "fitted to this very trial, not held out", ""))
    louder = Parameters.of(**fit.parameters.values | {"obstacle": (-9, 0.123)})
    tuned = replace(plain, edits=(replace(Edit.none(trial.room), parameters=louder),))
    for scenario in (plain, tuned):
        _, words = drawn(scenario)
        assert "γ not identified" in words and "0.123" not in words and "γ 0.770" in words
        assert "not held out" in words
    assert "r −7 → −9" in words and "As fitted" in words


def test_intervals_are_found_for_a_figure_so_that_it_doubts_what_the_window_doubts(tmp_path, study):
    own = study.select(subject=26)
    modvr.render(own.select(trial=32)[0], tmp_path / "a.svg", study=own)
    assert "Obstacle: r −0.99, γ not identified" in words_in(tmp_path / "a.svg")


@pytest.mark.parametrize(
    ("view", "wanted"),
    [
        (View(layers=frozenset({Layer.VALUE, Layer.DECISION})), ["Summed value", "Action prob", "at 9.0 s"]),
        (
            View(layers=frozenset({Layer.GAZE, Layer.SCAN_PATH, Layer.HEAT_MAP})),
            ["Fixation", "spent looking"],
        ),
        (View(Layout.SURFACES), ["A Target", "B Obstacle", "C Path", "D Sum"]),
        (View(Layout.TOGETHER), ["Simulated person and Full model", "Touched by Full model"]),
        (View(Layout.PERSON, layers=frozenset({Layer.CLOUD})), ["softmax runs", "Full model: Simulated"]),
    ],
)
def test_the_chosen_layers_and_layout_are_drawn_and_named(samples, view, wanted):
    _, words = drawn(Scenario(samples[9], training()), view, 9)
    assert [text for text in wanted if text not in words] == []


def test_several_trials_make_a_grid_with_a_row_for_each_task(tmp_path, samples):
    chosen = samples.select(trial=[7, 10])
    modvr.render(chosen, tmp_path / "a.svg", layout="agent", parameters=TYPICAL)
    rows = {}
    for text in ElementTree.parse(tmp_path / "a.svg").iter(f"{SVG}text"):
        if text.text.startswith("Subject"):
            rows.setdefault(text.get("y"), []).append(text.text.partition(" · ")[0])
    assert list(rows.values()) == [[one.name for one in chosen.select(trial=trial)] for trial in (7, 10)]


@pytest.mark.parametrize(
    ("name", "count", "options", "cause"),
    [
        ("a.svg", 1, {"height_mm": 40, "caption": "long " * 40}, r"need a height of \d+ mm"),
        ("a.svg", 1, {"width_mm": 5}, "width, in millimetres"),
        ("a.svg", 25, {}, "at most 24 trials"),
        ("a.svg", 2, {"result": "models"}, "no grid"),
        ("a.png", 1, {"width_mm": 100}, "only SVG and PDF"),
        ("a.mp4", 2, {}, "only a figure or a deck"),
    ],
)
def test_what_makes_no_figure_is_refused(tmp_path, samples, name, count, options, cause):
    with pytest.raises(modvr.ModvrError, match=cause):
        modvr.render(samples.trials[:count], tmp_path / name, parameters=TYPICAL, **options)
    assert not list(tmp_path.iterdir())
