"""A network's moves, in compiled code."""

import math
from typing import NamedTuple

from tricklab.simulator.compiled.bits import bit, has, highest, lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, inner, kernel, outlined
from tricklab.simulator.compiled.rng import Rng, fold_in, random_fraction
from tricklab.simulator.compiled.struct import Array, assign, clone, reserve, scratch
from tricklab.simulator.core.contract import constrain, legal_word, move_words
from tricklab.simulator.core.encoding import encode
from tricklab.simulator.core.sampling import Sampler
from tricklab.simulator.core.state import State

from ..core.contract import caution, foolish_moves, hide_jumps, is_out_of_distribution, riskiness, risky_moves
from .choices import FEATURES, Choices, is_offered, list_choices, logit_of
from .forward import Layers, Workspace, forward
from .outlook import Outlook, boldness_in, observe_context, show_goal, shunned_moves

NOT_LEARNED = -1

# What a blur of 1 does: the chance of forgetting each thing, and in logits the misjudgement.
_FORGETTING, _MISJUDGING = 1.0, 30.0
_SHUNNED, _FAR_BEHIND = 100.0, 1e6  # in logits


class Manner(NamedTuple):
    """How a network departs from its likeliest move."""

    blur: float = 0.0  # from 0 to 1: how much it forgets and misjudges
    temperature: float = 0.0  # at 1 it draws its moves as its policy says
    oddness: float = 0.0  # the most `caution` or its opposite that it takes on for a deal, in logits
    sensible: bool = False  # it avoids the game's `foolish_moves` and `risky_moves`
    timidity: float = 0.0  # the `caution` that it always takes on, in logits


@inlined
def forced_move(state: State) -> int:
    """The only legal move, or -1."""
    if move_words(state) > 1:
        return -1
    moves = legal_word(state, 0)
    return -1 if without_lowest(moves) else lowest(moves)


@inlined
def _rule_out(choices: Choices, moves: int, by: float) -> None:
    """Lower the logits of a set of moves below 64."""
    for place in range(choices.listed if moves else 0):
        choices.logits[place] -= by * (choices.moves[place] < 64 and has(moves, choices.moves[place]))


@inlined
def write_inputs(
    view: State, outlook: Outlook, encoding: int, hides_jumps: bool, observed: int, inputs: Array, mask: Array
) -> int:
    """Write a network's inputs and its mask, and return the order of the suits. The arguments are as in `Layers`."""
    shown = clone(view)
    if hides_jumps:
        hide_jumps(shown)
    show_goal(shown, outlook)
    if len(inputs) > observed:
        observe_context(view, outlook, inputs[observed:])
    return encode(shown, encoding, inputs[:observed], mask)[0]


@outlined
def compute_logits(view: State, layers: Layers, workspace: Workspace, choices: Choices) -> None:
    """List the moves that the network knows, with their logits. There are none in a kind of decision it never met."""
    inputs, mask = workspace.observation, workspace.mask
    order = write_inputs(view, workspace.outlook, layers.encoding, layers.hides_jumps, layers.observed, inputs, mask)
    choices.listed = kept = 0
    for place in layers.untrained_inputs:
        if inputs[place]:
            return
    shared = layers.shared_output
    list_choices(view, order, mask, shared, len(layers.known_outputs), layers.heuristic, choices)
    forward(layers, workspace, view.viewer, FEATURES + choices.outputs[choices.listed - 1] + 1)
    is_bound = not layers.answers_jumps and is_out_of_distribution(view)
    for place in range(choices.listed):
        output = choices.outputs[place]
        choices.logits[kept] = logit_of(output, choices.features[place], workspace.sums)
        is_kept = is_offered(choices, place, layers.known_outputs, is_bound)
        choices.moves[kept], choices.outputs[kept] = choices.moves[place], min(output, shared)
        kept += is_kept
    choices.listed = kept
    boldness = boldness_in(view, workspace.outlook)
    for place in range(kept if boldness != 0 else 0):
        choices.logits[place] += boldness * riskiness(view, choices.moves[place])
    _rule_out(choices, shunned_moves(view, workspace.outlook) if workspace.outlook.is_careful else 0, _SHUNNED)


@inlined
def best_choice(choices: Choices) -> int:
    """Return the move with the highest logit, or NOT_LEARNED if there is none."""
    best = 0
    for place in range(choices.listed):
        best = place if choices.logits[place] > choices.logits[best] else best
    return choices.moves[best] if choices.listed else NOT_LEARNED


@inner
def misremember(view: State, sampler: Sampler, blur: float, rng: Rng) -> None:
    """Forget who has shown out, and take a card that another seat played earlier for the next lower unseen one."""
    constrain(view, sampler)
    unseen, chance = sampler.unseen, blur * _FORGETTING
    for seat in range(view.seats):
        cards = view.played_by[seat] & ~view.trick if seat != view.viewer else 0
        if cards and random_fraction(rng) < chance:
            view.voids[seat] = 0
        while cards:
            lower = unseen & bit(lowest(cards)) - 1
            if lower and random_fraction(rng) < chance:
                mixed_up = bit(lowest(cards)) | bit(highest(lower))
                view.played_by[seat] ^= mixed_up
                view.played ^= mixed_up
                unseen ^= bit(highest(lower))
            cards = without_lowest(cards)


@inlined
def _misjudge(choices: Choices, blur: float, rng: Rng) -> None:
    """Add noise to the logits.

    The noise is bounded, so a move far worse than the best is never made. A jump in an auction gets none:
    there are so many that one of them would always be lucky.
    """
    for place in range(choices.listed if blur > 0 else 0):
        if place == 0 or choices.outputs[place] != choices.outputs[place - 1]:
            choices.logits[place] += blur * (_MISJUDGING * random_fraction(rng))


@inlined
def rollout_choice(view: State, choices: Choices, blur: float) -> int:
    """Return the best move as a seat in a rollout judges it, with some blur.

    A move's noise comes from the seat's cards and the turn, so all that is tried in one world meets the same.
    """
    rng = scratch(Rng)
    rng.key = fold_in(view.hands[view.viewer], view.logged)
    for place in range(choices.listed if blur > 0 else 0):
        rng.counter = choices.moves[place]
        choices.logits[place] += blur * _MISJUDGING * random_fraction(rng)
    return best_choice(choices)


@inlined
def choice_in_manner(view: State, choices: Choices, manner: Manner, rng: Rng) -> int:
    """Return the move that a network makes of some logits, or NOT_LEARNED."""
    _misjudge(choices, manner.blur, rng)
    if manner.oddness > 0 or manner.timidity != 0:
        mood = scratch(Rng)  # from the cards that it sees, so that it lasts through an auction
        for place in range(view.seats):
            mood.key = fold_in(mood.key, view.hands[place])
        timidity = manner.timidity + manner.oddness * (random_fraction(mood) - random_fraction(mood))
        for place in range(choices.listed):
            choices.logits[place] += timidity * caution(view, choices.moves[place])
    for place in range(choices.listed if manner.temperature > 0 else 0):  # the Gumbel-max trick
        choices.logits[place] -= manner.temperature * math.log(1e-300 - math.log(1 - random_fraction(rng)))
    if manner.sensible:
        _rule_out(choices, foolish_moves(view), _FAR_BEHIND)
        _rule_out(choices, risky_moves(view, True), 2 * _FAR_BEHIND)
    return best_choice(choices)


@kernel
def choose_moves(
    views: Array,
    keys: Array,
    outlooks: Array,
    layers: Layers,
    manner: Manner,
    sampler: Sampler,
    workspace: Workspace,
    moves: Array,
) -> None:
    """Fill in the network's move for each view. Without `outlooks`, the workspace's own serves for all."""
    choices = reserve(Choices)
    for row in range(len(views)):
        view, rng = clone(views[row]), scratch(Rng)
        rng.key, moves[row] = keys[row], forced_move(view)
        if moves[row] >= 0:
            continue
        if len(outlooks):
            assign(workspace.outlook, outlooks[row])
        if manner.blur > 0:
            misremember(view, sampler, manner.blur, rng)
        compute_logits(view, layers, workspace, choices)
        moves[row] = choice_in_manner(views[row], choices, manner, rng)
