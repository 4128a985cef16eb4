"""The hand sizes of a typed Ascenseur sheet, and the rules that have them."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...support.errors import InvalidInput
from ...support.typed_table import as_number
from .game import MAX_ROUNDS, ORDERS, schedule_of
from .layouts import Round
from .paper_rules import FEWEST_ON_PAPER, MOST_DECKS, PaperRules, paper_rules
from .state import DECK

MOST_CARDS_ON_PAPER = MOST_DECKS * len(DECK.names) // FEWEST_ON_PAPER


def fitted_rules(
    rounds: Sequence[Round], present: Sequence[int], taken: Sequence[int], options: Mapping[str, Any], notes: list[str]
) -> PaperRules:
    """Return the rules whose schedule fits a sheet, where the options leave that open.

    Args:
        rounds: All of the sheet's, with those that are still to come.
        present: How many play in each, and at least in a first one.
        taken: The sum of the tricks in each round that has them all.
        options: The user's.
        notes: What is assumed is added to these.
    """
    if len(rounds) > MAX_ROUNDS:
        raise InvalidInput(f"the sheet has more than the limit of {MAX_ROUNDS} rounds")
    game = paper_rules(present[0], options)
    usual = tuple(map(game.cards_in, range(game.match_length), present))
    sizes = _written_sizes(rounds, taken)
    if not sizes and not options.keys() & {"order", "max_cards"} and _show_another_order(taken, usual):
        notes.append(f"the tricks show hands of {', '.join(map(str, taken))} cards")
        sizes = tuple(taken)
    for found, size, players in zip(rounds, sizes, present, strict=False):
        if game.cards_left(size, players) < 0:
            hint = "; for two decks, give the rule decks=2" * (game.decks == 1)
            raise InvalidInput(f"row {found.first.number}: there are too few cards to deal {size} to {players}{hint}")
    if sizes == usual[: len(sizes)] or "order" in options:
        return game
    most = options.get("max_cards") or max(sizes)
    fitting = [order for order in ORDERS if schedule_of(order, most)[: len(sizes)] == sizes]
    order = min(fitting, key=lambda order: len(schedule_of(order, most)), default=sizes)
    return paper_rules(min(present), {**options, "players": min(present), "order": order, "max_cards": most})


def _written_sizes(rounds: Sequence[Round], taken: Sequence[int]) -> tuple[int, ...]:
    """Return the sizes in a column of cards, or in one of rounds that are named by their cards."""
    numbers = [as_number(found.first.text("round")) for found in rounds]
    is_numbered = all(number in (None, due) for due, number in enumerate(numbers, 1))
    is_by_cards = not is_numbered and len(taken) > 1 and list(taken) == numbers[: len(taken)]
    if is_by_cards and not any(found.first.text("cards") for found in rounds):
        for found in rounds:
            found.first.cells["cards"] = found.first.cells.pop("round", "")
    sizes = []
    for due, found in enumerate(rounds, 1):
        with found.first.blamed():
            if found.first.whole("round", 1, MAX_ROUNDS) not in (None, due):
                raise InvalidInput(f"expected round {due} here, not {found.first.text('round')}")
            sizes.append(found.first.whole("cards", 1, MOST_CARDS_ON_PAPER) or 0)
    return tuple(sizes[: [*sizes, 0].index(0)])


def _show_another_order(taken: Sequence[int], usual: Sequence[int]) -> bool:
    """One round that doesn't fit is a slip. More are another schedule, if every round follows a named order."""
    strays = sum(tricks != size for tricks, size in zip(taken, usual, strict=False))
    return strays > 1 and any(schedule_of(order, max(taken))[: len(taken)] == tuple(taken) for order in ORDERS)
