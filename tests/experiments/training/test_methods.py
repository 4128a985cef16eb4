"""Deep Monte Carlo, imitation, a user's method, and best responses."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from training_support import interface_of
from typer.testing import CliRunner

from own_models import Diverging, Mistyped
from support import reference_file
from tricklab.agents import Learned, PolicyAgent, load_agent
from tricklab.agents.neural.agent import shipped
from tricklab.agents.neural.network import read_tensors
from tricklab.experiments import decisions, exploit, tournament, train
from tricklab.experiments.cli import app
from tricklab.experiments.data.decisions import Selection
from tricklab.experiments.training import demonstrations
from tricklab.experiments.training.buffer import Decision, important_sample
from tricklab.experiments.training.checkpoint import RUN_FORMAT
from tricklab.experiments.training.config import Settings
from tricklab.simulator import Ascenseur, InvalidInput, Skat

GAME = Ascenseur(max_cards=4)
QUICK = {"workers": 1, "progress": False, "evaluations": 1, "evaluation_deals": 20, "width": 32, "critic_width": 32}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "played"
    tournament(GAME, ["heuristic", "random"], 600, out=folder)
    return folder


def test_dmc_learns_from_rewards_alone_and_ppo_goes_on_from_it(tmp_path):
    small = QUICK | {"num_envs": 256, "num_steps": 48, "minibatch_size": 256, "other_tables": 0}
    curve = train(
        GAME, tmp_path / "dmc", deals=40_000, algorithm="dmc", **small | {"taught_deals": 0, "evaluation_deals": 500}
    )
    assert curve.low[0] > -1.2 > tournament(GAME, ["random", "heuristic"], 500).pairs.high[0] + 1
    train(GAME, tmp_path / "ppo", deals=1, start=tmp_path / "dmc", **small)
    with pytest.raises(InvalidInput, match="has algorithm dmc, not ppo"):
        train(GAME, tmp_path / "dmc", deals=1, **small)


def test_imitation_of_one_player_of_a_tournament_is_right_where_that_player_can_be_foreseen(played, tmp_path):
    def accuracy(player):
        data = decisions(played, player=player)
        curve = train(GAME, tmp_path / player, deals=20_000, algorithm="imitation", data=data, **QUICK)
        return {row["kind"]: row["accuracy"] for row in curve.attrs["accuracy"]}

    foreseeable, random = accuracy("heuristic"), accuracy("random")
    assert min(foreseeable["bet"], foreseeable["play"]) > 0.95
    assert max(random["bet"], random["play"]) < 0.55
    assert list(pd.read_csv(tmp_path / "random/accuracy.csv").kind) == ["bet", "play"]


def test_a_large_source_is_streamed_goes_on_from_its_place_and_never_gives_a_held_out_deal(played, monkeypatch):
    monkeypatch.setattr(demonstrations, "_MOST_HELD_OUT", 1000)

    def source(position=0, rank=0, size=1):
        return demonstrations.FromRecords(interface_of(GAME), Settings(), Selection(played), position, rank, size)

    def dealt(examples):
        return {row.tobytes() for row in examples.states["hands"][examples.states["turn"] == 0]}

    first = source()
    one, position, two = first.draw(1), first.position, first.draw(1)
    assert dealt(two) == dealt(source(position).draw(1)) == dealt(source(rank=1, size=2).draw(1)) != dealt(one)
    learned = dealt(first.draw(60_000))
    assert len(dealt(first.held_out)) > 20
    assert 500 < len(learned) < 580
    assert not learned & dealt(first.held_out)


def test_people_of_the_skat_server_are_imitated_from_the_command_line(tmp_path):
    words = ["--algorithm", "imitation", "--data", str(reference_file("iss_games.sgf")), "--deals", "600", "--json"]
    (tmp_path / "tiny.toml").write_text("evaluations = 1\nevaluation_deals = 2\nwidth = 16")
    words += ["--config", str(tmp_path / "tiny.toml"), "--workers", "1"]
    done = CliRunner().invoke(app, ["train", "skat", "--out", str(tmp_path / "run"), *words], catch_exceptions=False)
    found = {row["kind"]: row for row in json.loads(done.stdout)["accuracy"]}
    assert found.keys() >= {"bid", "discard", "play"}
    assert found["play"]["accuracy"] > 0.45


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "dnc"}, "did you mean dmc"),
        ({"algorithm": dict}, "must be a subclass of Algorithm"),
        ({"algorithm": "imitation"}, "imitation needs data"),
        ({"data": "net"}, "ppo learns by playing"),
        ({"algorithm": "imitation", "data": "games.sgf"}, "there is no such file"),
        ({"algorithm": "imitation", "data": "net", "other_tables": 0.5}, "must be 0 where an agent plays"),
        ({"algorithm": "imitation", "data": "net", "opponents": "net"}, "learns from data, and takes no opponents"),
        ({"algorithm": Diverging, "num_envs": 16}, "gradient is not finite"),
    ],
)
def test_bad_methods_and_data_are_refused(options, message, tmp_path):
    with pytest.raises(InvalidInput, match=message):
        train(GAME, tmp_path, deals=1, **QUICK | options)


def test_a_bug_in_a_loss_keeps_its_traceback(tmp_path):
    with pytest.raises(AttributeError, match="no attribute 'log_porb'") as raised:
        train(GAME, tmp_path, deals=1, algorithm=Mistyped, num_envs=16, **QUICK)
    assert raised.traceback[-1].path.name == "own_models.py"


def test_broken_records_are_left_out_with_a_warning(tmp_path):
    (file := tmp_path / "games.sgf").write_text(f"(;GM[Skat] cut short\n{reference_file('iss_games.sgf').read_text()}")
    with pytest.warns(UserWarning, match="left out were broken records: 1"):
        train(Skat(), tmp_path / "run", deals=1, algorithm="imitation", data=file, **QUICK)


def test_records_of_another_game_or_of_nobody_are_refused(played, tmp_path):
    with pytest.raises(InvalidInput, match="holds games of ascenseur, and this run is of skat"):
        train(Skat(), tmp_path, algorithm="imitation", data=played, **QUICK)
    with pytest.raises(InvalidInput, match="has 0 decisions to imitate"):
        train(GAME, tmp_path, algorithm="imitation", data=decisions(played, player="nobody"), **QUICK)


def test_a_run_goes_on_with_its_stored_settings_and_not_with_the_defaults(tmp_path):
    train(GAME, tmp_path, deals=1, num_envs=16, ent_coef=0.123, **QUICK)
    train(GAME, tmp_path, deals=500, workers=1, progress=False)
    assert Learned(tmp_path).network.facts["trained"]["settings"]["ent_coef"] == 0.123


ONE_CARD = Ascenseur(players=3, deck=32, max_cards=1)
DECK = [suit + rank for suit in "CSHD" for rank in "789TJQKA"]


def bets_of(agent):
    """An agent's bet by [seat, turned card, own card, first bet, second bet]."""
    keys = [
        (seat, turned, own, *before)
        for seat, turned, own in product(range(3), range(32), range(32))
        for before in product((0, 1), repeat=seat)
        if own != turned
    ]
    views = [ONE_CARD.view(seat, DECK[own], list(before), turned=DECK[turned]) for seat, turned, own, *before in keys]
    table = np.zeros((3, 32, 32, 2, 2), int)
    for key, move in zip(keys, agent.act_batch(views, [0] * len(views)), strict=True):
        table[key] = int(move)
    return table


def exact_leads(frozen, response):
    """Over all 863,040 deals: the leads of the best response to some bets, and of a given response."""
    turned, *cards = deals = np.indices((32,) * 4).reshape(4, -1)
    turned, *cards = deals[:, (np.diff(np.sort(deals, axis=0), axis=0) > 0).all(axis=0)]
    strength = [card % 8 + 8 * (card // 8 == cards[0] // 8) + 16 * (card // 8 == turned // 8) for card in cards]
    tricks, best, given = np.arange(3)[:, None] == np.argmax(strength, axis=0), 0, 0
    for own in range(3):
        leads = []
        for bet in (0, 1):
            bets = np.zeros((3, len(turned)), int)
            for seat in range(3):
                bets[seat] = bet if seat == own else frozen[seat, turned, cards[seat], bets[0], bets[1]]
            scores = (bets == tricks) * (10 + tricks)
            leads.append(np.where(bets.sum(axis=0) == 1, -99, 1.5 * scores[own] - 0.5 * scores.sum(axis=0)))
        known = np.ravel_multi_index((turned, cards[own], bets[0] * (own > 0), bets[1] * (own > 1)), (32, 32, 2, 2))
        totals = np.array([np.bincount(known, lead, 4096) for lead in leads])
        best, given = best + totals.max(axis=0).sum(), given + totals[response[own].ravel(), np.arange(4096)].sum()
    return best / 3 / len(turned), given / 3 / len(turned)


@pytest.mark.parametrize("name", ["heuristic", "timid"])
def test_a_best_response_in_one_card_rounds_comes_close_to_the_exact_one(name, tmp_path):
    agent = PolicyAgent(lambda _, masks: masks.argmax(axis=1)) if name == "timid" else load_agent(name, ONE_CARD)
    found = exploit(
        ONE_CARD, agent, tmp_path, training_deals=600_000, deals=40_000, num_steps=16, minibatch_size=256, **QUICK
    )
    best, reached = exact_leads(bets_of(agent), bets_of(load_agent(str(tmp_path), ONE_CARD)))
    assert found["low"] < reached < found["high"]
    assert 0.04 < 0.95 * best < reached <= best + 1e-9
    assert (found["start"], Learned(tmp_path).network.facts["trained"]["settings"]["other_tables"]) == ("nothing", 0)


def test_exploit_starts_from_the_agents_own_network(tmp_path):
    (tmp_path / "tiny.toml").write_text("num_envs = 32\nevaluation_deals = 2")
    words = f"ascenseur net --minutes 0.001 --deals 50 --out {tmp_path}/run --config {tmp_path}/tiny.toml --json"
    found = json.loads(CliRunner().invoke(app, ["exploit", *words.split()], catch_exceptions=False).stdout)
    assert (found["start"], found["low"] < found["lead"] < found["high"]) == ("its network", True)
    assert Learned(tmp_path / "run").network.facts["trained"]["from"]["sha256"][:12] == load_agent("net", GAME).version


def test_a_sample_of_the_decisions_prefers_those_that_matter_and_keeps_their_mean():
    rng, decisions = np.random.default_rng(0), np.zeros(400_000, Decision.dtype)
    decisions["log_prob"], advantages = np.log(rng.random(len(decisions))), rng.exponential(size=len(decisions))
    decisions["advantage"] = advantages
    rows = important_sample(decisions, np.arange(len(decisions)), 0.3, rng)
    assert 0.25 < len(rows) / len(decisions) < 0.31
    assert advantages[rows].mean() > 1.5
    assert (advantages * decisions["weight"])[rows].mean() == pytest.approx(1, abs=0.01)


def test_during_the_warm_up_only_the_critic_learns(tmp_path):
    small = {"workers": 1, "progress": False, "num_envs": 32, "evaluations": 1, "evaluation_deals": 2}
    train(GAME, tmp_path, deals=300, start="net", warm_up=1, **small)
    assert np.array_equal(*(agent.network.tensors["hidden"] for agent in (Learned(tmp_path), shipped(GAME.name))))
    stored, _ = read_tensors(tmp_path / "checkpoint.safetensors", RUN_FORMAT)
    assert sum(name.endswith("momentum_buffer") and values.any() for name, values in stored.items()) == 3
