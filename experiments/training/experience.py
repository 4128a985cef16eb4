"""Self-play for the trainer: who sits at the tables, what they did, and how well it turned out."""

from typing import NamedTuple

import numpy as np
import torch

from tricklab.agents.learned.network import SYLLABUSES
from tricklab.agents.policy import phases_of
from tricklab.envs.self_play import MixedSelfPlay
from tricklab.simulator import Game
from tricklab.simulator.compiled.bits import lowest, without_lowest
from tricklab.simulator.compiled.dice import Dice, fraction
from tricklab.simulator.compiled.flags import gather
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array, Struct, field, join_records, scratch
from tricklab.simulator.state import MAX_PLAYERS

from .clock import Clock
from .model import Model
from .settings import Settings

_LEARNER, _HEURISTIC, _PAST = range(3)
_BLANKS, _OTHER_RULE_SETS = 8192, 256


class Experience(NamedTuple):
    """A row for each decision, and the `rows` of those to learn from."""

    observations: Array
    masks: Array  # by output
    cards: Array  # hidden, for the critic
    outputs: Array
    log_chances: Array
    values: Array
    advantages: Array
    lessons: Array  # the heuristic's output where it was asked, and else -1
    rows: Array
    deals: int


def _mixed_blanks(game: Game, settings: Settings, rng: np.random.Generator) -> Array:
    syllabus = SYLLABUSES[game.name]
    sizes, others = syllabus.other_tables(game), [syllabus.random_rules(rng) for _ in range(_OTHER_RULE_SETS)]
    usual, resized = 1 - settings.other_rules, settings.other_tables * bool(sizes)
    shares = [usual * (1 - resized), *[usual * resized / max(len(sizes), 1)] * len(sizes)]
    shares += [settings.other_rules / len(others)] * len(others)
    parts = []
    for rules, wanted in zip([game, *sizes, *others], rng.multinomial(_BLANKS, shares), strict=True):
        if wanted:
            blanks = syllabus.blanks(rules)
            parts.append(blanks[rng.permutation(len(blanks))[np.arange(wanted) % len(blanks)]])
    return join_records(parts)


@kernel
def _draw_actions(
    rows: Array, logits: Array, masks: Array, key: int, folded: Array, outputs: Array, log_chances: Array, actions: Array
) -> None:
    """In some rows, fold the mask to the network's outputs, and draw one of them by its logit."""
    dice, last = scratch(Dice), logits.shape[1] - 1
    dice.key = key
    for place in range(len(rows)):
        row, lowest_bid = rows[place], last
        mask, legal = masks[row], folded[row]
        while lowest_bid + 1 < len(mask) and not mask[lowest_bid]:
            lowest_bid += 1
        for output in range(last):
            legal[output] = mask[output]
        legal[last] = mask[lowest_bid]
        top, total, chosen = -np.inf, 0.0, 0
        for start in range(0, last + 1, 64):
            left = gather(legal, start)
            while left:
                output, left = start + lowest(left), without_lowest(left)
                logit = logits[place, output]
                total, top = (total * np.exp(top - logit), logit) if logit > top else (total, top)
                odds = np.exp(logit - top)
                total += odds
                chosen = output if fraction(dice) * total <= odds else chosen
        outputs[row], actions[row] = chosen, chosen if chosen < last else lowest_bid
        log_chances[row] = logits[place, chosen] - top - np.log(total)


class _Following(Struct):
    """By player: what came after a decision."""

    values: Array = field(np.float32, MAX_PLAYERS)
    advantages: Array = field(np.float32, MAX_PLAYERS)


@kernel
def _estimate_advantages(
    players: Array, values: Array, rewards: Array, ended: Array, trace: float, found: Array
) -> None:
    """Along each player's own decisions. NaN where `players` is -1, and where nothing is known yet to follow."""
    for row in range(players.shape[1]):
        following = scratch(_Following)
        for player in range(MAX_PLAYERS):
            following.values[player] = np.nan
        for step in range(len(players) - 1, -1, -1):
            for player in range(rewards.shape[2] * ended[step, row]):
                following.values[player], following.advantages[player] = rewards[step, row, player], 0
            player, found[step, row] = players[step, row], np.nan
            if player >= 0:
                advantage = following.values[player] - values[step, row] + trace * following.advantages[player]
                found[step, row], following.values[player] = advantage, values[step, row]
                following.advantages[player] = 0 if np.isnan(advantage) else advantage


class Tables:
    def __init__(self, game: Game, settings: Settings, size: int, rng: np.random.Generator) -> None:
        self.settings, self._rng, self.outputs = settings, rng, SYLLABUSES[game.name].outputs
        blanks = _mixed_blanks(game, settings, rng)
        self._batch, self._stakes = MixedSelfPlay(game, blanks, size), SYLLABUSES[game.name].stakes(blanks)
        self._step = self._batch.reset(seed=int(rng.integers(2**62)))
        self._contract_phases = phases_of(game, "bids")
        self.inputs, self.cards = self._step.observations.shape[1], self._batch.hidden_cards()[0].size
        self._seated: Array = np.zeros(self._step.rewards.shape, np.int8)
        self._has_taught_contract = np.zeros(size, np.bool_)
        self._seat(np.arange(size))
        widths = self.inputs, self.outputs, self.cards
        self._flags = [np.zeros((settings.steps, size, width), np.int8) for width in widths]
        self._batch.actions_of("heuristic")  # compiles it, which is not to count as training time

    def _seat(self, rows: Array) -> None:
        """Strangers come in company: at a table that has any, each seat is theirs by the toss of a coin."""
        settings, draws = self.settings, self._rng.random((len(rows), self._seated.shape[1] + 2))
        strangers = settings.heuristic_share + settings.past_share
        crowd = max(strangers, 0.5)
        kinds = np.searchsorted([settings.heuristic_share / crowd, strangers / crowd], draws[:, 0], "right")
        self._seated[rows] = np.array([_HEURISTIC, _PAST, _LEARNER])[kinds][:, None] * (draws[:, 2:] < crowd)
        self._has_taught_contract[rows] = draws[:, 1] < settings.taught_contracts

    @torch.inference_mode()
    def play(self, model: Model, past: Model, shaping: float, is_taught: bool, clock: Clock) -> Experience:
        batch, shape, everywhere = self._batch, (self.settings.steps, len(self._batch)), np.arange(len(self._batch))
        observations, masks, cards = self._flags
        outputs, lessons, players = np.full((3, *shape), -1)
        log_chances, values, advantages = np.zeros((3, *shape), np.float32)
        rewards, ended = np.empty((*shape, self._seated.shape[1]), np.float32), np.empty(shape, np.bool_)
        actions = np.empty(len(batch), np.int64)
        batch.shape_rewards(shaping)
        with model.precision():
            for at in range(len(observations)):
                step = self._step
                observations[at], cards[at] = step.observations, batch.hidden_cards().reshape(len(batch), -1)
                movers = self._seated[everywhere, step.players]
                is_contract = batch.is_in(self._contract_phases)
                movers[self._has_taught_contract & is_contract] = _HEURISTIC
                is_asked = is_taught | (movers == _HEURISTIC) | is_contract & (self.settings.guidance > 0)
                lessons[at, is_asked] = actions[is_asked] = batch.actions_of("heuristic", np.flatnonzero(is_asked))
                clock.book("tables")

                for mover, network in ((_LEARNER, model), (_PAST, past)):
                    if len(rows := np.flatnonzero(movers == mover)):
                        padded = np.resize(rows, -(-len(rows) // 32) * 32)  # torch prepares a routine for each size
                        logits, features = network.policy(model.as_input(step.observations[padded]))
                        if mover == _LEARNER:
                            values[at, padded] = model.critic(features, model.as_input(cards[at, padded])).cpu().numpy()
                        key, drawn = int(self._rng.integers(2**62)), (masks[at], outputs[at], log_chances[at], actions)
                        _draw_actions(rows, logits.float().cpu().numpy(), step.masks, key, *drawn)
                clock.book("acting")

                stakes = self._stakes[batch.blanks_in_use()]
                players[at] = np.where(movers == _LEARNER, step.players, -1)
                self._step = step = batch.step(actions)
                rewards[at], ended[at] = step.rewards / stakes[:, None], step.ended
                self._seat(np.flatnonzero(step.ended))
        _estimate_advantages(players, values, rewards, ended, self.settings.trace, advantages)
        columns = (*self._flags, outputs, log_chances, values, advantages, lessons.clip(max=self.outputs - 1))
        flat = [column.reshape(-1, *column.shape[2:]) for column in columns]
        clock.book("tables")
        return Experience(*flat, np.flatnonzero(~np.isnan(advantages)), int(ended.sum()))  # type: ignore[arg-type,call-arg]
