"""The table as one seat sees it, in text or as a picture."""

from typing import Any

from tricklab.simulator import View
from tricklab.simulator.model.scenes import heading, seat_facts, shown_trick
from tricklab.simulator.support.errors import one_of

METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 1}


def checked_render_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, METADATA["render_modes"])


def render(view: View | None, mode: str | None) -> Any:
    """`view` is None for a player who sits out."""
    if mode == "rgb_array":
        from .picture import draw  # matplotlib is slow to import

        return draw(view)
    text = "sitting out" if view is None else as_text(view)
    if mode == "human":
        print(text, end="\n\n")
    return text if mode == "ansi" else None


def as_text(view: View) -> str:
    seats = [seat_facts(view, seat) for seat in range(view.game.seats)]
    hands = [" ".join(card or ".." for card in cards) for _, cards, _ in seats]
    lines = [heading(view)]
    for seat, (name, _, note) in enumerate(seats):
        mark = ">" if seat == view.seat_to_move else " "
        lines.append(f"{mark} {name:<16}  {hands[seat]:<{max(map(len, hands))}}  {note}".rstrip())
    called, trick = shown_trick(view)
    if trick:
        lines.append(f"{called}: {', '.join(f'{card} from {view.game._seat_name(seat)}' for seat, card in trick)}")
    return "\n".join([*lines, view._choices()] if view.legal_moves else lines)
