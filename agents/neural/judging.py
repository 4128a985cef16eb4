"""Forms impressions of players: a network goes through a finished deal, and compares their moves with its own."""

import math

import numpy as np

from tricklab.simulator.compiled.bits import has
from tricklab.simulator.compiled.jit import inlined, kernel
from tricklab.simulator.compiled.rng import Rng
from tricklab.simulator.compiled.struct import Array, Struct, clone, field, reserve, scratch
from tricklab.simulator.core.contract import apply, restart, unlogged_moves
from tricklab.simulator.core.generic import draw_world, key_of, prepare_sampler, take_view
from tricklab.simulator.core.sampling import Sampler, new_sampler
from tricklab.simulator.core.state import MAX_PLAYERS, State

from ..core.contract import caution
from .choices import Choices
from .forward import Layers, Workspace, new_workspace
from .inference import compute_logits, forced_move
from .outlook import BOLDNESS, BY_THE_BOOK, CARD_GAP, CARDS, CONTRACT_GAP, DEALS, DISPUTES, ERRORS, JUMPS, SUMS

FADING = 0.92  # what is left of an impression after each further deal, so that a change of style is noticed
_ERROR = 7.0  # in logits below the network's own move
_MOST_UNLOGGED = 1024


class _Unlogged(Struct):
    moves: Array = field(np.int64, _MOST_UNLOGGED)
    movers: Array = field(np.int64, _MOST_UNLOGGED)


@inlined
def _judge_move(view: State, move: int, is_contract: bool, choices: Choices, sums: Array) -> None:
    best, made, total, usual = 0, -1, 0.0, 0.0
    for place in range(choices.listed):
        best = place if choices.logits[place] > choices.logits[best] else best
        made = place if choices.moves[place] == move else made
    if made < 0:
        return
    for place in range(choices.listed):
        odds = math.exp(choices.logits[place] - choices.logits[best])
        total, usual = total + odds, usual + odds * caution(view, choices.moves[place])
    behind = choices.logits[best] - choices.logits[made]
    gap = (1 - math.exp(-behind)) / total
    if is_contract:
        sums[BOLDNESS] = max(-1.0, min(sums[BOLDNESS] + usual / total - caution(view, move), 1.0))
        sums[CONTRACT_GAP] = max(sums[CONTRACT_GAP], gap)
        sums[JUMPS] = max(sums[JUMPS], 1.0 * (made > 0 and choices.outputs[made] == choices.outputs[made - 1]))
    else:
        sums[CARDS] += 1
        sums[CARD_GAP] += gap
        sums[ERRORS] += behind > _ERROR
        sums[DISPUTES] += choices.default != best
        sums[BY_THE_BOOK] += choices.default != best and choices.default == made


@kernel
def _judge_deals(
    views: Array, contract_phases: int, layers: Layers, workspace: Workspace, sampler: Sampler, found: Array
) -> None:
    choices, early = reserve(Choices), reserve(_Unlogged)
    for row in range(len(views)):
        end, view, rng, judged = clone(views[row]), clone(views[row]), scratch(Rng), 0
        if not prepare_sampler(views[row], sampler):
            continue
        rng.key = key_of(views[row])
        draw_world(end, views[row], sampler, rng)
        for seat in range(end.seats):  # the cards of a hand that was not played out are only guessed
            if seat != views[row].viewer and end.hands[seat] == 0:
                judged, found[row, end.player_at[seat], DEALS] = judged | 1 << seat, 1
        unlogged, state = unlogged_moves(end, early.moves, early.movers), clone(end)
        restart(state)
        for turn in range(unlogged + end.logged if judged else 0):
            move, seat = early.moves[turn] if turn < unlogged else end.moves[turn - unlogged], state.to_move
            if has(judged, seat) and forced_move(state) < 0:
                take_view(view, state, seat)
                compute_logits(view, layers, workspace, choices)
                _judge_move(
                    view, move, has(contract_phases, state.phase) == 1, choices, found[row, end.player_at[seat]]
                )
            apply(state, move)


def evidence_in(views: Array, layers: Layers, actions: int, contract_phases: int) -> Array:
    """Return by [view, player] what each of some finished deals adds to the viewer's impression of a player.

    It reads the views alone. What they leave open, such as which two cards a Skat declarer picked up, is drawn.
    """
    found = np.zeros((len(views), MAX_PLAYERS, SUMS), np.float32)
    _judge_deals(views, contract_phases, layers, new_workspace(layers, actions), new_sampler(), found)
    return found


def with_evidence(impressions: Array, evidence: Array) -> Array:
    """Return some impressions after one more deal. Those of players who were not judged in it stay as they are."""
    return np.where(evidence[..., DEALS, None] > 0, np.float32(FADING) * impressions + evidence, impressions)
