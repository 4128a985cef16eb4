"""The bots that come with tricklab."""

import subprocess
import sys

import pytest

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, ROOT
from tricklab.experiments import tournament
from tricklab.simulator import Ascenseur, Skat

GAMES = {
    "seeger": (Skat(scoring="seeger"), 1500),
    "classic": (Skat(), 1500),
    "house rules": (Skat(length=6, **EVERY_HOUSE_RULE), 3000),
    "penalties": (Ascenseur(miss_penalty=10), 1000),
    "variants": (Ascenseur(players=7, **EVERY_VARIANT), 1000),
    **{f"{players} players": (Ascenseur(players=players), 700) for players in range(3, 8)},
}


@pytest.mark.parametrize(("game", "deals"), GAMES.values(), ids=GAMES)
def test_the_levels_keep_their_order(game, deals):
    assert tournament(game, ["easy", "medium", "hard"], deals).ratings.agent.tolist() == ["hard", "medium", "easy"]


@pytest.mark.parametrize("game", [Skat(scoring="seeger"), Ascenseur()], ids=repr)
def test_the_network_beats_the_heuristic_and_is_recorded_by_its_version(game):
    result = tournament(game, ["net", "heuristic"], 2000)
    assert result.pairs.low[0] > 0
    assert len(result.versions["net"]) == 12


def test_playing_needs_no_torch():
    script = """
import sys
from tricklab.agents import load_agent
from tricklab.simulator import Skat
view = Skat().view(1, "CJ SJ HJ CA CT CK C9 SA ST HA")
assert load_agent("hard", Skat()).act(view, 0) == "18" and "torch" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_they_fit_in_15_megabytes():
    assert 0 < sum(file.stat().st_size for file in (ROOT / "agents/learned/bots").rglob("*.*")) < 15e6
