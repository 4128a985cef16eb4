"""Decisions a second in the environments, each with its compact observation and its mask, on one core."""

import random

import gymnasium
import numpy as np

from tricklab.envs import SelfPlay
from tricklab.simulator.compiled.bits import count, nth
from tricklab.simulator.compiled.flags import gather
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.rng import Rng, random_below
from tricklab.simulator.compiled.struct import Array, scratch
from tricklab.simulator.model.internals import spec_of

from .timing import SETTINGS, Row, Setting, Work, has_open_spiel, scaled, timed_row

_TABLES = 1024


@kernel
def _draw_actions(masks: Array, key: int, actions: Array) -> None:
    rng = scratch(Rng)
    rng.key = key
    for row in range(len(masks)):
        seen = 0
        for start in range(0, masks.shape[1], 64):
            legal = gather(masks[row], start)
            if legal != 0:
                seen += count(legal)
                rank = random_below(rng, seen)  # a later word takes over in proportion to its share
                if rank < count(legal):
                    actions[row] = start + nth(legal, rank)


def _random_actions(masks: Array) -> Array:
    actions = np.empty(len(masks), np.int64)
    _draw_actions(masks, random.getrandbits(62), actions)
    return actions


def _self_play(setting: Setting, steps: int) -> Work:
    batch = SelfPlay(setting.game, _TABLES, observation="compact", cards=setting.cards)

    def work() -> int:
        step = batch.reset()
        for _ in range(steps):
            step = batch.step(_random_actions(step.masks))
        return steps * _TABLES

    batch.reset(seed=0)
    return work


def _vector(setting: Setting, env_id: str, steps: int) -> Work:
    """Tables begin again within the step, so that every step counted is a decision."""
    env = gymnasium.make_vec(env_id, _TABLES, observation="compact", cards=setting.cards, autoreset_mode="SameStep")

    def work() -> int:
        _, info = env.reset()
        for _ in range(steps):
            *_, info = env.step(_random_actions(info["action_mask"]))
        return steps * _TABLES

    env.reset(seed=0)
    return work


def _single(setting: Setting, env_id: str, steps: int) -> Work:
    env = gymnasium.make(env_id, observation="compact", cards=setting.cards)

    def work() -> int:
        _, info = env.reset()
        for _ in range(steps):
            _, _, has_ended, _, info = env.step(random.choice(info["action_mask"].nonzero()[0]))
            if has_ended:
                _, info = env.reset()
        return steps

    env.reset(seed=0)
    return work


def _open_spiel_steps(setting: Setting, deals: int) -> Work:
    """The quickest loop that we could write: it shuffles in one call, copies nothing, and builds no mask."""
    import pyspiel
    from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

    game = pyspiel.load_game(setting.peer, setting.parameters)
    observation = make_observation(game) or make_observation(game, INFO_STATE_OBS_TYPE)
    undealt, rng, deck = game.new_initial_state(), np.random.default_rng(0), len(spec_of(setting.game).deck.names)
    while len(undealt.legal_actions()) != deck:  # Oh Hell first draws the size of the hands and the dealer
        undealt.apply_action(undealt.legal_actions()[0])
    dealt = deck if setting.cards is None else setting.cards * setting.game.seats + 1

    def work() -> int:
        decisions = 0
        for _ in range(deals):
            state = undealt.clone()
            for card in rng.permutation(deck)[:dealt].tolist():
                state.apply_action(card)
            while (mover := state.current_player()) >= 0:
                observation.set_from(state, mover)
                state.apply_action(random.choice(state.legal_actions()))
                decisions += 1
            state.returns()
        return decisions

    return work


def bench_envs(scale: float = 1.0) -> list[Row]:
    """A scale below 1 shortens the run."""
    rows, has_peer = [], has_open_spiel()
    for setting in SETTINGS:
        theirs = _open_spiel_steps(setting, scaled(2_000, scale)) if has_peer else None
        rows.append(timed_row(f"{setting.game.name}-observed-steps", _self_play(setting, scaled(1_500, scale)), theirs))
    for setting in SETTINGS:
        name, env_id = setting.game.name, f"tricklab/{type(setting.game).__name__}-v0"
        rows.append(timed_row(f"{name}-vector-steps", _vector(setting, env_id, scaled(400, scale))))
        rows.append(timed_row(f"{name}-single-steps", _single(setting, env_id, scaled(30_000, scale))))
    return rows
