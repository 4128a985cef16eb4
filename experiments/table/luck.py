"""The words in which the terminal tells what the cards of a match were worth."""

from collections.abc import Sequence

from rich.console import Group
from rich.text import Text

from ..rating.match import MatchLuck, Share
from ..support.terminal import table


def _sentence(name: str, share: Share, margin: int) -> str:
    cards = f"about {abs(share.cards)} {'more' if share.cards > 0 else 'less'} than" if share.cards else "about"
    play = f"about {abs(share.play)} {'more' if share.play > 0 else 'less'} than" if share.play else "about"
    verdict = "hardly chance" if abs(share.play) > margin else "which may be chance"
    ending = f", {verdict}" * bool(share.play)
    return f"{name}: the cards were worth {cards} the average, and the score is {play} their worth{ending}."


def luck_summary(luck: MatchLuck, names: Sequence[str], people: Sequence[int]) -> Group:
    """Return a row for each player, and a sentence for each person."""
    rows = [
        [name, *(f"{part:+}" if part else "0" for part in share)]
        for name, share in zip(names, luck.shares, strict=True)
    ]
    lines = [_sentence(names[player], luck.shares[player], luck.margin) for player in people]
    lines.append(f"In a match like this, chance alone moves the figure for play by up to {luck.margin} either way.")
    if luck.aided:
        lines.append(f"It includes {luck.aided} deal{'s' * (luck.aided > 1)} with a hint, an undo or a bot's help.")
    title = "Cards and play, roughly, in points above the table's average"
    return Group(table(title, ["player", "cards", "play"], rows), Text("\n".join(["", *lines, ""])))
