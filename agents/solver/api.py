"""The solver's questions in words."""

import threading
from typing import Any, overload

import numpy as np

from tricklab.simulator import Deal, DealBatch, InvalidInput, Skat
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.state import NOBODY
from tricklab.simulator.games.skat.cards import DECK, NULL, REVOLUTION, TOTAL_POINTS
from tricklab.simulator.games.skat.position import SkatDeal
from tricklab.simulator.games.skat.state import ACCEPTED, GIVEN_UP, PHASE_NAMES, PLAYING
from tricklab.simulator.games.skat.values import ALL_TRICKS, POINTS_TO_WIN
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.model.moves import play_all
from tricklab.simulator.support.errors import quoted, whole_number

from .ordering import fitted_merits
from .questions import exact_points, final_bound
from .results import declarer_wins
from .transposition import LAST_GENERATION, SearchContext, new_search

_WINS, _POINTS, _REACHES, _SCHWARZ = range(4)
_ROWS_AT_ONCE = 16  # so that Ctrl-C is soon heard
_of_thread = threading.local()


def own_search() -> SearchContext:
    """Return this thread's search context. What its transposition table holds stays true from one deal to the next."""
    if not hasattr(_of_thread, "search"):
        _of_thread.search = new_search(fitted_merits())
    return _of_thread.search


def forget() -> None:
    """Empty this thread's table, and its count of nodes."""
    search = own_search()
    if search.generation == LAST_GENERATION:
        search.entries[:], search.generation = 0, 0
    search.generation, search.nodes = search.generation + 1, 0


@kernel
def _answer(search: SearchContext, states: Array, question: int, points: int, answers: Array) -> None:
    """`points` is the goal, or else a guess at the answer."""
    for row in range(len(states)):
        if question == _WINS:
            answers[row] = declarer_wins(search, states[row])
        elif question == _POINTS:
            answers[row] = exact_points(search, states[row], 0, TOTAL_POINTS, points)
        else:
            goal = 3 * ALL_TRICKS if question == _SCHWARZ else points
            answers[row] = final_bound(search, states[row], goal, question == _SCHWARZ, False) >= goal


def _checked(deals: Deal | DealBatch) -> Array:
    """Return the states of a deal or a batch, if the solver can take them all."""
    if not isinstance(deals, Deal | DealBatch) or not isinstance(deals.game, Skat):
        raise InvalidInput(f"the solver takes a Skat deal with all its cards, or a batch of them, not {quoted(deals)}")
    states = states_of(deals)
    if (is_early := states["phase"] < PLAYING).any():
        which, phase = _name_of(deals, is_early), PHASE_NAMES[states["phase"][is_early.argmax()]]
        raise InvalidInput(f"the solver begins at the first lead, and {which} is at the {phase} decision")
    if (is_unplayed := (states["declarer"] == NOBODY) | _is_among(states["offer"], ACCEPTED, GIVEN_UP)).any():
        which = _name_of(deals, is_unplayed)
        raise InvalidInput(f"the solver needs a game that a declarer plays: {which} is a Ramsch, passed or given up")
    return states


def _is_among(values: Array, first: int, second: int) -> Array:
    return (values == first) | (values == second)


def _name_of(deals: Deal | DealBatch, is_at_fault: Array) -> str:
    return "this deal" if isinstance(deals, Deal) else f"the deal in row {is_at_fault.argmax()}"


def _answers(states: Array, question: int, points: int) -> Array:
    answers = np.empty(len(states), np.int64)
    for first in range(0, len(states), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        _answer(own_search(), states[rows], question, points, answers[rows])
    return answers


def _ask(deals: Deal | DealBatch, question: int, points: int = 0) -> Any:
    if question != _WINS and _is_among(_checked(deals)["kind"], NULL, REVOLUTION).any():
        raise InvalidInput("a null has no points and no schwarz: ask whether the declarer wins")
    answers = _answers(_checked(deals), question, points).astype(np.int64 if question == _POINTS else np.bool_)
    return answers if isinstance(deals, DealBatch) else answers.item()


@overload
def wins(deal: Deal) -> bool: ...
@overload
def wins(deal: DealBatch) -> Array: ...
def wins(deal: Deal | DealBatch) -> Any:
    """Tell whether the declarer can force a win if all cards are open and everybody plays perfectly.

    To win, the declarer must also fulfil any announcement and Spitze, and reach the value that was bid.

    Args:
        deal: A Skat deal with a declarer, from the first lead on. For a batch of them the answer is an array.

    Raises:
        InvalidInput: The deal is not of Skat, has not reached the first lead, or has no game that a declarer plays.

    Example:
        >>> from tricklab.simulator import Skat
        >>> hands = ["CJ SJ CA CT CK C9 SA ST H7 D7", "HJ CQ C8 SK SQ S9 HA HT D8 D9", "DJ C7 S8 S7 HK HQ H9 DA DT DK"]
        >>> deal = Skat().deal(hands=hands)
        >>> for move in ["pass", "pass", "18", "clubs hand"]:
        ...     deal.play(move)
        >>> wins(deal)
        True
    """
    return _ask(deal, _WINS)


@overload
def reaches(deal: Deal, points: int) -> bool: ...
@overload
def reaches(deal: DealBatch, points: int) -> Array: ...
def reaches(deal: Deal | DealBatch, points: int) -> Any:
    """Tell whether the declarer can force at least `points` card points, the skat included, with open cards.

    The deal is as for `wins`. A null game raises InvalidInput.
    """
    return _ask(deal, _REACHES, whole_number("points", points, 0, TOTAL_POINTS))


@overload
def makes_schwarz(deal: Deal) -> bool: ...
@overload
def makes_schwarz(deal: DealBatch) -> Array: ...
def makes_schwarz(deal: Deal | DealBatch) -> Any:
    """Tell whether the declarer can force every trick with open cards. A null game raises InvalidInput."""
    return _ask(deal, _SCHWARZ)


@overload
def points(deal: Deal) -> int: ...
@overload
def points(deal: DealBatch) -> Array: ...
def points(deal: Deal | DealBatch) -> Any:
    """Return the declarer's final card points, the skat included, under perfect play with open cards.

    The declarer plays for as many points as possible, and the defenders for as few. The deal is as for `wins`. A null
    game raises InvalidInput.
    """
    return _ask(deal, _POINTS, POINTS_TO_WIN)


def _value(deal: Deal, guess: int) -> int:
    return wins(deal) if _checked(deal)["kind"].item() in (NULL, REVOLUTION) else _ask(deal, _POINTS, guess)


def _after(deal: Deal, card: str) -> Deal:
    after = deal.copy()
    after.play(card)
    return after


@overload
def card_values(deal: Deal) -> dict[str, int]: ...
@overload
def card_values(deal: DealBatch) -> Array: ...
def card_values(deal: Deal | DealBatch) -> Any:
    """Return a dict from each legal card to its value under perfect play, with the best for the seat to move first.

    A card's value is the declarer's final `points` after it is played, or in a null game whether the declarer `wins`.
    For a batch the result is an array of floats by [row, card's code], with NaN for each card that is not legal.
    """
    if isinstance(deal, DealBatch):
        table = np.full((len(_checked(deal)), len(DECK.names)), np.nan)
        for row, one in zip(table, deal, strict=True):
            for card, value in card_values(one).items():
                row[DECK.names.index(card)] = value
        return table
    guess = _value(deal, POINTS_TO_WIN)
    values = {card: _value(_after(deal, card), guess) for card in deal.legal_moves()}
    return dict(sorted(values.items(), key=lambda item: abs(item[1] - guess)))


def best_line(deal: Deal) -> list[str]:
    """Return one sequence of perfect play, as the cards from the present position to the end of the deal.

    Each card is a best one by `card_values`. The function takes one deal, and no batch.
    """
    if isinstance(deal, DealBatch):
        raise InvalidInput("best_line takes one deal, and no batch")
    value, line = _value(deal, POINTS_TO_WIN), []
    while not deal.is_over:
        line.append(next(card for card in deal.legal_moves() if _value(_after(deal, card), value) == value))
        deal = _after(deal, line[-1])
    return line


def warm_up() -> SkatDeal:
    """Compile or load the solver, so that no position is timed with that. Returns the deal that it solved."""
    deal = Skat().deal(seed=0)
    play_all(deal, ["18", "pass", "pass", "null hand"])
    wins(deal)
    return deal
