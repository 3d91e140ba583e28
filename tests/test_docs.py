"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import tomllib
from importlib.util import find_spec
from pathlib import Path

import pytest

import tdplay
from processes import is_installed
from tdplay import runs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Packages with no build for some Pythons, by the word that shows that an example needs them.
MAY_BE_MISSING = {"onnxruntime": "onnxruntime", "open_spiel:": "pyspiel"}
PROGRAMS = ("gtp-rhino", "fairy-stockfish")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


@pytest.fixture(autouse=True)
def short_runs_in_a_scratch_folder(tmp_path, monkeypatch):
    train = tdplay.Agent.train

    def train_briefly(agent, seconds=None, **options):
        return train(agent, seconds=seconds and min(seconds, 0.1), **options)

    monkeypatch.setattr(tdplay.Agent, "train", train_briefly)
    monkeypatch.chdir(tmp_path)


@each([page for page in PAGES if blocks(page, "python")])
def test_a_page_runs_from_top_to_bottom(path):
    names = {}
    for block in blocks(path, "python"):
        has_programs = all(is_installed(name) for name in PROGRAMS if name in block)
        for word, module in MAY_BE_MISSING.items():
            if word in block and not find_spec(module):
                pytest.skip(f"the rest of the page needs {module}")
        if has_programs:
            exec(compile(block, path.name, "exec"), names)


@each(sorted(ROOT.glob("examples/*.py")))
def test_an_example_runs(path):
    runpy.run_path(path, run_name="__main__")


def test_the_sample_settings_are_valid():
    [settings] = blocks(ROOT / "docs/command-line.md", "toml")
    with runs.create("run", tomllib.loads(settings)) as run:
        assert run.remaining


@each(PAGES)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", path.read_text("utf-8")):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
