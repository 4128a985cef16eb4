"""Search through the one interface of logits, and our network as ONNX."""

from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest

from support import EVERY_HOUSE_RULE, EVERY_VARIANT, positions
from tricklab.agents import Agent, Learned, PolicyAgent, export_onnx, load_agent, onnx_inputs
from tricklab.agents.neural.agent import shipped
from tricklab.agents.neural.likelihood import Softening
from tricklab.agents.neural.outside_evaluators import AgentEvaluator
from tricklab.agents.neural.policies import movers_for
from tricklab.experiments import advise, tournament
from tricklab.simulator import Ascenseur, InvalidInput, Skat
from tricklab.simulator.model.internals import states_of

GAMES = pytest.mark.parametrize("game", [Skat(**EVERY_HOUSE_RULE), Ascenseur(**EVERY_VARIANT)], ids=lambda g: g.name)


def movers_views(game, deals):
    return [deal.view(deal.seat_to_move) for deal in positions(game, 1, deals=deals) if not deal.is_over]


@GAMES
def test_rollouts_by_batches_of_logits_are_those_of_the_compiled_network(game):
    bot = shipped(game.name)
    compiled, batched = bot._evaluator(game), AgentEvaluator(game, bot.logits)
    for view in movers_views(game, 3)[::5]:
        worlds, moves = states_of(view.sample_batch(4, 1)), np.r_[compiled.policy(states_of(view))[0][:2], -1]
        for opponents in (None, 0.0), (None, 0.5), (movers_for(load_agent("heuristic", game), game, ""), 0.0):
            ours, theirs = (way.roll_out(worlds, moves, *opponents) for way in (compiled, batched))
            assert np.array_equal(ours[0]["moves"], theirs[0]["moves"])
            assert np.array_equal(ours[1], theirs[1])
        for seat in range(game.seats):
            compiled.as_model(Softening(roulette=0.0))(worlds, seat, ours := np.ones(4))
            batched.as_model(Softening())(worlds, seat, theirs := np.ones(4))
            assert ours == pytest.approx(theirs)


@GAMES
def test_the_exported_network_makes_the_same_moves(game, tmp_path):
    game = replace(game, per_trick=1, miss_penalty=0) if game.name == "ascenseur" else game  # it has no context
    export_onnx("net", file := tmp_path / "net.onnx", game)
    onnx.checker.check_model(file, full_check=True)
    session, views = onnxruntime.InferenceSession(file), movers_views(game, 25)
    told = session.get_modelmeta().custom_metadata_map
    assert (told["game"], told["encoding"]) == (game.name, load_agent(str(file), game).network.encoding)
    inputs, moves = onnx_inputs("net", views)
    exported = [own[int(row.argmax())] for own, row in zip(moves, session.run(None, inputs)[0], strict=True)]
    assert exported == load_agent(str(file), game).act_batch(views, [0] * len(views))
    # Ours computes in 16-bit integers, so it may break a near tie the other way.
    logits = Learned(shipped(game.name).network.file).logits(views)
    shortfalls = logits.max(axis=1) - logits[np.arange(len(views)), [game.move_code(move) for move in exported]]
    assert (shortfalls == 0).mean() > 0.995
    assert shortfalls.max() < 0.1


@pytest.mark.parametrize(
    ("agent", "file", "game", "message"),
    [
        ("net", "bot.onnx", None, "give the game too"),
        ("mc", "bot.onnx", Skat(), "mc has no network"),
        ("net", "bot.txt", Skat(), "must end in .onnx"),
        ("net", "nowhere/bot.onnx", Skat(), "cannot write"),
    ],
)
def test_what_cannot_be_exported_is_refused(agent, file, game, message, tmp_path):
    with pytest.raises(InvalidInput, match=message):
        export_onnx(agent, tmp_path / file, game)


def prefers_low(observations, masks):
    return np.broadcast_to(-0.1 * np.arange(masks.shape[1]), masks.shape)


@pytest.mark.parametrize("decides", ["all", "bids"])
def test_a_policy_that_gives_logits_plays_searches_and_advises(decides):
    game = Ascenseur(max_cards=3)
    plain, searching = (PolicyAgent(prefers_low, decides=decides, worlds=n, label=str(n)) for n in (0, 32))
    view = game.view(0, "SA SK", turned="S2")
    assert (plain.act(view, 0), searching.act(view, 0), advise(view, network=plain, worlds=64).best) == ("0", "2", "2")
    assert tournament(game, [searching, plain], 60).pairs.low[0] > 0


def test_logits_that_are_none_are_refused():
    class Mute(Agent):
        def act(self, view, rng):
            return view.legal_moves[0]

    view = Ascenseur().view(0, "SA SK", turned="S2")
    for agent, message in (
        (Mute(), "has no method logits"),
        (PolicyAgent(lambda _, masks: masks.argmax(axis=1)), "logits must be floats of shape"),
        (PolicyAgent(lambda _, masks: masks * np.nan), "NaN or infinite"),
    ):
        with pytest.raises(InvalidInput, match=message):
            advise(view, network=agent, worlds=64)
