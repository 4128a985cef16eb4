"""The kernels through which Python calls the environments' compiled loop."""

from tricklab.agents.core.weights import Weights
from tricklab.simulator.compiled.bits import has
from tricklab.simulator.compiled.flags import FlagBits, put_row, spread
from tricklab.simulator.compiled.jit import inlined, kernel, outlined
from tricklab.simulator.compiled.struct import Array, clone, overlay, scratch
from tricklab.simulator.core.compact import steps_left
from tricklab.simulator.core.contract import actions_of, apply, hide
from tricklab.simulator.core.encoding import AS_PRINTED, encode, fill, to_move
from tricklab.simulator.core.generic import is_legal, rng_key_at, take_view
from tricklab.simulator.core.state import State

from .episodes import advance, goes_straight_on
from .state import DEALING, DECIDING, ENDED, EVERYONE, PLAYING, Report, Setup, Table


@inlined
def _is_refused(state: State, table: Table, setup: Setup, action: int, actions: int) -> bool:
    """Tell whether an action must raise an error. Also note for `_act` whether it is legal."""
    table.is_legal = True
    if table.status == ENDED or (0 <= action < 64 and has(table.first_actions, action)):
        return False
    if not 0 <= action < actions:
        return True
    table.is_legal = is_legal(state, to_move(state, table.order, action))
    return setup.is_strict and not table.is_legal


@inlined
def _act(state: State, table: Table, setup: Setup, action: int) -> None:
    table.is_stale = True
    if table.status == ENDED:
        return
    table.has_acted = True
    if table.is_legal:
        apply(state, to_move(state, table.order, action))
        table.status = PLAYING
    else:
        table.earned[table.player], table.has_earned = setup.illegal_reward, True
        table.status, table.was_illegal = ENDED, True


@inlined
def _report(table: Table, rewards: Array, report: Report) -> None:
    """Pay out what has been earned, and write down what Python reads of a table."""
    first = max(table.learner, 0)
    if table.has_earned and table.has_acted:  # what a match paid before the first step is kept for that step
        table.has_earned = False
        for column in range(len(rewards)):
            rewards[column] += table.earned[first + column & 7]
            table.earned[first + column & 7] = 0
    report.has_ended, table.has_rolled_on = table.status == ENDED or table.has_rolled_on, False
    report.was_illegal, report.score = table.was_illegal, table.scores[first & 7]
    report.seat, report.player = table.seat, table.player


@inlined
def _observe(state: State, table: Table, setup: Setup, observation: Array, mask: Array) -> None:
    table.is_stale = False
    if table.status == DECIDING:
        table.seat = state.to_move
        table.player = state.player_at[table.seat & 7]
    elif table.learner == EVERYONE:
        return
    else:
        for seat in range(state.players):
            if state.player_at[seat] == table.learner:
                table.seat = seat
    if table.seat < state.seats:
        view = clone(state)
        hide(view, table.seat)
        table.order, table.first_actions = encode(view, setup.encoding, observation, mask)
    else:
        fill(observation, 0)
    if table.status == ENDED:
        fill(mask, 1)


@outlined
def _advance(state: State, table: Table, templates: Array, given: Array, setup: Setup, weights: Weights) -> None:
    """`advance` as a call, which keeps the loop over the tables small."""
    advance(state, table, templates, given, setup, weights)


@outlined
def _note_ending(
    state: State,
    table: Table,
    setup: Setup,
    observations: Array,
    masks: Array,
    reports: Array,
    row: int,
    rewards: Array,
) -> None:
    """Keep an episode's last observation and report, before the next one takes its place within the same step."""
    if len(observations):
        _observe(state, table, setup, observations[row], masks[row])
    _report(table, rewards, overlay(Report, reports[row]))
    table.has_rolled_on = table.is_stale = True


@kernel
def run(
    states: Array,
    tables: Array,
    templates: Array,
    given: Array,
    setups: Array,
    all_weights: Array,
    actions: Array,
    observations: Array,
    masks: Array,
    rewards: Array,
    reports: Array,
    final_observations: Array,
    final_masks: Array,
    final_reports: Array,
) -> int:
    """Take the actions, if there are any, and move every table on. Return how many tables wait for Python.

    If an action is refused, change nothing and return -1 less its row. An episode that has ended is followed by the
    next here and nowhere else: with its next action, or if `setup.resets_at_once`, without waiting for one.
    """
    setup, weights = setups[0], all_weights[0]  # numba takes microseconds to unpack a lone record
    for row in range(len(actions)):
        if _is_refused(states[row], tables[row], setup, actions[row], masks.shape[1]):
            return -1 - row
    waiting = 0
    for row in range(len(states)):
        state, table, restarts = states[row], tables[row], False
        if len(actions):
            restarts = table.status == ENDED
            _act(state, table, setup, actions[row])
        if not table.is_stale:
            continue
        while not goes_straight_on(state, table, setup):
            if restarts:
                table.status = DEALING
            _advance(state, table, templates, given, setup, weights)
            restarts = table.status == ENDED and setup.resets_at_once
            if not restarts:
                break
            _note_ending(state, table, setup, final_observations, final_masks, final_reports, row, rewards[row])
        if table.status < DECIDING:
            waiting += 1
            continue
        _observe(state, table, setup, observations[row], masks[row])
        _report(table, rewards[row], overlay(Report, reports[row]))
    return waiting


@kernel
def gather_views(states: Array, tables: Array, rows: Array, views: Array, keys: Array) -> None:
    """Write the movers' views and random keys for some rows."""
    for place in range(len(rows)):
        state, table = states[rows[place]], tables[rows[place]]
        take_view(views[place], state, state.to_move)
        keys[place] = rng_key_at(state, table.rng_key, table.index)


@inlined
def put_hidden_cards(state: State, order: int, cards: int, flags: FlagBits) -> None:
    """Set a row of `cards` flags for each place. Seats are counted from the mover, and the skat or stock comes last."""
    for place in range(len(state.hands)):
        step, held = steps_left(state.seats, state.to_move, place), state.hands[place]
        if held:
            held = held if order == AS_PRINTED else actions_of(state, order, held)
            put_row(flags, (0, cards), step if place < state.seats else place, held)


@kernel
def mark_hidden_cards(states: Array, orders: Array, cards: int, rows: Array) -> None:
    """Write those flags for each state, as a row of bytes."""
    for row in range(len(states)):
        flags = scratch(FlagBits)
        put_hidden_cards(states[row], orders[row], cards, flags)
        spread(flags, rows.shape[1], rows[row])
