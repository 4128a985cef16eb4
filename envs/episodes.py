"""The course of an episode, in compiled code: deal, let the agents move, stop where the learner decides."""

from tricklab.agents.core.memory import NEW_MATCH
from tricklab.agents.core.weights import Weights
from tricklab.agents.heuristic.agents import NOT_INLINE, make_inline_move
from tricklab.simulator.compiled.bits import count, has, lowest
from tricklab.simulator.compiled.jit import inlined, inner
from tricklab.simulator.compiled.rng import Rng, fold_in, random_below
from tricklab.simulator.compiled.struct import Array, assign, clone, reserve, scratch
from tricklab.simulator.core.compact import steps_left
from tricklab.simulator.core.contract import apply, legal_word, move_words, situation
from tricklab.simulator.core.generic import continue_match, deal_from_template, rng_key_at
from tricklab.simulator.core.state import MAX_PLAYERS, NOBODY, State

from .rewards import CALLED, Payout, write_payout
from .state import (
    ASKING,
    DEALING,
    DECIDING,
    DRAWN,
    ENDED,
    EVERYONE,
    GIVEN_CARDS,
    PLAYING,
    SCORED,
    SCORING,
    STUCK,
    USUAL,
    Setup,
    Table,
)

GIVEN_TRIES = 100  # only the seat and the agents' dice can change


@inner
def _begin(state: State, table: Table, templates: Array, given: Array, setup: Setup) -> None:
    table.index += 1
    table.playing += NEW_MATCH
    rng = scratch(Rng)
    rng.key = fold_in(fold_in(table.card_key, table.index), -1)  # no deal of a match has this number
    if table.start == GIVEN_CARDS:
        assign(state, given[0])
    elif table.start == USUAL:
        template = templates[setup.first_deal if setup.by_matches else random_below(rng, len(templates))]
        deal_from_template(state, template, table.card_key, table.index, template.number)
    else:
        template = given[random_below(rng, len(given))]
        deal_from_template(state, template, table.card_key, table.index, template.number)
    for player in range(MAX_PLAYERS):
        table.earned[player] = table.scores[player] = 0
    table.status, table.learner = PLAYING, EVERYONE
    table.has_decision = table.has_acted = table.was_illegal = False
    if table.wanted_seat == EVERYONE:
        return
    places = state.players if setup.by_matches else state.seats
    seat = random_below(rng, places) if table.wanted_seat == DRAWN else table.wanted_seat
    table.learner = state.player_at[seat]
    for other in range(places):
        player = state.player_at[other]
        steps = steps_left(places, table.learner, player) if setup.by_matches else steps_left(places, seat, other)
        table.agent_of[player] = setup.agents[steps]


@inner
def _settle(state: State, table: Table, setup: Setup) -> None:
    """Credit the players with a finished deal."""
    payout, table.has_earned = reserve(Payout), True
    write_payout(state, setup.reward, setup.by_matches, payout)
    for player in range(state.players):
        table.scores[player] += payout.scores[player]
        table.earned[player] += payout.rewards[player]


@inner
def _after_deal(state: State, table: Table, templates: Array, setup: Setup) -> None:
    is_last = not setup.by_matches or state.number + 1 == state.length
    if is_last and not table.has_decision:
        table.status = DEALING
    elif (setup.reward == CALLED or setup.tells_agents) and table.status != SCORED:
        table.status = SCORING
    else:
        _settle(state, table, setup)
        table.status = ENDED if is_last else PLAYING
        if not is_last:
            previous, number = clone(state), state.number + 1
            deal_from_template(state, templates[number], table.card_key, table.index, number)
            continue_match(state, previous)
            table.playing += 1


@inner
def only_move(state: State) -> int:
    """Return the only legal move, or -1."""
    move, legal = -1, 0
    for word in range(move_words(state)):
        moves = legal_word(state, word)
        if moves != 0:
            move, legal = 64 * word + lowest(moves), legal + count(moves)
    return move if legal == 1 else -1


@inlined
def _is_learners_turn(state: State, table: Table, setup: Setup) -> bool:
    if table.learner == EVERYONE:
        return True
    return state.player_at[state.to_move & 7] == table.learner and has(setup.phases, state.phase) == 1


@inlined
def goes_straight_on(state: State, table: Table, setup: Setup) -> bool:
    """Skip `advance` in the commonest case, and tell whether it applies: the learner has acted, and decides again."""
    if table.status != PLAYING or state.to_move == NOBODY or setup.skips_forced or not table.has_decision:
        return False
    table.status = DECIDING if _is_learners_turn(state, table, setup) else PLAYING
    return table.status == DECIDING


@inlined
def _next_move(state: State, table: Table, setup: Setup, weights: Weights) -> None:
    if not _is_learners_turn(state, table, setup):
        table.asked = table.agent_of[state.player_at[state.to_move & 7] & 7]
        policy = setup.policies[table.asked & 7]
        if policy == NOT_INLINE:
            table.status = ASKING
        else:
            make_inline_move(state, policy, rng_key_at(state, table.rng_key, table.index), weights)
    elif setup.situations != -1 and not has(setup.situations, situation(state, state.to_move)):
        table.status = DEALING
    else:
        forced = only_move(state) if setup.skips_forced else -1
        if forced >= 0:
            apply(state, forced)
        else:
            table.status, table.has_decision = DECIDING, True


@inlined
def advance(state: State, table: Table, templates: Array, given: Array, setup: Setup, weights: Weights) -> None:
    """Go on until the learner, or something in Python, is needed."""
    while table.status <= SCORED:
        if table.status != DEALING:
            if state.to_move == NOBODY:
                _after_deal(state, table, templates, setup)
            else:
                _next_move(state, table, setup, weights)
        elif table.tries < (GIVEN_TRIES if table.start == GIVEN_CARDS else setup.most_tries):
            table.tries += 1
            _begin(state, table, templates, given, setup)
        else:
            table.status = STUCK
    if table.status >= DECIDING:
        table.tries, table.start = 0, USUAL
