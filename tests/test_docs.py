"""The manual's examples run, and its links lead somewhere."""

import re

import pytest

from support import ROOT
from tricklab.simulator import load_game, read_records, read_sheet

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def saved(text, folder):
    (folder / "example").write_text(text, encoding="utf-8")
    return folder / "example"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for example in blocks(page, "python"):
        exec(compile(example, page.name, "exec"), names)


def test_the_example_files_are_read(tmp_path):
    ascenseur, skat = blocks(ROOT / "docs/score-sheets.md", "csv")
    assert read_sheet("ascenseur", saved(ascenseur, tmp_path)).leaders == ["Bruno"]
    totals = read_sheet("skat", saved(skat, tmp_path), kontra=True, ramsch=True).totals
    assert totals == {"Anna": 48 - 140, "Ben": -184, "Carl": 30}
    assert load_game("skat", saved(*blocks(ROOT / "docs/simulator.md", "toml"), tmp_path)).players == 5
    (deal,) = read_records(saved(*blocks(ROOT / "docs/records.md", "json"), tmp_path))
    assert deal.scores == [11, 10, 0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
