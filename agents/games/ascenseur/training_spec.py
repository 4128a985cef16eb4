"""What the trainer and the trained bots need to know of Ascenseur."""

import numpy as np

from tricklab.simulator import Ascenseur, Game

from ...core.search_spec import SearchSpec
from ...core.training_spec import TrainingSpec
from .appraisal import CRITIC_FEATURES
from .endings import sure_cards
from .scoring import with_random_scoring

_SIZES = range(2, 8)
_OF_THE_TABLE = ("players", "max_cards", "no_trump_rounds")


def _other_tables(game: Ascenseur) -> list[Game]:
    """Return the same rules for other numbers of players, less the options that belong to one table's schedule.

    A deck of fewer suits or ranks is chosen to study one small game, and so has no other tables.
    """
    own = (*_OF_THE_TABLE, *["order"] * (not isinstance(game.order, str)))
    rules = {name: value for name, value in game.options.items() if name not in own}
    sizes = () if rules.keys() & {"suits", "ranks"} else _SIZES
    return [Ascenseur(**rules, players=players) for players in sizes if players != game.players]


def _random_rules(rng: np.random.Generator) -> Ascenseur:
    return Ascenseur(
        players=int(rng.choice(_SIZES)),
        deck=32 if rng.random() < 0.25 else 52,
        hook="never" if rng.random() < 0.3 else "always",
        per_trick=int(rng.choice([1, 2])),
        miss_penalty=int(rng.choice([0, 1, 10])),
        no_trump_rounds=rng.choice([1, 2, 3, 4], 1).tolist() if rng.random() < 0.3 else (),
        no_trump_at_max=rng.random() < 0.5,
        indian=rng.random() < 0.6,
        must_trump=rng.random() < 0.4,
    )


def _unseen_scoring(game: Ascenseur) -> tuple[int | None, ...]:
    """Return a game's scoring, or nothing if it is one that the compact observation shows."""
    scoring = game.exact_bonus, game.zero_bonus, game.per_trick_on_miss, game.per_trick, game.miss_penalty
    is_shown = scoring[:3] == (10, 10, 0) and game.per_trick in (1, 2) and game.miss_penalty in (0, 1, 10)
    return () if is_shown else scoring


TRAINING_SPEC = TrainingSpec(
    decision_flags=[Ascenseur.observation_layout("compact")["betting"].start],
    has_met_scoring=lambda trained, game: _unseen_scoring(trained) == _unseen_scoring(game),
    other_tables=_other_tables,
    random_rules=_random_rules,
    random_scoring=with_random_scoring,
    critic_features=CRITIC_FEATURES,
    recipe={
        "critic_width": 96,
        "kept_share": 0.4,
        "muon_rate": 0.009,
        "adam_rate": 0.003,
        "taught_deals": 0,
        "other_tables": 0.5,
        "gae_lambda": 0.5,
        "taught_contracts": 0.0,
        "barrier": 0.003,
        "guidance": 0.0,
        "past_share": 0.02,
        "odd_share": 0.02,
    },
    dmc_recipe={"muon_rate": 0.01, "adam_rate": 0.002},
    gaps={"easy": -0.8, "medium": 0.7},
)

SEARCH_SPEC = SearchSpec(
    worlds=384,
    defaults={"most_cards": 7, "reading": 0.4, "own_share": 0.3, "own_share_in_bidding": 0.25, "book_share": 0.5},
    sure_cards=sure_cards,
)
