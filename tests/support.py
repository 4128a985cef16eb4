"""Helpers that several test files share."""

import os
import random
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import tricklab.envs  # noqa: F401
from tricklab.agents import load_agent
from tricklab.simulator import Ascenseur, Skat
from tricklab.simulator.model.internals import states_of

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
SKAT_CARDS = Skat.move_words[:32]
SWITCHES = [name for name, value in vars(Skat()).items() if value is False]
EVERY_HOUSE_RULE = dict.fromkeys(SWITCHES, True) | {"grand_base": 20}
EVERY_VARIANT = {
    "deck": 32,
    "order": "down-up",
    "hook": "not-one-card",
    "per_trick": 2,
    "miss_penalty": 1,
    "no_trump_at_max": True,
    "no_trump_rounds": [2],
    "indian": True,
    "must_trump": True,
}
HANDS = ["CJ SJ CA CT CK C9 SA ST H7 D7", "HJ CQ C8 SK SQ S9 HA HT D8 D9", "DJ C7 S8 S7 HK HQ H9 DA DT DK"]
SKAT = "H8 DQ"
ENV_IDS = [name.removeprefix("tricklab/") for name in gymnasium.registry if name.startswith("tricklab/")]


def reference_file(name):
    folder = os.environ.get("TRICKLAB_REFERENCE_DATA")
    if not folder:
        pytest.skip("TRICKLAB_REFERENCE_DATA does not name the folder of reference data")
    return Path(folder, name)


def play(deal, moves):
    """Make moves that are separated by commas."""
    for move in filter(None, moves.split(",")):
        deal.play(move)
    return deal


def skat_deal(moves="", **rules):
    return play(Skat(**rules).deal(hands=HANDS, skat=SKAT), moves)


def some_move(deal, rng):
    """A random move, with auctions that stay low and enough pickups for every phase to come up."""
    legal = deal.legal_moves()
    return rng.choice(legal[:2] if deal.phase in ("bid", "pickup") and rng.random() < 0.7 else legal)


def finish(deal, rng):
    while not deal.is_over:
        deal.play(some_move(deal, rng))
    return deal


def finish_match(match, rng):
    while not match.is_over:
        finish(match.deal, rng)
    return match


def playings(deal, seed):
    """Some hundred ways for a deal to go on at random."""
    batch, agent = deal.game.batch(400, seed), load_agent("uniform", deal.game)
    states_of(batch)[:] = states_of(deal)
    while not batch.is_over:
        rows, views, dice = batch.waiting()
        batch.play(rows, agent.act_codes(views, dice))
    return batch


def forehand_plays(game, hand, skat, moves, until, **special):
    """Give forehand these cards, make the moves, and play on at random until a deal ends as wanted."""
    rng, rest = random.Random(0), [card for card in SKAT_CARDS if card not in f"{hand} {skat}"]
    for seed in range(500):
        rng.shuffle(rest)
        start = play(game.deal(hands=[hand, rest[:10], rest[10:]], skat=skat, **special), moves)
        if found := next(filter(until, playings(start, seed)), None):
            return found
    raise AssertionError("no playing ended as wanted")


def random_rules(rng):
    """Either game, with any sensible combination of options."""
    if rng.random() < 0.6:
        rules = {name: rng.random() < 0.5 for name in SWITCHES}
        rules["bock_ramsch"] &= rules["bock"]
        rules["durchmarsch"] &= rules["ramsch"] or rules["bock_ramsch"]
        choices = {"scoring": rng.choice(["classic", "seeger"]), "grand_base": rng.choice([20, 24])}
        return Skat(players=rng.randint(3, 6), length=rng.randint(1, 16), **choices, **rules)
    players, deck = rng.randint(3, 7), rng.choice([32, 52])
    most = rng.choice([deck // players, rng.randint(1, deck // players)])
    return Ascenseur(
        players=players,
        deck=deck,
        max_cards=most,
        order=rng.choice(["up", "up-down", "down-up"]),
        hook=rng.choice(["always", "not-one-card", "never"]),
        per_trick=rng.choice([1, 2]),
        miss_penalty=rng.choice([0, 1, 10]),
        no_trump_rounds=rng.sample(range(1, most + 1), rng.randint(0, 1)),
        **{name: rng.random() < 0.5 for name in ("no_trump_at_max", "indian", "must_trump")},
    )


def positions(game, seed, deals):
    """Every position of the first deals of a randomly played match. The deal moves on when the next is asked for."""
    rng, match = random.Random(seed), game.match(seed)
    while not match.is_over and len(match.deals) < deals:
        deal = match.deal
        while not deal.is_over:
            yield deal
            deal.play(some_move(deal, rng))
        yield deal


def make_env(name, **options):
    return gymnasium.make(f"tricklab/{name}", **options)


def random_actions(masks, rng):
    return (masks * (1 + rng.random(masks.shape))).argmax(axis=-1)


def episode(env, seed):
    """Play at random, and list each step's observation, reward and score."""
    (_, info), rng, steps, has_ended = env.reset(seed=seed), np.random.default_rng(0), [], False
    while not has_ended:
        observation, reward, has_ended, _, info = env.step(random_actions(info["action_mask"], rng))
        steps.append((observation.tobytes(), reward, info["score"]))
    return steps
