"""Ascenseur's scoring as our network reads it, and the scorings that it trains under."""

from dataclasses import replace

import numpy as np

from tricklab.simulator import Ascenseur
from tricklab.simulator.compiled.flags import level_of
from tricklab.simulator.compiled.jit import implements, inner
from tricklab.simulator.core.contract import typical_score
from tricklab.simulator.games.ascenseur.state import AscenseurState

from ...core.contract import scoring_flags

# Only the ratios between the options matter to the play, so each is measured in typical scores.
_BONUS_SHORT = 0.08, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95
_TRICK_SHORT, _TRICK_OVER = (0.025, 0.07), (0.05, 0.15, 0.3, 0.5, 0.8, 1.4)
_ON_MISS = 0.02, 0.07, 0.13, 0.22, 0.35, 0.55, 0.8
_PENALTY = 0.02, 0.06, 0.12, 0.2, 0.3, 0.42, 0.6, 0.8
_USUAL_TRICK = 0.1


@implements(scoring_flags, AscenseurState)
@inner
def _scoring_flags(view: AscenseurState) -> int:
    rules, unit = view.rules, typical_score(view)
    bits = level_of(1 - rules.exact_bonus / unit, _BONUS_SHORT)
    bits = bits << len(_BONUS_SHORT) | level_of(1 - rules.zero_bonus / unit, _BONUS_SHORT)
    bits = bits << len(_TRICK_SHORT) | level_of(_USUAL_TRICK - rules.per_trick / unit, _TRICK_SHORT)
    bits = bits << len(_TRICK_OVER) | level_of(rules.per_trick / unit - _USUAL_TRICK, _TRICK_OVER)
    bits = bits << len(_ON_MISS) | level_of(rules.per_trick_on_miss / unit, _ON_MISS)
    return bits << len(_PENALTY) | level_of(rules.miss_penalty / unit, _PENALTY)


def with_random_scoring(game: Ascenseur, rng: np.random.Generator) -> Ascenseur:
    """Return a rule set with another scoring. Those that people use are the likeliest."""
    bonus = int(rng.choice([0, 3, 5, 10, 20, 50], p=[0.05, 0.05, 0.15, 0.5, 0.2, 0.05]))
    return replace(
        game,
        exact_bonus=bonus,
        zero_bonus=int(rng.choice([bonus, bonus // 2, 0, 2 * bonus or 5], p=[0.55, 0.25, 0.1, 0.1])),
        per_trick=int(rng.choice([0, 1, 2, 3, 5, 10], p=[0.1, 0.35, 0.2, 0.1, 0.1, 0.15])),
        per_trick_on_miss=int(rng.choice([0, 1, 2, 5], p=[0.6, 0.28, 0.08, 0.04])),
        miss_penalty=int(rng.choice([0, 1, 2, 3, 5, 10, 25], p=[0.35, 0.12, 0.1, 0.08, 0.12, 0.2, 0.03])),
    )
