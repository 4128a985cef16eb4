"""What a game adds in compiled code so that the built-in agents can play it. Only `heuristic_move` is required.

The functions that choose moves are also run on whole deals, in rollouts, where taking a view at every move would only
cost time. They read nothing that the mover's view lacks, and a test holds them to that.
"""

from typing import Any

from tricklab.simulator.compiled.jit import per_game, per_game_or_default
from tricklab.simulator.compiled.rng import Rng
from tricklab.simulator.core.contract import legal_word, move_words
from tricklab.simulator.core.generic import lead_over_table
from tricklab.simulator.core.state import State

from .families import Habits
from .move_list import MoveList, add_moves
from .training_spec import Appraisal
from .weights import Weights


@per_game
def heuristic_move(state: State, weights: Weights) -> int:
    """Return the heuristic's move. It is also the default policy of every rollout."""
    raise NotImplementedError


@per_game
def describe_moves(state: State, move_list: MoveList) -> None:
    """List the moves, with their features, of a decision that the heuristic makes by a linear score. For fitting."""
    raise NotImplementedError


@per_game
def timid_move(view: State) -> int:
    """Return the move of the rule bot `timid@1`. It must share no code with the heuristic, and never change."""
    raise NotImplementedError


@per_game_or_default
def foolish_moves(view: State) -> int:
    """Return the set of the legal moves below 64 that any player would see as a plain blunder. Never all of them."""
    return 0


@per_game_or_default
def risky_moves(view: State, is_strict: bool) -> int:
    """Return the set of the legal cards that risk the mover's bet or game, where another is sure to make it.

    With `is_strict` it also has those that may be right for a finer reason, which no weak level can claim.
    """
    return 0


@per_game_or_default
def tame_word(state: State, word: int) -> int:
    """Return what `random` chooses among: `legal_word`, less the moves whose stakes would swamp a rating."""
    return legal_word(state, word)


@per_game_or_default
def network_features(view: State, weights: Weights, move_list: MoveList) -> int:
    """List moves with the features that a network sees in them, and return the heuristic's move.

    `weights` are the network's own. Whatever this computes for a `weights.version` must stay as it is, since stored
    networks were trained on it: put a change behind a higher version.
    """
    return heuristic_move(view, weights)


@per_game_or_default
def is_out_of_distribution(view: State) -> bool:
    """Tell whether moves that no network makes have led far from all that one has seen. The heuristic then decides."""
    return False


@per_game_or_default
def hide_jumps(view: State) -> None:
    """Change a view so that its auction looks as if it had gone step by step. It is then fit only to be encoded."""


@per_game_or_default
def scoring_flags(view: State) -> int:
    """Return up to 40 flags for those options of the scoring that the encodings lack. They are off by default."""
    return 0


@per_game_or_default
def list_candidates(view: State, default: int, weights: Weights, move_list: MoveList) -> None:
    """List the moves that are worth a search's time, at most MAX_MOVES. `default` is the heuristic's."""
    for word in range(move_words(view)):
        add_moves(move_list, legal_word(view, word), word)


@per_game_or_default
def draws_per_world(view: State) -> int:
    """Return from how many uniform draws a search should pick each determinization, by `world_likelihood`."""
    return 1


@per_game_or_default
def world_likelihood(world: State, seat: int, weights: Weights) -> float:
    """Return how well a determinization explains the other seats' moves that `rewind` leaves in place. Above 0."""
    return 1.0


@per_game_or_default
def move_likelihood(state: State, move: int, weights: Weights) -> float:
    """Return the probability that a sensible player makes a move, of those that `rewind` takes back. Above 0."""
    return 1.0


@per_game_or_default
def can_trade_cards(view: State) -> bool:
    """Tell whether unseen cards may change hands in a determinization, with no effect on its past or likelihood."""
    return False


@per_game_or_default
def final_value(state: State, seat: int) -> float:
    """Return what a finished deal is worth to a seat. Advice gives its mean as a move's value."""
    return lead_over_table(state, seat)


@per_game_or_default
def payoff(state: State, view: State) -> float:
    """Return what a search maximises: the `final_value` for the seat that was to move in `view`, and any tie-break."""
    return final_value(state, view.to_move)


@per_game_or_default
def is_settled(state: State, seat: int) -> bool:
    """Tell whether no further move can change a seat's `payoff`, which may then be read off the unfinished deal."""
    return False


@per_game_or_default
def margin(state: State, seat: int) -> float:
    """Return how well a seat did in a finished deal, in finer steps than its score. It is the shaping reward."""
    return 0.0


@per_game_or_default
def caution(view: State, move: int) -> float:
    """Return what a timid player adds to a move's logit. A wild one subtracts it."""
    return 0.0


@per_game_or_default
def riskiness(view: State, move: int) -> float:
    """Return what a player who wants variance adds to a move's logit. One who guards a lead subtracts it."""
    return -caution(view, move)


@per_game_or_default
def appraise(state: State, order: int, most_tricks: int, solver: Any, appraisal: Appraisal) -> None:
    """Fill in an appraisal of zeros, and solve a deal with at most so many tricks to come. No agent may use it."""


@per_game_or_default
def suit_with(state: State, card: int) -> int:
    """Return the cards that follow a card's lead. This and the next three are what a learned belief reads moves by."""
    return -1


@per_game_or_default
def cards_beating(state: State, card: int) -> int:
    """Return the cards in use that take a trick from this one."""
    return -2 << card


@per_game_or_default
def card_class(state: State, card: int) -> int:
    """Return a number below 16 that cards share if players treat them alike. Trumps have 8 and more."""
    return card & 7


@per_game_or_default
def stance(state: State) -> int:
    """Return a number below 32 for what the mover wants of this trick or call. Read only what every seat knows."""
    return 0


@per_game_or_default
def book_move(view: State, habits: Habits, rng: Rng, weights: Weights) -> int:
    """Return the move of a player with these habits. In a game without `families` it is the heuristic's."""
    return heuristic_move(view, weights)
