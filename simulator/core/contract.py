"""What a game implements in compiled code. Everything generic is written against these functions alone.

Moves are numbers in one table per game. A set of moves is cut into words of 64, and cards come first.
"""

from ..compiled.jit import per_game
from ..compiled.rng import Rng
from ..compiled.struct import Array
from .sampling import Sampler
from .state import State


@per_game
def deal_cards(state: State, rng: Rng) -> None:
    """Shuffle and deal, into a state that has no cards yet."""
    raise NotImplementedError


@per_game
def carry_over(state: State, previous: State) -> None:
    """Pass on to a new deal whatever, besides the totals, the last one of its match leaves to it."""
    raise NotImplementedError


@per_game
def move_words(state: State) -> int:
    """How many words of the move table can hold a legal move now."""
    raise NotImplementedError


@per_game
def legal_word(state: State, word: int) -> int:
    """The legal moves among the 64 that begin at `64 * word`. Works on the mover's view as well."""
    raise NotImplementedError


@per_game
def apply(state: State, move: int) -> None:
    """Make a legal move."""
    raise NotImplementedError


@per_game
def score(state: State, seat: int) -> int:
    """What a seat earns from a finished deal. Those who sit out follow the seats that play."""
    raise NotImplementedError


@per_game
def hide(state: State, seat: int) -> None:
    """Turn a state into the view of `seat`, by blanking all that it has not seen."""
    raise NotImplementedError


@per_game
def constrain(view: State, sampler: Sampler) -> None:
    """Fill in the sampler's `unseen`, `room` and `allowed`."""
    raise NotImplementedError


@per_game
def invent_past(world: State, rng: Rng) -> None:
    """Given a view whose hands have been filled, make up the secret moves that could have led to them."""
    raise NotImplementedError


@per_game
def rewind(world: State) -> None:
    """Take back the moves since the hands last changed other than by a card being played. They stay in the log."""
    raise NotImplementedError


@per_game
def unlogged_moves(state: State, moves: Array, movers: Array) -> int:
    """Write out the moves that came before the first entry of the log, and count them."""
    raise NotImplementedError


@per_game
def observe(view: State, observation: Array) -> None:
    """Write a view into a row of zeros."""
    raise NotImplementedError


@per_game
def canonical_suits(view: State) -> int:
    """The order of the suits in the compact encoding of a view, as `compact.pack_order` gives it."""
    raise NotImplementedError


@per_game
def observe_compactly(view: State, order: int, observation: Array) -> None:
    """Write the compact encoding of a view over a row of bytes."""
    raise NotImplementedError


@per_game
def action_of(state: State, order: int, move: int) -> int:
    """The number that a move, or any card not yet played, has in the compact encoding. Reads no hidden card."""
    raise NotImplementedError


@per_game
def actions_of(state: State, order: int, moves: int) -> int:
    """`action_of` for a set of moves from the first word."""
    raise NotImplementedError


@per_game
def move_of(state: State, order: int, action: int) -> int:
    """The reverse of `action_of`, or -1 if the number stands for no card now."""
    raise NotImplementedError


@per_game
def situation(state: State, seat: int) -> int:
    """A seat's place in `statistics_of(Game).situations`, once the cards are being played."""
    raise NotImplementedError


@per_game
def outcome(state: State, seat: int) -> int:
    """1 if a seat has won a finished deal, -1 if it has lost, and 0 if neither."""
    raise NotImplementedError
