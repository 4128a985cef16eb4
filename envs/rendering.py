"""The table as one seat sees it, in text or as a picture."""

from typing import Any

from tricklab.simulator import View
from tricklab.simulator.drawing.text import table_as_text
from tricklab.simulator.model.moves import describe_legal_moves
from tricklab.simulator.model.scenes import scene_of
from tricklab.simulator.support.errors import one_of

METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 1}


def checked_render_mode(mode: str | None) -> str | None:
    """Check a user's `render_mode`."""
    return None if mode is None else one_of("render_mode", mode, METADATA["render_modes"])


def render(view: View | None, mode: str | None) -> Any:
    """Return or print a view as Gymnasium's `mode` asks. `view` is None for a player who sits out."""
    if mode == "rgb_array":
        from .picture import draw  # matplotlib is slow to import

        return draw(None if view is None else scene_of(view))
    text = "sitting out" if view is None else table_as_text(scene_of(view))
    if view is not None and view.legal_moves:
        text += f"\n{describe_legal_moves(view)}"
    if mode == "human":
        print(text, end="\n\n")
    return text if mode == "ansi" else None
