"""The notebooks run in a real kernel, at a reduced size, and are committed small and with the outputs of a full run."""

import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from support import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
REDUCED = {
    "1": "deals = 20",
    "2": "deals = 3000",
    "3": "deals = 400",
    "4": "",
    "5": "minutes = 0.02; deals = 50; searched_deals = 2",
    "6": "lessons = 1; deals = 6; searched_deals = 2",
    "7": "ranks = 2; deals = 1",
    "8": "deals = 3; played_deals = 2",
    "9": "hands = 10; deals = 1",
}


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("file", NOTEBOOKS, ids=lambda file: file.stem)
def test_it_runs(file, tmp_path):
    notebook = nbformat.read(file, 4)
    (sizes,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    sizes.source += f"\n{REDUCED[file.name[0]]}"
    folder = shutil.copytree(file.parent, tmp_path / "notebooks", ignore=shutil.ignore_patterns("runs"))
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    kinds = {kind for cell in code_cells(notebook) for output in cell.outputs for kind in output.get("data", ())}
    assert kinds & {"image/png", "image/svg+xml"}


@pytest.mark.parametrize("file", NOTEBOOKS, ids=lambda file: file.stem)
def test_it_is_small_and_was_run_from_top_to_bottom(file):
    cells = code_cells(nbformat.read(file, 4))
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not any(output.output_type == "error" for cell in cells for output in cell.outputs)
    assert file.stat().st_size < 250_000


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_training_and_playing_show_a_bar_while_they_last(tmp_path):
    source = """
from tricklab.experiments import tournament, train
from tricklab.experiments.support import terminal
from tricklab.simulator import Ascenseur
terminal._NOTEBOOK_PAUSE = 0
train(Ascenseur(), "run", deals=1, num_envs=16, evaluation_deals=2)
tournament(Ascenseur(), ["run", "random"], 50);
"""
    shown = []

    class Client(NotebookClient):
        def process_message(self, message, cell, index):
            shown.append(message["content"].get("data", {}).get("text/html", ""))
            return super().process_message(message, cell, index)

    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    Client(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert all(any("<progress" in bar and text in bar for bar in shown) for text in ("a second", "playing: 50 of 50"))
    assert "<progress" not in str(notebook)
