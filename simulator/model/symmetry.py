"""Renaming the suits in positions, moves and observations."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compiled.struct import Array, copy_records
from ..support.errors import InvalidInput, quoted
from .encoding import Encoding
from .internals import Holder, spec_of, states_of, with_states

if TYPE_CHECKING:
    from .game import Game

_CARD_SETS = "hands", "played", "played_by", "voids", "trick", "led", "beaters"  # of every `State`
_CARD_ROWS = "hand", "holder", "played_by", "trick"  # of every `Observation`


class Symmetry:
    """A renaming of the suits that changes neither the play nor the score of a deal, as for data augmentation.

    The property `symmetries` of a game, a deal or a view lists them. Calling one on a deal, a view or a batch of either
    returns a renamed copy.

    Attributes:
        game: The rule set.
        moves: For each move's code, the code that it becomes. `moves[actions]` renames actions of the encoding "full".

    Example:
        >>> from tricklab.simulator import Ascenseur
        >>> view = Ascenseur().view(0, "SA H2", turned="S2")
        >>> swap = view.symmetries[1]
        >>> swap(view).hand, swap.move("SA"), swap(view).trump
        (['CA', 'H2'], 'CA', 'clubs')
    """

    def __init__(self, game: Game, cards: Sequence[int]) -> None:
        self.game, self._cards = game, np.array(cards, np.int64)
        self.moves: Array = np.r_[self._cards, len(cards) : len(game.move_words)]
        self.moves.flags.writeable = False

    def __repr__(self) -> str:
        words = self.game.move_words
        changes = {(words[card][0], words[image][0]) for card, image in enumerate(self._cards) if card != image}
        return f"<Symmetry {' '.join(f'{old}>{new}' for old, new in sorted(changes)) or 'identity'}>"

    @property
    def inverse(self) -> Symmetry:
        """The renaming that undoes this one."""
        return Symmetry(self.game, np.argsort(self._cards).tolist())

    def move(self, move: str | int) -> str:
        """Return what a move becomes, in words."""
        return self.game.move_words[self.moves[self.game.move_code(move)]]

    def holds(self, positions: Any) -> Array:
        """Tell for each row of a batch, or for one deal or view, whether this renaming is a symmetry of it."""
        if getattr(positions, "game", None) != self.game or not hasattr(positions, "_states"):
            raise InvalidInput(f"expected a deal, a view or a batch of {self.game!r}, not {quoted(positions)}")
        return spec_of(self.game).are_symmetric(states_of(positions), self._cards)

    def __call__(self, positions: Holder) -> Holder:
        if not (holds := self.holds(positions)).all():
            raise InvalidInput(f"{self!r} is no symmetry of the position in row {holds.argmin()}: see its symmetries")
        spec, states = spec_of(self.game), copy_records(states_of(positions))
        for name in (*_CARD_SETS, *spec.card_sets):
            states[name] = sum(images[states[name] >> 8 * byte & 255] for byte, images in enumerate(self._images))
        # The fields that have not been used yet hold a 0, which is no card there.
        in_use = {"moves": np.arange(states["moves"].shape[1]) < states["logged"][:, None]}
        in_use |= {"best_card": states["played"] != 0} | {name: states[name] >= 0 for name in spec.single_cards}
        for name, is_used in in_use.items():
            states[name] = np.where(is_used & (states[name] >= 0), self.moves[states[name]], states[name])
        return with_states(positions, states)

    @cached_property
    def _images(self) -> Array:
        """By [byte of a set of cards, its value]: the set that those cards become."""
        bits = np.pad(1 << self._cards, (0, -len(self._cards) % 8)).reshape(-1, 8)
        return bits @ (np.arange(256) >> np.arange(8)[:, None] & 1)

    def masks(self, masks: Array) -> Array:
        """Return action masks with the suits renamed. Any array indexed by move code on its last axis works too."""
        return self._checked("masks", masks, len(self.moves))[..., np.argsort(self.moves)]

    def observations(self, observations: Array) -> Array:
        """Return observations of the encoding "full" with the suits renamed.

        The other encodings need no renaming, since they sort the suits themselves. This method does not check that the
        renaming is a symmetry of the observed positions. Use `holds` for that.
        """
        spec, encoding = spec_of(self.game), Encoding(type(self.game), "full")
        renamed, layout = self._checked("full observations", observations, encoding.length).copy(), encoding.layout()
        for name in (*_CARD_ROWS, *spec.card_rows):
            renamed[..., layout[name]] = renamed[..., layout[name]][..., np.argsort(self._cards)]
        for name in ("moves", *spec.single_cards):  # which are stored plus 1
            codes = renamed[..., layout[name]].astype(np.int64)
            renamed[..., layout[name]] = np.where(codes > 0, self.moves.take(codes - 1, mode="clip") + 1, codes)
        return renamed

    @staticmethod
    def _checked(what: str, rows: Array, length: int) -> Array:
        if (array := np.asarray(rows)).shape[-1:] != (length,):
            raise InvalidInput(f"{what} have {length} columns, and these have the shape {array.shape}")
        return array
