"""What the trainer and the trained bots need to know of Skat."""

import numpy as np

from tricklab.simulator import Skat
from tricklab.simulator.compiled.struct import Array, join_records
from tricklab.simulator.games.skat.moves import FIRST_BID
from tricklab.simulator.games.skat.spec import skat_spec_of
from tricklab.simulator.games.skat.state import OVER

from ...core.search_spec import SearchSpec
from ...core.training_spec import TrainingSpec
from ...solver.api import own_search
from .appraisal import CRITIC_FEATURES
from .open_cards import are_solvable, solved_payoffs, sure_cards

_PLAIN_DEALS_PER_SPECIAL = 3
_LAYOUT = Skat.observation_layout("extended")


def _templates(game: Skat) -> Array:
    specials = [{"bock": True}] * game.bock + [{"schieberamsch": True}] * game.bock_ramsch
    plain = [dict[str, bool]()] * (_PLAIN_DEALS_PER_SPECIAL if specials else 1)
    return join_records([skat_spec_of(game).template_for(kind, None) for kind in (*plain, *specials)])


def _random_rules(rng: np.random.Generator) -> Skat:
    """Draw a rule set: from the official rules with either scoring, to nearly every house rule at once."""
    share = rng.choice([0.0, 0.3, 0.6, 0.9])
    rules = {name: rng.random() < share for name, value in vars(Skat()).items() if value is False}
    rules["bock_ramsch"] &= rules["bock"]
    rules["durchmarsch"] &= rules["ramsch"] or rules["bock_ramsch"]
    scoring, grand_base = str(rng.choice(["classic", "seeger"])), 20 if rng.random() < share else 24
    return Skat(scoring=scoring, grand_base=grand_base, **rules)


TRAINING_SPEC = TrainingSpec(
    first_bid=FIRST_BID,
    decision_flags=np.r_[_LAYOUT["phase"].start : _LAYOUT["phase"].start + OVER, _LAYOUT["kind"]].tolist(),
    jump_flags=np.r_[_LAYOUT["skipped"]].tolist(),
    templates=_templates,
    random_rules=_random_rules,
    critic_features=CRITIC_FEATURES,
    solver=own_search,
    dmc_recipe={"minibatch_size": 4096, "guidance": 0.1, "taught_deals": 20_000},
    encoding="extended",
    gaps={"easy": -5.5, "medium": 5.5},
)

SEARCH_SPEC = SearchSpec(
    defaults={  # docs/methods/search.md says how the shares were fitted
        "own_share": 0.35,
        "own_share_in_bidding": 0.2,  # the network bids boldly, so that a pass looks wiser than it is against others
        "opponents_blur": 0.35,
        "book_share": 0.5,
        "solver_share": 0.15,
    },
    sure_cards=sure_cards,
    are_solvable=are_solvable,
    solved_payoffs=solved_payoffs,
)
