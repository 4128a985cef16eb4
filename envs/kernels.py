"""The doors from Python into the environments' compiled loop."""

from tricklab.agents.weights import Weights
from tricklab.simulator.compact import steps_left
from tricklab.simulator.compiled.bits import lowest, without_lowest
from tricklab.simulator.compiled.jit import inlined, kernel
from tricklab.simulator.compiled.struct import Array, clone, overlay
from tricklab.simulator.contract import apply, hide
from tricklab.simulator.encoding import encode, fill, to_action, to_move
from tricklab.simulator.generic import dice_key_at, is_legal, take_view
from tricklab.simulator.state import State

from .episodes import advance
from .state import DEALING, DECIDING, ENDED, EVERYONE, PLAYING, Report, Setup, Table

_ILLEGAL = -1


@inlined
def _is_refused(state: State, table: Table, setup: Setup, action: int, actions: int) -> bool:
    """Also notes the move for `_act`."""
    if table.status == ENDED:
        return False
    if not 0 <= action < actions:
        return True
    move = to_move(state, table.order, action)
    table.move = move if is_legal(state, move) else _ILLEGAL
    return table.move == _ILLEGAL and setup.is_strict


@inlined
def _act(state: State, table: Table, setup: Setup) -> None:
    table.is_stale = True
    if table.status == ENDED:
        table.status = DEALING
        return
    table.has_acted = True
    if table.move != _ILLEGAL:
        apply(state, table.move)
        table.status = PLAYING
    else:
        table.earned[table.player] = setup.illegal_reward
        table.status, table.was_illegal = ENDED, True


@inlined
def _report(table: Table, rewards: Array, report: Report) -> None:
    first = max(table.learner, 0)
    for column in range(len(rewards) * table.has_acted):  # what a match paid before the first step is kept for it
        rewards[column] += table.earned[first + column & 7]
        table.earned[first + column & 7] = 0
    report.has_ended, table.has_rolled_on = table.status == ENDED or table.has_rolled_on, False
    report.was_illegal, report.score = table.was_illegal, table.scores[first & 7]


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
        table.order = encode(view, setup.is_compact, observation, mask)
    else:
        fill(observation, 0)
    if table.status == ENDED:
        fill(mask, 1)


@kernel
def run(
    states: Array,
    tables: Array,
    blanks: Array,
    given: Array,
    setup: Setup,
    weights: Weights,
    actions: Array,
    observations: Array,
    masks: Array,
    rewards: Array,
    reports: Array,
    restarts: bool,
) -> int:
    """Take the actions, if there are any, move every table on, and count those that wait for Python.

    With `restarts`, those that have ended begin again. If an action is refused, do nothing and give -1 less its row.
    """
    for row in range(len(actions)):
        if _is_refused(states[row], tables[row], setup, actions[row], masks.shape[1]):
            return -1 - row
    waiting = 0
    for row in range(len(states)):
        state, table = states[row], tables[row]
        if len(actions) or (restarts and table.status == ENDED):
            _act(state, table, setup)
        while table.is_stale:
            advance(state, table, blanks, given, setup, weights)
            if table.status < DECIDING:
                waiting += 1
                break
            _report(table, rewards[row], overlay(Report, reports[row]))
            if table.status == ENDED and setup.never_rests:
                table.status, table.has_rolled_on = DEALING, True
            else:
                _observe(state, table, setup, observations[row], masks[row])
                overlay(Report, reports[row]).seat = table.seat
    return waiting


@kernel
def gather_views(states: Array, tables: Array, rows: Array, views: Array, keys: Array) -> None:
    """The movers' views and dice in some rows."""
    for place in range(len(rows)):
        state, table = states[rows[place]], tables[rows[place]]
        take_view(views[place], state, state.to_move)
        keys[place] = dice_key_at(state, table.dice_key, table.index)


@kernel
def mark_hidden_cards(states: Array, tables: Array, cards: Array) -> None:
    """Set [row, place, card] in zeros. Seats are counted from the mover, and the last place is the skat or stock."""
    for row in range(len(states)):
        state = states[row]
        for place in range(len(state.hands)):
            step, held = steps_left(state.seats, state.to_move, place), state.hands[place]
            while held:
                cards[
                    row, step if place < state.seats else place, to_action(state, tables[row].order, lowest(held))
                ] = 1
                held = without_lowest(held)
