"""What a game adds in compiled code so that the built-in agents can play it.

The functions that choose moves are also run on whole deals, in rollouts, where taking a view at every move
would only cost time. They read nothing that the mover's view lacks, and a test holds them to that.
"""

from tricklab.simulator.compiled.jit import per_game
from tricklab.simulator.core.state import State

from .move_list import MoveList
from .weights import Weights


@per_game
def tame_word(state: State, word: int) -> int:
    """Like `legal_word`, without the moves whose stakes would swamp a rating if they were made at random."""
    raise NotImplementedError


@per_game
def heuristic_move(state: State, weights: Weights) -> int:
    raise NotImplementedError


@per_game
def describe_moves(state: State, move_list: MoveList) -> None:
    """List the moves of a decision that the heuristic makes by weighing features, with those features."""
    raise NotImplementedError


@per_game
def network_features(view: State, weights: Weights, move_list: MoveList) -> int:
    """List features for a network, and give the heuristic's move. Where `describe_moves` applies, they are its features.

    Stored networks depend on these features and on the heuristic's weights, so neither can change.
    """
    raise NotImplementedError


@per_game
def is_out_of_distribution(view: State) -> bool:
    """Whether moves that no network makes have led far from all that one has seen. The heuristic then decides."""
    raise NotImplementedError


@per_game
def list_candidates(view: State, default: int, weights: Weights, move_list: MoveList) -> None:
    """List the moves that are worth a search's time, given the heuristic's `usual` one."""
    raise NotImplementedError


@per_game
def draws_per_world(view: State) -> int:
    """From how many uniform draws a search should pick each world, by `world_likelihood`."""
    raise NotImplementedError


@per_game
def world_likelihood(world: State, seat: int, weights: Weights) -> float:
    """How well a sampled world explains what the seats other than `seat` have done. Above 0."""
    raise NotImplementedError


@per_game
def can_trade_cards(view: State) -> bool:
    """Whether unseen cards may change hands in a sampled world: neither its past nor its world_likelihood hangs on them."""
    raise NotImplementedError


@per_game
def move_likelihood(state: State, move: int, weights: Weights) -> float:
    """How likely a sensible player is to make a move, among those that `rewind` takes back. Above 0."""
    raise NotImplementedError


@per_game
def margin(state: State, seat: int) -> float:
    """By how much a seat did well in a finished deal, in finer steps than its score. A trainer leans on it at first."""
    raise NotImplementedError


@per_game
def payoff(state: State, view: State) -> float:
    """What a finished deal is worth to the seat that was to move in `view`."""
    raise NotImplementedError


@per_game
def final_value(state: State, seat: int) -> float:
    """`payoff` without what only breaks ties: the figure that advice gives as a move's value."""
    raise NotImplementedError


@per_game
def is_settled(state: State, seat: int) -> bool:
    """Whether no further move can change a seat's `payoff`, which may then be read off the unfinished deal."""
    raise NotImplementedError
