"""Scoring beliefs on records, and training one."""

import json
import math
import subprocess
import sys

import numpy as np
import pytest

from support import reference_file
from tricklab.agents import Belief, LearnedBelief, families, load_belief, play_on
from tricklab.agents.neural.network import SHIPPED
from tricklab.experiments import rate_beliefs, train
from tricklab.simulator import Ascenseur, InvalidInput, Skat, write_records

SMALL = {"algorithm": "belief", "width": 32, "minibatch_size": 256, "workers": 1, "progress": False}


def games(game, agent, deals, cards=None, seed=1):
    play_on(batch := game.batch(deals, seed, cards), agent, seed)
    return list(batch)


def rated(*arguments, **options):
    return rate_beliefs(*arguments, progress=False, **options)


def test_the_uniform_belief_has_the_score_that_counting_gives():
    """Seat 0 bets on one of nine cards. Of the seven that it can't see, each other seat holds one."""
    deals = [deal.before(2) for deal in games(Ascenseur(players=3, suits=3, ranks=3), "random", 5, cards=1)]
    (row,) = rated(deals, ["uniform"]).itertuples()
    assert row.log_likelihood == pytest.approx((2 * math.log(1 / 7) + 5 * math.log(5 / 7)) / 7)
    assert row.brier == pytest.approx(1 - (2 * (1 / 7) ** 2 + (5 / 7) ** 2))
    assert (row.cards, row.deals, row.calibration_error) == (35, 5, pytest.approx(0))


def test_an_overconfident_belief_scores_worse_and_is_miscalibrated():
    class Sure(Belief):
        def weights(self, view):
            return np.exp(3 * np.sin(np.arange(4 * 32).reshape(4, 32) ** 2))

    deals = games(Skat(), "heuristic", 60)
    uniform, sure = rated(deals, ["uniform", Sure()]).itertuples()
    assert (sure.belief, uniform.gain, sure.gain_high < 0) == ("Sure", 0, True)
    assert sure.calibration_error > 0.1 > 0.02 > uniform.calibration_error
    top = rated(deals, [Sure()], by="chance").iloc[-1]
    assert top.chance > 0.9 > 0.8 > top.high
    by_trick, by_role = (rated(deals, ["uniform"], by=by) for by in ("trick", "role"))
    assert (by_trick.trick.tolist(), by_role.role.tolist()) == (list(range(11)), ["bidder", "declarer", "defender"])
    for parts in by_trick, by_role:
        assert np.average(parts.log_likelihood, weights=parts.cards) == pytest.approx(uniform.log_likelihood)


def test_the_intervals_cover_the_mean():
    game = Ascenseur(players=3, suits=2, ranks=5)
    rows = [
        rated(games(game, "heuristic", 25, 3, seed), ["uniform"], positions=2, seed=seed).iloc[0] for seed in range(100)
    ]
    truth = np.average([row.log_likelihood for row in rows], weights=[row.cards for row in rows])
    assert 88 <= sum(row.low < truth < row.high for row in rows) <= 99


@pytest.mark.slow
@pytest.mark.parametrize("game", [Skat(), Ascenseur()], ids=lambda game: game.name)
def test_the_learned_belief_is_the_best_on_the_validation_families(game):
    deals = [
        deal for seed, name in enumerate(families(game, "validation")) for deal in games(game, name, 60, seed=seed)
    ]
    others = rated(deals, ["net", "uniform", "auction", "heuristic", "policy"], positions=1, worlds=256)[1:]
    assert (others.gain_high < 0).all()


def test_the_learned_belief_beats_the_uniform_one_on_real_games():
    assert rated(reference_file("iss_games.sgf"), ["uniform", "net"], deals=60, positions=8).gain_low[1] > 0


def test_the_command(tmp_path):
    write_records(file := tmp_path / "games.jsonl", games(Ascenseur(), "heuristic", 4, cards=2))

    def run(*words):
        return subprocess.run(
            [sys.executable, "-m", "tricklab.experiments.cli", "beliefs", file, *words],
            capture_output=True,
            text=True,
            check=False,
        )

    found = json.loads(run("uniform", "mine=net", "--json").stdout)
    assert [row["belief"] for row in found["beliefs"]] == ["uniform", "mine"]
    assert found["beliefs"][1]["log_likelihood"] == pytest.approx(rated(file, ["net"]).log_likelihood[0])
    assert "By trick" in run("--deals", "1").stdout
    assert ((refused := run("nett")).returncode, refused.stderr.count("\n")) == (2, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((3, ["net"]), "games must be a file"), (([], ["net"]), "no position"), (([], "net"), "must be a list")],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InvalidInput, match=message):
        rated(*arguments)


@pytest.mark.slow
def test_a_trained_belief_learns_its_opponents_and_a_run_goes_on_as_it_would_have(tmp_path):
    game, how = Ascenseur(players=3, max_cards=3), SMALL | {"opponents": "timid@1", "deals": 6144}
    curve = train(game, tmp_path / "whole", **how)
    train(game, tmp_path / "parts", callback=lambda row: row["iteration"] == 1, **how)
    assert train(game, tmp_path / "parts", **how).held_out.tolist() == curve.held_out.tolist()
    assert LearnedBelief(tmp_path / "parts").version == load_belief(str(tmp_path / "whole"), game).version
    assert rated(games(game, "timid@1", 150, seed=9), ["uniform", str(tmp_path / "whole")]).gain_low[1] > 0.003
    with pytest.raises(InvalidInput, match="has width 32, not 64"):
        train(game, tmp_path / "whole", **how | {"width": 64})


@pytest.mark.slow
def test_a_belief_that_learns_a_few_records_by_heart_keeps_its_best_weights(tmp_path):
    write_records(file := tmp_path / "games.jsonl", games(Skat(), "timid@1", 30))
    curve = train(
        Skat(),
        tmp_path / "run",
        data=file,
        start="net",
        deals=600,
        workers=1,
        minibatch_size=256,
        algorithm="belief",
        progress=False,
    )
    assert curve.log_likelihood.iloc[-1] > curve.held_out[0] > curve.held_out.iloc[-1]
    assert LearnedBelief(tmp_path / "run").version == LearnedBelief(SHIPPED / "skat").version


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reward": "win"}, "without reward"),
        ({"gae_lambda": 1}, "unknown setting of a belief"),
        ({"opponents": "heuristic", "other_rules": 0.1}, "must be 0 unless"),
        ({"opponents": "heuristic", "data": "net"}, "not from both"),
        ({"start": "net"}, "has width 192"),
    ],
)
def test_what_a_belief_cannot_be_trained_with(options, message, tmp_path):
    with pytest.raises(InvalidInput, match=message):
        train(Skat(), tmp_path / "run", **SMALL | options)
    assert not (tmp_path / "run").exists()
