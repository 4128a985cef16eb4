"""The manual's examples run, as do those of each release's manual, and its links lead somewhere."""

import json
import random
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from dataclasses import fields
from pathlib import Path

import pytest
from typer.testing import CliRunner

from support import ROOT, finish_match
from tricklab.agents import Learned, SearchSettings
from tricklab.experiments.cli import app
from tricklab.experiments.training.config import Settings
from tricklab.simulator import Skat, load_game, read_records, read_sheet, write_records

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
NAMED = {page.relative_to(ROOT).as_posix().removeprefix("docs/"): page for page in PAGES}
TUTORIALS = {name: page for name, page in NAMED.items() if page.parent.name == "tutorials"}
NEED_THEIR_COMMANDS = "tutorials/training-bots.md", "tutorials/own-network.md"  # their Python reads the runs


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def saved(text, folder):
    (folder / "example").write_text(text, encoding="utf-8")
    return folder / "example"


def examples(language):
    """Each page's examples by a name: today's, and a release's if today's manual lacks any of them."""
    found = {name: blocks(page, language) for name, page in NAMED.items()}
    current = {re.sub(r"^# \w+\.py\n", "", example) for own in found.values() for example in own}
    for manual in sorted(ROOT.glob("tests/release/*/manual.json")):
        for name, page in json.loads(manual.read_text(encoding="utf-8")).items():
            if not current.issuperset(own := [text for kind, text in page if kind == language]):
                found[f"{name} of {manual.parent.name}"] = own
    return {name: own for name, own in found.items() if own}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A reader's working folder, with the modules that the tutorials say to save. Each begins with its file's name."""
    modules = {
        found[1]: example
        for page in TUTORIALS.values()
        for example in blocks(page, "python")
        if (found := re.match(r"# (\w+)\.py\n", example))
    }
    for name, example in modules.items():
        (tmp_path / f"{name}.py").write_text(example, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in modules:
        sys.modules.pop(name, None)


def run_python(page, capsys):
    """A tutorial also shows what each example prints, right below it."""
    names = {"__name__": "example"}
    for example in examples("python")[page]:
        exec(compile(example, page, "exec"), names)
        if page in TUTORIALS and (printed := capsys.readouterr().out):
            assert f"{example}```\n\n```text\n{printed}```" in TUTORIALS[page].read_text(encoding="utf-8"), printed


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("page", [page for page in examples("python") if page not in NEED_THEIR_COMMANDS])
def test_the_python_examples_run(page, capsys):
    run_python(page, capsys)


# The last of two equal options counts. The long examples are cut short with these.
REDUCED = {
    "tournament": "--deals 2",
    "train": "--minutes 0.001 --config tiny.toml",
    "exploit": "--minutes 0.001 --config tiny.toml --deals 2",
    "calibrate": "--deals 400 --worlds 0",
    "sweep": "--workers 1",
    "advise": "--worlds 64",
    "beliefs": "--positions 2",
    "review": "--worlds 64",
}


@pytest.mark.usefixtures("folder")
def test_the_commands_run(monkeypatch, capsys):
    """In one folder, with the training page first: the others use its run."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    shutil.copytree(ROOT / "examples", "examples")
    tiny = {"num_envs": 64, "num_steps": 32, "evaluations": 1, "evaluation_deals": 2, "muon_rate": 0.001}
    Path("tiny.toml").write_text("".join(f"{name} = {value}\n" for name, value in tiny.items()))
    Path("bots.py").write_text("from tricklab.agents.heuristic.agents import Heuristic\nclass Mine(Heuristic): pass")
    Path("positions.jsonl").write_text(*blocks(ROOT / "docs/reference/solver.md", "json"))
    write_records("games.jsonl", finish_match(Skat(length=1).match(1, ["Anna", "Ben", "Carl"]), random.Random(1)))
    sweep = blocks(ROOT / "docs/how-to/sweeps.md", "toml")[0].replace("20000", "1").replace("1, 2, 3", "1")
    Path("widths.toml").write_text(Path("tiny.toml").read_text() + sweep)
    for name in ("new", "old"):
        shutil.copytree(ROOT / "agents/neural/bots/skat", f"runs/{name}")
    pages = sorted(examples("sh").items(), key=lambda page: page[0] != "how-to/training.md")
    text = re.sub(r" --config \S+", "", "".join(block for _, page in pages for block in page))  # tiny.toml stands in
    lines = dict.fromkeys(text.splitlines())
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("tricklab ")]
    assert {verb for verb, *_ in commands} >= {*REDUCED, "play", "solve", "engine"}
    for verb, *words in commands:
        expanded = [found for word in words for found in (map(str, Path().glob(word)) if "*" in word else [word])]
        reduced = REDUCED.get(verb, "").split()
        if verb == "train" and "--deals" in words:
            reduced[:2] = "--deals", "64"
        if verb == "train" and {"runs/skat", "runs/first"} & {*words}:  # to be strong enough for their levels
            reduced += ["--from", "net"]
        if verb == "play":  # the pages would go on with each other's matches
            reduced = ["--save", f"{len(list(Path().glob('*.jsonl')))}.jsonl"]
        if "--matches" in words:
            reduced = ["--matches", "2"]
        if verb == "scout":  # test_scouting.py runs it: it needs more games than this folder has
            reduced = ["--help"]
        if verb == "calibrate" and "runs/first" in words:  # Ascenseur's scores vary less
            reduced += ["--deals", "200"]
        if "belief" in words:  # which has settings of its own
            reduced = ["--deals", "16"]
        done = CliRunner().invoke(app, [verb, *expanded, *reduced], catch_exceptions=False)
        assert done.exit_code == 0, (verb, words, done.output)
    capsys.readouterr()
    for page in NEED_THEIR_COMMANDS:
        run_python(page, capsys)


def test_the_page_of_the_command_line_has_the_help_texts_and_those_are_sentences():
    tool = runpy.run_path(str(ROOT / "tools/write_cli_reference.py"))
    page = tool["page"]()
    assert tool["PAGE"].read_text(encoding="utf-8") == page, "run python tools/write_cli_reference.py"
    for meaning in re.findall(r"^\| `.* \| (.*) \|$", page, re.MULTILINE):
        assert re.fullmatch(r"[A-Z]\S*( \S+){3,}\.", meaning), meaning


@pytest.mark.parametrize(("page", "settings"), [("training", Settings), ("search", SearchSettings)])
def test_the_reference_explains_every_setting(page, settings):
    text = NAMED[f"reference/{page}.md"].read_text(encoding="utf-8")
    assert [field.name for field in fields(settings) if f"\n| `{field.name}` |" not in text] == []


@pytest.mark.parametrize("game", ["skat", "ascenseur"])
def test_the_script_that_makes_the_shipped_bots_runs_and_makes_their_like(game, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in shutil.copytree(ROOT / "examples/shipped", tmp_path / "shipped").glob("*.toml"):
        settings = re.sub(r"(?m)^(evaluation\w*) = .*", r"\1 = 2", file.read_text())
        file.write_text("num_envs = 64\nnum_steps = 32\n" + re.sub(r"num_(envs|steps) = .*", "", settings))
    Path("tiny.toml").write_text("num_envs = 64\nevaluations = 1\nevaluation_deals = 2")
    listing = f'tricklab() {{ echo "$@"; }}; . shipped/{game}.sh'
    lines = subprocess.check_output(["/bin/sh", "-c", listing, f"shipped/{game}.sh"], text=True).splitlines()
    ends = {"train": "--minutes 0.001", "exploit": REDUCED["exploit"], "calibrate": "--deals 300 --worlds 0"}
    for line in lines:
        words = [*re.sub(r" --deals \d+", "", line).split(), *ends[line.split()[0]].split()]
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.exit_code == 0, (words, done.output)
    made, shipped = (Learned(folder).network for folder in (f"runs/{game}", ROOT / "agents/neural/bots" / game))
    assert made.facts["trained"]["seed"] == shipped.facts["trained"]["seed"]
    assert all(tensor.shape == made.tensors[name].shape for name, tensor in shipped.tensors.items())


def test_the_example_files_are_read(tmp_path):
    for french, ascenseur, skat, german in examples("csv").values():
        assert read_sheet("ascenseur", saved(french, tmp_path)).totals == {"Anaïs": 21, "Bruno": 11, "Chloé": 10}
        assert read_sheet("skat", saved(german, tmp_path)).totals == {"Anna": -44, "Ben": 48, "Carl": 0}
        assert read_sheet("ascenseur", saved(ascenseur, tmp_path)).leaders == ["Bruno"]
        totals = read_sheet("skat", saved(skat, tmp_path), kontra=True, ramsch=True).totals
        assert totals == {"Anna": 48 - 140, "Ben": -184, "Carl": 30}
    assert load_game("skat", saved(*blocks(ROOT / "docs/reference/simulator.md", "toml"), tmp_path)).players == 5
    (deal,) = read_records(saved(*blocks(ROOT / "docs/reference/records.md", "json"), tmp_path))
    assert deal.scores == [11, 10, 0]
    assert Settings(**tomllib.loads(*blocks(NAMED["tutorials/own-network.md"], "toml"))).warm_up > 0


@pytest.mark.parametrize("page", PAGES, ids=list(NAMED))
def test_the_links_lead_somewhere(page):
    for picture in re.findall(r'<img src="([^"]*)"', page.read_text(encoding="utf-8")):
        assert (page.parent / picture).exists(), picture
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
