"""The manual's links, commands and snippets, taken from its pages. CONTRIBUTING.md explains the marks."""

import doctest
import json
import os
import re
import shlex
import sys
from annotationlib import Format
from dataclasses import replace
from functools import cache, wraps
from importlib import import_module
from inspect import signature
from pathlib import Path
from unittest import mock

import pytest
import typer
from markdown_it import MarkdownIt

import modvr
from modvr.cli import main
from modvr.cli.app import app
from modvr.export.job import Settings
from modvr.io.profile import Profile
from modvr.irl import registry
from modvr.replay.talk import split_talk
from modvr.replay.talk_format import read_talk
from tests.helpers import ROOT, write_data

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
FUNCTIONS = [name for name in modvr.__all__ if name.islower()]
SLOW = ("study", "worlds", "doctor", "render_all", "compare", "compare_models")
"""The functions whose examples take seconds, or start other processes."""


@cache
def tokens_of(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def blocks_of(page):
    """The language, the mark and the text of each fenced block."""
    fences = [token for token in tokens_of(page) if token.type == "fence"]
    return [(*fence.info.partition(" ")[::2], fence.content) for fence in fences]


def commands_in(text):
    return [words for line in text.splitlines() if (words := shlex.split(line, comments=True))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def anchors_of(page):
    """As GitHub makes them from the headings."""
    tokens = tokens_of(page)
    titles = [tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links_of(page):
    parts = [part for token in tokens_of(page) for part in token.children or ()]
    links = [part.attrs.get("href") or part.attrs.get("src") for part in parts]
    return [link for link in links if link and "://" not in link]


def leads_somewhere(link, page):
    file, _, anchor = link.partition("#")
    target = (page.parent / file).resolve() if file else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


def test_every_link_leads_to_a_file_and_a_heading():
    links = [(link, page) for page in PAGES for link in links_of(page)]
    assert len(links) > 100
    assert [(link, name_of(page)) for link, page in links if not leads_somewhere(link, page)] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links_of(ROOT / "README.md")}
    assert set(PAGES) - linked == {ROOT / "README.md"}


def test_every_page_that_the_code_names_is_there():
    sources = [ROOT / "start.py", *ROOT.glob("modvr/**/*.py"), *ROOT.glob("examples/*.py")]
    named = {link for path in sources for link in re.findall(r"docs/\S+\.md[#\w-]*", path.read_text("utf-8"))}
    assert named and [link for link in named if not leads_somewhere(link, ROOT / "README.md")] == []


def test_every_menu_item_that_is_named_is_in_that_menu():
    text = " ".join(" ".join(page.read_text("utf-8").split()) for page in PAGES)
    named = re.findall(r"\*\*(\w+) > (.+?)\*\*", text)
    menus = {path.stem: path.read_text("utf-8") for path in ROOT.glob("modvr/gui/menus/*.py")}
    assert named and [(menu, item) for menu, item in named if f'"{item}' not in menus[menu.lower()]] == []


def test_every_option_that_is_named_is_some_commands():
    for file in main.COMMAND_FILES:
        import_module(f"modvr.cli.{file}")
    commands = typer.main.get_command(app).commands.values()
    known = {flag for command in commands for one in command.params for flag in one.opts + one.secondary_opts}
    known |= {"--help", "--plugin", "--version"}
    for page in PAGES:
        spans = [part.content for token in tokens_of(page) for part in token.children or ()]
        blocks = [line for _, _, text in blocks_of(page) for line in text.splitlines()]
        lines = [line for line in spans + blocks if line.startswith(("modvr ", "--"))]
        named = {flag for line in lines for flag in re.findall(r"(?<!\S)--[a-z-]+", line)}
        if page.name not in ("installing.md", "speed.md"):  # which also name other programs' options
            assert named <= known, name_of(page)


def test_the_page_on_python_names_the_whole_api():
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [name for name in modvr.__all__ if not re.search(rf"`{name}\b", page)] == []


@pytest.mark.parametrize(
    ("page", "start", "name", "read"),
    [
        ("recordings", 'format = "modvr-profile"', "a.profile.toml", Profile.read),
        ("formats", '{\n  "format": "modvr-parameters"', "a.json", modvr.load_fits),
        (
            "rooms",
            "kind,name,",
            "room.csv",
            lambda path: modvr.load(write_data(path.with_name("1_1_1.data")), room=path),
        ),
    ],
)
def test_the_files_that_the_reference_shows_can_be_read(tmp_path, page, start, name, read):
    (text,) = [text for _, _, text in blocks_of(ROOT / "docs" / f"{page}.md") if text.startswith(start)]
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert read(tmp_path / name)


@pytest.fixture
def small_world(tmp_path, monkeypatch, samples):
    """An empty folder, in which nothing is downloaded, no window opens, and pictures are tiny."""

    def download(folder, url, progress):
        for trial, number in zip(samples.select(subject="S1", task=4), (31, 32), strict=False):
            modvr.save_trial(replace(trial, subject=47, trial=number), folder / f"{number}.trial.json")
        return folder

    def show(*paths, profile=None, room=None, room_axes=None, **options):
        session, data = split_talk(list(paths))
        if session:
            read_talk(session, data)
        else:
            assert not modvr.load(*data, profile=profile, room=room, room_axes=room_axes).problems

    def shrink(settings, check=Settings.__post_init__):
        check(settings)
        vars(settings).update(size=(448, 252), fps=1)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("modvr.io.download.download_study", download)
    monkeypatch.setattr(modvr, "show", wraps(modvr.show)(show))
    monkeypatch.setattr(registry, "loaded", registry.Plugin())
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    monkeypatch.setattr(Settings, "__post_init__", shrink)


@pytest.fixture
def few_examples(monkeypatch):
    """The copied samples are one subject's trials of task 4, and the talk is its first three bookmarks."""

    def copy_fewer(folder, copy=modvr.copy_examples):
        samples = copy(folder) / "sample_data"
        for file in list(samples.glob("study/*/*")):
            if not file.match("S1_*_4.*"):
                file.unlink()
        talk = json.loads((samples / "talk.modvr").read_text("utf-8"))
        talk["data"]["places"] = [{"path": "study"}]
        talk["bookmarks"] = [bookmark | {"film_s": 1} for bookmark in talk["bookmarks"][:3]]
        (samples / "talk.modvr").write_text(json.dumps(talk))

    monkeypatch.setattr(modvr, "copy_examples", copy_fewer)


def without_numbers(line):
    return re.sub(r"[-+]?[\d.]+", "0", line).split()


def follow(page, capsys, *, slowly):
    """Do what the page says, from top to bottom."""
    printed = ""
    for language, mark, text in blocks_of(page):
        if mark.startswith("file="):
            quote(Path(mark.removeprefix("file=")), text)
        elif mark == "skip" or (mark == "slow" and not slowly):
            continue
        elif language == "python":
            exec(text, {})
        elif language == "text":
            lines = [without_numbers(line) for line in printed.splitlines()]
            assert [line for line in text.splitlines() if without_numbers(line) not in lines] == []
        elif language == "sh":
            for program, *arguments in commands_in(text):
                if program == "cd":
                    os.chdir(*arguments)
                elif program == "modvr":
                    carry_out(arguments)
            printed, errors = capsys.readouterr()
            assert errors == ""


def quote(path, text):
    if not path.exists():
        path.write_text(text, encoding="utf-8")
    lines = iter(path.read_text("utf-8").splitlines())
    assert [line for line in text.splitlines() if line not in lines] == [], f"{path} has changed"


def carry_out(arguments):
    """As if in a process of its own, which no earlier command's plug-in has changed."""
    with mock.patch.object(registry, "loaded", registry.Plugin()):
        assert main.run(arguments) == 0, arguments
    if "-o" in arguments:
        assert list(Path().glob(re.sub(r"{\w+}", "*", arguments[arguments.index("-o") + 1])))


def has_code(page):
    return any(language in ("sh", "python") for language, _, _ in blocks_of(page))


@pytest.mark.usefixtures("small_world", "few_examples")
@pytest.mark.parametrize(
    "page", [*sorted(ROOT.glob("docs/guides/*.md")), ROOT / "docs/python.md"], ids=name_of
)
def test_a_guide_can_be_followed(page, capsys):
    follow(page, capsys, slowly=False)


@pytest.mark.slow
@pytest.mark.usefixtures("small_world")
@pytest.mark.parametrize("page", list(filter(has_code, PAGES)), ids=name_of)
def test_every_page_can_be_followed_in_full(page, capsys):
    modvr.copy_examples(".")  # the reference takes them to be at hand
    follow(page, capsys, slowly=True)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_describes_every_parameter_and_what_is_returned(name):
    function = getattr(modvr, name)
    declared = signature(function, annotation_format=Format.STRING)
    described = re.findall(r"^    \**(\w+): ", function.__doc__, flags=re.MULTILINE)
    assert described == list(declared.parameters)
    assert ("\nReturns:\n" in function.__doc__) == (declared.return_annotation != "None")


@pytest.mark.usefixtures("small_world")
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.slow) if name in SLOW else name for name in FUNCTIONS]
)
def test_the_example_in_help_runs(name):
    (example,) = doctest.DocTestFinder().find(getattr(modvr, name), globs={"modvr": modvr})
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted and not failed
