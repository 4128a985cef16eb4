"""What a trainer and a trained agent need to know of a game, beyond the compiled contract."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tricklab.simulator import Game
from tricklab.simulator.compiled.struct import Array


class Appraisal(NamedTuple):
    """What a trainer can tell of some decisions from all the cards. It is for critics and labels alone."""

    features: Array  # small integers, for the critic
    regrets: Array  # by a card's action: how far it falls short of the best card under perfect play, in score


@dataclass(frozen=True)
class TrainingSpec:
    """A game's side of training, of a network's levels, and of search with a network."""

    outputs: int
    """How many a network has. The last stands for the lowest legal action from that number on, so it never jumps."""
    decision_flags: Sequence[int]
    """The places in the compact observation that tell kinds of decision apart. A network notes those it has met."""
    jump_flags: Sequence[int]
    """The places in the extended observation that show a jump in an auction."""
    first_weights: Path
    """The heuristic's rows at version 1, as a NumPy file: for networks and runs whose files don't hold their own."""
    caution: Array
    """By output: what a timid opponent in training adds to its logit."""
    score_scale: Callable[[Array], Array]
    """Returns the size of a typical score for each of some states. Rewards and thresholds are in this unit."""
    has_met_scoring: Callable[[Any, Any], bool]
    """Tells whether a network that was trained under one rule set knows how another scores. If not, it searches."""
    templates: Callable[[Any], Array]
    """Returns every kind of lone deal that a rule set has, each as often as a trainer should meet it."""
    other_tables: Callable[[Any], list[Game]]
    """Returns the same rules at tables of other sizes, where those play differently."""
    random_rules: Callable[[np.random.Generator], Game]
    """Draws a rule set, for training a network that is to play them all."""
    worlds: int
    """How many determinizations `hard` searches in, which takes it up to 20 ms a move."""
    is_worth_searching: Callable[[Array], Array]
    """Tells for each of some views whether a search is worth its time."""
    sure_cards: Callable[[Array], int]
    """Takes every layout that fits a view. Returns the set of the cards that succeed in all, against any play."""
    appraise: Callable[[Array, Array, int], Appraisal]
    """Takes whole deals, the orders of their movers' suits, and the most tricks to come that it may solve."""
    critic_features: int
    """How many `features` an appraisal has."""
    encoding: str
    """What a new network of ours reads: the one that learns more in equal time."""
    recipe: Mapping[str, Any]
    """The trainer's settings that differ from its defaults."""
    dmc_recipe: Mapping[str, Any]
    """Those that differ again for Deep Monte Carlo."""
    gaps: Mapping[str, float]
    """The leads over `heuristic` that the weaker levels aim for."""
    network_share: Callable[[Array], float] = lambda view: 0.5
    """Takes an array of one view. Returns the prior share of the worlds in which the network plays the others."""
    opponents_blur: Callable[[Array], float] = lambda view: 0.0
    """Takes an array of one view. Returns how much the network misjudges where it plays the others in a search."""
    solver_share: Callable[[Array], float] = lambda view: 0.0
    """Takes an array of one view. Returns how much of a move's payoff in a search is the solver's."""
    solved_payoffs: Callable[[Array, Array], Array] = lambda worlds, cards: np.zeros((len(cards), len(worlds)))
    """Takes worlds and cards. Returns the mover's lead by [card, world], under perfect play with open cards."""
