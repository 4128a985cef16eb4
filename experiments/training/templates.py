"""The kinds of lone deal that the trainer's tables draw from."""

import numpy as np

from tricklab.agents.core.registry import training_spec_of
from tricklab.simulator import Game
from tricklab.simulator.compiled.struct import Array, join_records
from tricklab.simulator.model.internals import spec_of

from .config import Settings

_TEMPLATES, _OTHER_RULE_SETS, _OTHER_SCORINGS = 8192, 256, 512
_OFF_SCHEDULE = 0.15  # of the late deals, so that the network also learns to end a match that has another schedule


def mixed_templates(game: Game, settings: Settings, rng: np.random.Generator) -> Array:
    """Return the templates that deals are drawn from: the game's, and shares of other tables, rules and scorings."""
    return join_records([_lone(rules, wanted, rng) for rules, wanted in _rule_sets(game, settings, rng)])


def late_templates(game: Game, settings: Settings, rng: np.random.Generator) -> Array:
    """Return templates for the last deal of a match, under the same mix of rules."""
    parts = []
    for rules, wanted in _rule_sets(game, settings, rng):
        others = _lone(rules, int(rng.binomial(wanted, _OFF_SCHEDULE)), rng)
        others["length"] = others["number"] + 1
        parts += [spec_of(rules).templates(True, None)[-1:].repeat(wanted - len(others)), others]
    return join_records(parts)


def _lone(rules: Game, wanted: int, rng: np.random.Generator) -> Array:
    templates = training_spec_of(rules.name).templates(rules)
    return templates.take(rng.permutation(len(templates))[np.arange(wanted) % len(templates)])


def _rule_sets(game: Game, settings: Settings, rng: np.random.Generator) -> list[tuple[Game, int]]:
    """Return some rule sets, each with its number of templates."""
    spec = training_spec_of(game.name)
    sizes, draw = spec.other_tables(game), spec.random_rules or (lambda _: game)
    others = [draw(rng) for _ in range(_OTHER_RULE_SETS if settings.other_rules else 0)]
    usual, resized = 1 - settings.other_rules, settings.other_tables * bool(sizes)
    games, shares = (
        [game, *sizes, *others],
        [usual * (1 - resized), *[usual * resized / max(len(sizes), 1)] * len(sizes)],
    )
    shares += [settings.other_rules / _OTHER_RULE_SETS] * len(others)
    if settings.other_scoring:
        games += [spec.random_scoring(games[at], rng) for at in rng.choice(len(games), _OTHER_SCORINGS, p=shares)]
        shares = [share * (1 - settings.other_scoring) for share in shares]
        shares += [settings.other_scoring / _OTHER_SCORINGS] * _OTHER_SCORINGS
    counts = rng.multinomial(_TEMPLATES, shares).tolist()
    return [(rules, wanted) for rules, wanted in zip(games, counts, strict=True) if wanted]
