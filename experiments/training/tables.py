"""The trainer's tables, in compiled code: seat the players, deal, and play on until Python is needed.

A table plays whole deals, one after the other, so that its state and the network's first layer stay in the processor's
cache. It stops only for an agent, a model or a reward function that Python must call.
"""

from typing import Any

import numpy as np

from tricklab.agents.core.contract import heuristic_move, margin
from tricklab.agents.core.goal import LUCK, match_value
from tricklab.agents.core.memory import NEW_MATCH
from tricklab.agents.core.weights import Weights
from tricklab.agents.heuristic.agents import NOT_INLINE, make_inline_move
from tricklab.agents.neural.choices import MAX_CHOICES
from tricklab.agents.neural.outlook import EVERYONE, SUMS, Outlook
from tricklab.envs.episodes import only_move
from tricklab.envs.rewards import CALLED, Payout, write_payout
from tricklab.simulator.compiled.bits import bit, has
from tricklab.simulator.compiled.jit import inlined, inner, kernel, outlined
from tricklab.simulator.compiled.rng import Rng, fold_in, pick_several, random_below, random_fraction
from tricklab.simulator.compiled.struct import Array, Struct, assign, clone, field, reserve
from tricklab.simulator.core.contract import apply, hide, typical_score
from tricklab.simulator.core.generic import continue_match, deal_from_template, take_view
from tricklab.simulator.core.state import MAX_PLAYERS, NOBODY, State

from .acting import Compiled, judge
from .buffer import RolloutBuffer
from .decisions import Reading, draw_by_softmax, draw_greedily, note_decision
from .exploration import explore

MAX_OPPONENTS = 64
LEARNER, ABSENT = -1, -2  # in place of an opponent's number; the first also in place of its policy
IMPRESSIONS = 64  # of each opponent, to draw from in a rollout
JUDGED = 12  # one deal in so many is kept, to form those from
_WIDEST_STANDINGS = 2.2  # in standard deviations of a deal's score
_FURTHER_AIMING = 0.25  # the chance that each of the learner's other seats plays for first place too

# What a table is doing. From ASKING on it waits for Python: for an opponent, a user's model, or a reward function.
RESTING, PLAYING, ASKING, DECIDING, SCORING = range(5)


class Setup(Struct):
    """What some tables share during a rollout."""

    quota: int = field(np.int64)  # of deals
    deals: int = field(np.int64)  # that have been begun
    decisions: int = field(np.int64)  # that have been noted
    rng: Rng = field(Rng)
    dice: Rng = field(Rng)  # for the opponents, whose keys must tell nothing of the cards

    by_matches: bool = field(np.bool_)
    reward: int = field(np.int8)
    tells_opponents: bool = field(np.bool_)  # some of them are to hear of each finished deal
    has_values: bool = field(np.bool_)
    epsilon: float = field(np.float64)  # of epsilon-greedy play; below 0 moves are drawn from the softmax
    exploration: float = field(np.float64)
    taught_contracts: float = field(np.float64)
    heuristic: Weights = field(Weights)
    shows_standings: bool = field(np.bool_)  # to all the learner's seats
    match_share: float = field(np.float64)
    first_late: int = field(np.int64)  # the templates from this one on are those of a match's last deal
    adapt_share: float = field(np.float64)
    impressions: Array = field(np.float32, MAX_OPPONENTS + 1, IMPRESSIONS, SUMS)  # the last are of the learner

    total_share: float = field(np.float64)
    shares: Array = field(np.float64, MAX_OPPONENTS)  # by opponent
    policies: Array = field(np.int8, MAX_OPPONENTS)  # an inline one, NOT_INLINE, or LEARNER while there is nobody
    sees_forced: Array = field(np.int8, MAX_OPPONENTS)  # it is asked even if only one move is legal


class Table(Struct):
    """The bookkeeping of one table. Its deal is kept beside it."""

    status: int = field(np.int8)
    has_played: bool = field(np.bool_)
    is_taught: bool = field(np.bool_)  # the heuristic chooses the learner's contracts in this deal
    asked: int = field(np.int8)  # the opponent that it waits for
    opponents: Array = field(np.int8, MAX_PLAYERS)  # by player, for the episode
    deal: int = field(np.int64)  # counted within the rollout
    playing: int = field(np.int64)  # as an agent's memory counts deals and matches
    row: int = field(np.int64)  # of the decision that it waits for
    outlook: Outlook = field(Outlook)  # the learner's


class Result(Struct):
    """How a deal ended. The arrays go by player."""

    payout: Payout = field(Payout)
    margins: Array = field(np.float32, MAX_PLAYERS)
    totals: Array = field(np.int32, MAX_PLAYERS)  # before it
    occupants: Array = field(np.int8, MAX_PLAYERS)  # LEARNER, ABSENT or an opponent's number
    explorers: int = field(np.int64)  # the set of the players who made a rare move on purpose
    bystanders: int = field(np.int64)  # and of the learner's who played for points while it played for first place
    typical: float = field(np.float32)
    deals_left: int = field(np.int16)


class _Logits(Struct):
    values: Array = field(np.float32, MAX_CHOICES)


@inner
def _seat_players(state: State, table: Table, setup: Setup) -> None:
    """Draw who plays an episode. The learner meets its opponents in every mixture, and always keeps a seat.

    A mixed table has from one opponent to all but one, so half its seats are theirs. Tables without any, or with all
    but one, make up the difference to their share.
    """
    places, rng, share = state.players if setup.by_matches else state.seats, setup.rng, setup.total_share
    if share <= 0.5:
        taken = (1 + random_below(rng, places - 1)) * (random_fraction(rng) < 2 * share)
    else:
        is_full = random_fraction(rng) * (0.5 - 1 / places) < share - 0.5
        taken = places - 1 if is_full else 1 + random_below(rng, places - 1)
    seats = pick_several(rng, bit(places) - 1, taken)
    for seat in range(state.players):
        opponent, left = LEARNER if seat < places else ABSENT, random_fraction(rng) * share
        for number in range(MAX_OPPONENTS * has(seats, seat)):
            opponent = number if left >= 0 and setup.shares[number] > 0 else opponent
            left -= setup.shares[number]
        table.opponents[state.player_at[seat]] = opponent


@inner
def _draw_standings(state: State, rng: Rng) -> None:
    """Give the last deal of a match its totals. They are mostly close, since only then do they matter."""
    spread = _WIDEST_STANDINGS * random_fraction(rng) * LUCK * typical_score(state)
    for player in range(state.players):
        state.totals[player] = round(
            spread * (2 * (random_fraction(rng) + random_fraction(rng) + random_fraction(rng)) - 3)
        )


@inner
def _draw_goals(state: State, rng: Rng, outlook: Outlook, result: Result) -> None:
    """Let at least one of the learner's seats play for first place.

    Its other seats learn nothing from this deal, or they would come to expect a desperate bid in any deal.
    """
    own = 0
    for player in range(state.players):
        own |= (result.occupants[player] == LEARNER) << player
    outlook.for_match = pick_several(rng, own, 1)
    for player in range(state.players):
        outlook.for_match |= own & (random_fraction(rng) < _FURTHER_AIMING) << player
    result.bystanders = own & ~outlook.for_match


@inner
def _draw_impressions(state: State, occupants: Array, setup: Setup, outlook: Outlook) -> None:
    """Draw what the learner's seats know of the others.

    Among its own copies it gets no impressions, so that a player of whom it knows nothing is likely to be strong.
    """
    outlook.holders, has_opponents = 0, False
    for player in range(state.players):
        has_opponents |= occupants[player] >= 0
    if setup.adapt_share > 0 and has_opponents and random_fraction(setup.rng) < setup.adapt_share:
        outlook.holders = EVERYONE
        for player in range(state.players):
            whose = occupants[player] if occupants[player] >= 0 else MAX_OPPONENTS
            drawn = setup.impressions[whose, random_below(setup.rng, IMPRESSIONS)]
            for place in range(SUMS):
                outlook.impressions[player, place] = drawn[place]


@outlined
def _begin(state: State, table: Table, templates: Array, setup: Setup, result: Result) -> None:
    """Deal the next deal. A table's first match begins at any deal, so that the tables are not in step."""
    previous, rng, number = clone(state), setup.rng, 0
    is_late = setup.match_share > 0 and random_fraction(rng) < setup.match_share
    goes_on = setup.by_matches and table.has_played and state.number + 1 < state.length
    if goes_on:
        number = state.number + 1
    elif is_late:
        number = setup.first_late + random_below(rng, len(templates) - setup.first_late)
    elif not setup.by_matches or not table.has_played:
        number = random_below(rng, setup.first_late)
    deal_from_template(state, templates[number], rng.key, -1, rng.counter)
    if goes_on:
        continue_match(state, previous)
    else:
        _seat_players(state, table, setup)
    table.status, table.has_played, table.deal = PLAYING, True, setup.deals
    table.playing += 1 if goes_on else NEW_MATCH
    table.is_taught = random_fraction(rng) < setup.taught_contracts
    setup.deals += 1
    if is_late:
        _draw_standings(state, rng)
    result.explorers, result.typical, result.deals_left = 0, typical_score(state), state.length - state.number - 1
    for player in range(MAX_PLAYERS):
        opponent = table.opponents[player] if player < state.players else ABSENT
        result.occupants[player] = LEARNER if opponent >= 0 and setup.policies[opponent] == LEARNER else opponent
        result.totals[player] = state.totals[player]
        result.margins[player] = result.payout.rewards[player] = result.payout.scores[player] = 0
    table.outlook.for_match, result.bystanders = EVERYONE * setup.shows_standings, 0
    if is_late:
        _draw_goals(state, rng, table.outlook, result)
    _draw_impressions(state, result.occupants, setup, table.outlook)


@outlined
def _settle(state: State, table: Table, setup: Setup, result: Result) -> None:
    write_payout(state, setup.reward, setup.by_matches, result.payout)
    for seat in range(state.seats):
        player = state.player_at[seat]
        result.margins[player] = margin(state, seat)
        if setup.match_share > 0 and has(table.outlook.for_match, player):
            result.payout.rewards[player] = match_value(state, seat)
    table.status = SCORING if setup.reward == CALLED or setup.tells_opponents else RESTING


@inlined
def _decide(
    state: State, table: Table, setup: Setup, promise: Array, buffer: RolloutBuffer, logits: Array, result: Result
) -> None:
    """Draw the learner's move by its logits, and make it."""
    decision = buffer.decisions[table.row]
    if setup.epsilon >= 0:
        draw_greedily(decision, logits, setup.epsilon, setup.rng)
    else:
        draw_by_softmax(decision, logits, setup.rng)
        if setup.exploration > 0 and decision.is_contract and random_fraction(setup.rng) < setup.exploration:
            explore(decision, buffer.choices, logits, promise, setup.rng)
            result.explorers |= bit(decision.player) * decision.is_explored
    table.status = PLAYING
    apply(state, buffer.choices[decision.first + decision.sampled].move)


@outlined
def _move_for_others(state: State, table: Table, setup: Setup, contract_phases: int, opponent: int) -> bool:
    """Make the next move or ask for it, unless it is the learner's choice. Tell whether it was not."""
    forced = only_move(state)
    if forced >= 0 and (opponent == LEARNER or not setup.sees_forced[opponent]):
        apply(state, forced)
    elif opponent == LEARNER:
        if not table.is_taught or not has(contract_phases, state.phase):
            return False
        view = clone(state)
        hide(view, state.to_move)
        apply(state, heuristic_move(view, setup.heuristic))
    elif setup.policies[opponent] == NOT_INLINE:
        table.status, table.asked = ASKING, opponent
    else:
        make_inline_move(state, setup.policies[opponent], _new_key(setup.dice), setup.heuristic)
    return True


@inlined
def _new_key(rng: Rng) -> int:
    rng.counter += 1
    return fold_in(rng.key, rng.counter)


@inlined
def _is_full(buffer: RolloutBuffer, decisions: int) -> bool:
    used = buffer.decisions[decisions - 1].first + buffer.decisions[decisions - 1].listed if decisions else 0
    return decisions == len(buffer.decisions) or used + MAX_CHOICES > len(buffer.choices)


@kernel
def play_tables(
    states: Array,
    tables: Array,
    templates: Array,
    setup: Setup,
    reading: Reading,
    compiled: Compiled,
    promise: Array,
    solver: Any,
    buffer: RolloutBuffer,
    results: Array,
    kept: Array,
) -> bool:
    """Play at every table until it waits for Python, or the quota is dealt. Return False if the buffer is full.

    `kept` gets one finished deal in JUDGED, if it has room.
    """
    logits, workspace = reserve(_Logits).values, compiled.workspace
    for number in range(len(tables)):
        state, table = states[number], tables[number]
        while table.status == PLAYING or (table.status == RESTING and setup.deals < setup.quota):
            if table.status == RESTING:
                _begin(state, table, templates, setup, results[setup.deals])
            result = results[table.deal]
            if state.to_move == NOBODY:
                _settle(state, table, setup, result)
                if table.deal % JUDGED == 0 and table.deal // JUDGED < len(kept):
                    assign(kept[table.deal // JUDGED], state)
                continue
            player = state.player_at[state.to_move]
            if _move_for_others(state, table, setup, reading.contract_phases, result.occupants[player]):
                continue
            if _is_full(buffer, setup.decisions):
                return False
            table.row, table.status = setup.decisions, DECIDING
            setup.decisions += 1
            note_decision(
                state, table.outlook, reading, solver, workspace.observation, workspace.mask, buffer, table.row
            )
            buffer.decisions[table.row].deal, buffer.decisions[table.row].player = table.deal, player
            if reading.has_features:
                judge(compiled, buffer, table.row, state.to_move, setup.has_values, logits)
                _decide(state, table, setup, promise, buffer, logits, result)
    return True


@kernel
def decide_tables(
    states: Array,
    tables: Array,
    waiting: Array,
    setup: Setup,
    promise: Array,
    buffer: RolloutBuffer,
    logits: Array,
    results: Array,
) -> None:
    """Make the moves that a user's model was asked for. `logits` has those of each table's choices in turn."""
    first = 0
    for number in waiting:
        table = tables[number]
        _decide(states[number], table, setup, promise, buffer, logits[first:], results[table.deal])
        first += buffer.decisions[table.row].listed


@kernel
def gather_asking(
    states: Array, tables: Array, opponent: int, setup: Setup, rows: Array, views: Array, keys: Array
) -> int:
    """List the tables that wait for an opponent, with its views and random keys. Return how many there are."""
    found = 0
    for number in range(len(tables)):
        if tables[number].status == ASKING and tables[number].asked == opponent:
            take_view(views[found], states[number], states[number].to_move)
            rows[found], keys[found], tables[number].status = number, _new_key(setup.dice), PLAYING
            found += 1
    return found
