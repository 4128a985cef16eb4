"""What a game implements in compiled code. All shared kernels are written against these functions alone.

A move is a number in the game's one table, in which the cards come first. A set of moves is cut into *words* of 64
bits. A function that is declared with a default is optional.
"""

from ..compiled.jit import per_game, per_game_or_default
from ..compiled.rng import Rng
from ..compiled.struct import Array
from .sampling import Sampler
from .state import State, take_back_cards


@per_game
def deal_cards(state: State, rng: Rng) -> None:
    """Shuffle and deal, into a template."""
    raise NotImplementedError


@per_game_or_default
def carry_over(state: State, previous: State) -> None:
    """Pass on to a new deal whatever, besides the totals, the previous deal of its match leaves to it."""


@per_game_or_default
def move_words(state: State) -> int:
    """Return how many words of the move table can hold a legal move now."""
    return 1


@per_game
def legal_word(state: State, word: int) -> int:
    """Return the legal moves among the 64 that begin at `64 * word`, as bits. It works on the mover's view too."""
    raise NotImplementedError


@per_game
def apply(state: State, move: int) -> None:
    """Make a legal move."""
    raise NotImplementedError


@per_game
def score(state: State, seat: int) -> int:
    """Return what a seat earns from a finished deal. Players who sit out are numbered after the seats."""
    raise NotImplementedError


@per_game
def outcome(state: State, seat: int) -> int:
    """Return 1 if a seat has won a finished deal, -1 if it has lost, and 0 if neither."""
    raise NotImplementedError


@per_game_or_default
def typical_score(state: State) -> float:
    """Return the size of a usual score in such a deal. Rewards, thresholds and gaps in the standings have this unit."""
    return 1.0


@per_game
def hide(state: State, seat: int) -> None:
    """Turn a state into the view of `seat`, by blanking all that it has not seen."""
    raise NotImplementedError


@per_game
def constrain(view: State, sampler: Sampler) -> None:
    """Write what a view knows of the unseen cards into the sampler's `unseen`, `capacity` and `allowed`."""
    raise NotImplementedError


@per_game_or_default
def invent_past(world: State, rng: Rng) -> None:
    """Complete a determinization whose hands are filled: make up the secret moves that could have led to them."""


@per_game_or_default
def rewind(world: State) -> None:
    """Take back the moves since the hands last changed other than by a card being played. They stay in the log."""
    take_back_cards(world)


@per_game_or_default
def restart(world: State) -> None:
    """Take back every move of a whole deal. A game needs this only if its `rewind` leaves some in place."""
    rewind(world)


@per_game_or_default
def unlogged_moves(state: State, moves: Array, movers: Array) -> int:
    """Write out the moves that came before the first entry of the log, and return their number."""
    return 0


@per_game
def observe(view: State, observation: Array) -> None:
    """Write the full encoding of a view into a row of zeros."""
    raise NotImplementedError


@per_game
def observe_compactly(view: State, order: int, observation: Array) -> None:
    """Write the compact encoding of a view over a row of bytes, with the suits in the given order."""
    raise NotImplementedError


@per_game_or_default
def observe_extras(view: State, order: int, observation: Array) -> None:
    """Write what the extended encoding has besides the compact one, behind that in its row."""


@per_game_or_default
def canonical_suits(view: State) -> int:
    """Return the order of the suits in a view's compact encoding, as `compact.pack_order` packs it.

    A game that reorders them also implements the next three.
    """
    return 0


@per_game_or_default
def action_of(state: State, order: int, move: int) -> int:
    """Return the number that a move, or any card not yet played, has in the compact encoding. Read no hidden card."""
    return move


@per_game_or_default
def actions_of(state: State, order: int, moves: int) -> int:
    """Return `action_of` for a whole set of moves from the first word."""
    return moves


@per_game_or_default
def move_of(state: State, order: int, action: int) -> int:
    """Return the move that a compact action stands for, or -1 if it stands for no card now."""
    return action


@per_game_or_default
def situation(state: State, seat: int) -> int:
    """Return a seat's key in `Statistics.situations`, once the cards are being played."""
    return 0
