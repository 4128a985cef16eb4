"""The solver's questions in words."""

import threading

from tricklab.simulator import Deal, InvalidInput, Skat
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.games.skat.cards import TOTAL_POINTS, is_null
from tricklab.simulator.games.skat.position import SkatDeal
from tricklab.simulator.games.skat.state import ACCEPTED, GIVEN_UP, PLAYING
from tricklab.simulator.games.skat.values import ALL_TRICKS, POINTS_TO_WIN
from tricklab.simulator.model.internals import state_of, states_of
from tricklab.simulator.model.moves import play_all
from tricklab.simulator.support.errors import quoted, whole_number

from .ordering import fitted_merits
from .questions import exact_points, final_bound
from .results import declarer_wins
from .transposition import LAST_GENERATION, SearchContext, new_search

_WINS, _POINTS, _REACHES, _SCHWARZ = range(4)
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
def _answer(search: SearchContext, states: Array, question: int, points: int) -> int:
    if question == _WINS:
        return declarer_wins(search, states[0])
    if question == _POINTS:
        return exact_points(search, states[0], 0, TOTAL_POINTS, points)
    goal = 3 * ALL_TRICKS if question == _SCHWARZ else points
    return final_bound(search, states[0], goal, question == _SCHWARZ, False) >= goal


def _checked(deal: Deal) -> SkatDeal:
    if not isinstance(deal, SkatDeal):
        raise InvalidInput(f"the solver takes a Skat deal with all its cards, not {quoted(deal)}")
    if state_of(deal).phase < PLAYING:
        raise InvalidInput(f"the solver begins at the first lead, and this deal is at the {deal.phase} decision")
    if deal.declarer is None or state_of(deal).offer in (ACCEPTED, GIVEN_UP):
        raise InvalidInput("the solver needs a game that a declarer plays: this one is a Ramsch, passed or given up")
    return deal


def _ask(deal: Deal, question: int, points: int = 0) -> int:
    if is_null(state_of(_checked(deal)).kind) and question != _WINS:
        raise InvalidInput("a null has no points and no schwarz: ask whether the declarer wins")
    return _answer(own_search(), states_of(deal), question, points)


def wins(deal: Deal) -> bool:
    """Tell whether the declarer can force a win of the game as it stands. Announcements, a Spitze and the bid count.

    Args:
        deal: A Skat deal with a declarer, from the first lead on.

    Raises:
        InvalidInput: It is no such deal.

    Example:
        >>> from tricklab.simulator import Skat
        >>> hands = ["CJ SJ CA CT CK C9 SA ST H7 D7", "HJ CQ C8 SK SQ S9 HA HT D8 D9", "DJ C7 S8 S7 HK HQ H9 DA DT DK"]
        >>> deal = Skat().deal(hands=hands)
        >>> for move in ["pass", "pass", "18", "clubs hand"]:
        ...     deal.play(move)
        >>> wins(deal)
        True
    """
    return bool(_ask(deal, _WINS))


def reaches(deal: Deal, points: int) -> bool:
    """Tell whether the declarer can force that many card points, the skat included. A null raises InvalidInput."""
    return bool(_ask(deal, _REACHES, whole_number("points", points, 0, TOTAL_POINTS)))


def makes_schwarz(deal: Deal) -> bool:
    """Tell whether the declarer can force every trick. A null raises InvalidInput."""
    return bool(_ask(deal, _SCHWARZ))


def points(deal: Deal) -> int:
    """Return the declarer's final card points, skat included, if all play for points. A null raises InvalidInput."""
    return _ask(deal, _POINTS, POINTS_TO_WIN)


def _value(deal: Deal, guess: int) -> int:
    return wins(deal) if is_null(state_of(deal).kind) else _ask(deal, _POINTS, guess)


def _after(deal: Deal, card: str) -> Deal:
    after = deal.copy()
    after.play(card)
    return after


def card_values(deal: Deal) -> dict[str, int]:
    """Return the declarer's `points` after each legal card, or in a null whether they win, the mover's best first."""
    guess = _value(_checked(deal), POINTS_TO_WIN)
    values = {card: _value(_after(deal, card), guess) for card in deal.legal_moves()}
    return dict(sorted(values.items(), key=lambda item: abs(item[1] - guess)))


def best_line(deal: Deal) -> list[str]:
    """Return cards to the end of the deal, each of which keeps the value that `card_values` goes by."""
    value, line = _value(_checked(deal), POINTS_TO_WIN), []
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
