"""What a person at the table is shown."""

from collections.abc import Collection, Iterable, Sequence

from rich.console import Group
from rich.table import Table
from rich.text import Text

from tricklab.simulator import View
from tricklab.simulator.model.internals import narrator_of
from tricklab.simulator.model.scenes import scene_of

_SUITS = {"C": ("♣", "green"), "S": ("♠", "bright_blue"), "H": ("♥", "bright_red"), "D": ("♦", "dark_orange")}
_GREYED = "bright_black"
_MOST_NUMBERS, _FIRST_NUMBERS = 18, 12  # a longer list of them, such as the bids of an auction, is cut short


def in_colour(move: str, is_greyed: bool = False) -> Text:
    """A card with its suit's sign and colour, and any other move as it is."""
    if len(move) != 2 or move[0] not in _SUITS:
        return Text(move)
    sign, colour = _SUITS[move[0]]
    return Text(sign + move[1].replace("T", "10"), _GREYED if is_greyed else f"bold {colour}")


def row_of(cards: Iterable[str | None], greyed: Collection[str] = ()) -> Text:
    """Return cards in their colours, leaving out those that are face down."""
    return Text(" ").join(in_colour(card, card in greyed) for card in cards if card)


def _choices(view: View, hand: Sequence[str | None]) -> Text:
    legal = view.legal_moves
    if set(legal) <= set(hand):
        return row_of(card for card in hand if card in legal)
    words = [Text(move) for move in legal]
    if len(words) > _MOST_NUMBERS and all(map(str.isdecimal, legal[1:])):
        words[_FIRST_NUMBERS:-1] = [Text("...")]
    for place, move in narrator_of(view.game).forbidden_moves(view).items():
        words.insert(place, Text(f"({move} is forbidden)", _GREYED))
    return Text(", ").join(words)


def table_for(view: View, names: Sequence[str]) -> Group:
    """Return the table as a view's seat sees it, with its legal moves. `names` are by seat."""
    scene, seats = scene_of(view), Table.grid(padding=(0, 2))
    for seat, (title, cards, note) in enumerate(scene.seats):
        shown = row_of(cards) if seat != view.seat else Text()
        seats.add_row(Text(names[seat], "bold" * (seat == view.seat)), Text(title), Text(note), shown)
    lines, own = Table.grid(padding=(0, 2)), scene.seats[view.seat].cards
    for label, pile in (scene.aside, *narrator_of(view.game).shown_piles(view).items()):
        if pile:
            lines.add_row(label, row_of(pile))
    if view.trick:
        trick = [Text.assemble(in_colour(card), f" {names[seat]}") for seat, card in scene.latest_trick[1].items()]
        lines.add_row("trick", Text(", ").join(trick))
    lines.add_row(
        "your hand", row_of(own, scene.unplayable) if any(own) else Text("hidden from you until all have bet")
    )
    lines.add_row("legal", _choices(view, own))
    return Group(Text(f"\n{scene.heading}", "bold"), seats, lines)
