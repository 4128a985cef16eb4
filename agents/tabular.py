"""An agent that looks its moves up in a table, as the exact solution of a small game does."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from safetensors import SafetensorError, safe_open

from tricklab.simulator import Game, InvalidInput, ViewBatch
from tricklab.simulator.compiled.rng import fold_in
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.exact import write_move_keys
from tricklab.simulator.games.registry import game_class
from tricklab.simulator.model.internals import spec_of, states_of
from tricklab.simulator.support.errors import switch
from tricklab.simulator.support.files import FilePath, as_path
from tricklab.simulator.support.formats import Format, entry

from .core.agent import CompiledAgent
from .neural.network import digest_of, read_tensors, write_tensors

POLICY_FORMAT = Format("tricklab-policy", 1)
_OF_THE_SCHEDULE = "max_cards", "order"  # options that may differ, since a table is for one size of hand


class TabularAgent(CompiledAgent):
    """Draws each move by a table of probabilities, for one size of hand under one rule set.

    It comes from `solve_game`, as a best response from `exploitability`, or from the file that `save` has written.

    Attributes:
        game: The rules that it is for.
        cards: The number of cards in each hand that the table is for.
    """

    def __init__(self, game: Game, cards: int, is_symmetric: bool, keys: Array, chances: Array) -> None:
        """Its constructor is not public. `chances` go with the `keys` of `core.exact.move_key`."""
        self.game, self.cards, self._is_symmetric, order = game, cards, is_symmetric, np.argsort(keys)
        self._tensors = {"keys": keys[order], "chances": chances[order]}
        self._sha256 = digest_of(self._tensors)
        self.version = self._sha256[:12]

    def prepare(self, game: Game) -> None:
        """Compile the agent's code, or raise InvalidInput if its table is for other rules."""
        if (game.name, _rules_of_a_deal(game)) != (self.game.name, _rules_of_a_deal(self.game)):
            raise InvalidInput(f"its table is for {self.game!r}")
        super().prepare(game)

    def probabilities(self, views: ViewBatch) -> Array:
        """Return the chance of each move by [view, move code].

        Raises:
            InvalidInput: One of the views is not in the table, as when its hands have another size.
        """
        batch, known = ViewBatch.of(views), self._tensors["keys"]
        masks = batch.masks() == 1
        has_choice, chances = masks & (masks.sum(axis=1, keepdims=True) > 1), masks.astype(np.float64)
        write_move_keys(states_of(batch), self._is_symmetric, keys := np.zeros(masks.shape, np.int64))
        places = np.searchsorted(known, wanted := keys[has_choice])
        if (places == len(known)).any() or (known[places] != wanted).any():
            raise InvalidInput(
                f"its table is for hands of {self.cards} in {self.game!r}, and lacks this deal: "
                "give the tournament the same cards as it was solved for"
            )
        chances[has_choice] = self._tensors["chances"][places]
        return chances

    def save(self, path: FilePath) -> None:
        """Write the table to a safetensors file. The file's path can then be used as an agent's name."""
        facts = {
            "game": self.game.name,
            "rules": self.game.options,
            "cards": self.cards,
            "symmetric": self._is_symmetric,
        }
        write_tensors(path, POLICY_FORMAT, self._tensors, facts)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read and check the file that `save` has written."""
        tensors, header = read_tensors(as_path(path), POLICY_FORMAT)
        try:
            game = game_class(header.get("game"))(**entry(header, "rules", dict))
            spec_of(game).lone_templates(cards := entry(header, "cards", int))
            return cls(game, cards, switch("symmetric", header.get("symmetric")), *_checked_table(tensors))
        except InvalidInput as error:
            raise InvalidInput(f"cannot use {path}: {error}") from None

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        totals = self.probabilities(ViewBatch(game, views)).cumsum(axis=1)
        fractions = (fold_in(keys, 0) & (1 << 53) - 1) * 2.0**-53  # type: ignore[arg-type]
        moves[:] = (totals > (fractions * totals[:, -1])[:, None]).argmax(axis=1)


def _rules_of_a_deal(game: Game) -> dict[str, object]:
    return {name: value for name, value in game.options.items() if name not in _OF_THE_SCHEDULE}


def _checked_table(tensors: Mapping[str, Array]) -> tuple[Array, Array]:
    keys, chances = (tensors.get(name, np.empty((0, 0))) for name in ("keys", "chances"))
    is_whole = keys.ndim == 1 and keys.shape == chances.shape and (keys.dtype, chances.dtype) == (np.int64, np.float64)
    if not is_whole or not ((chances >= 0) & (chances <= 1)).all():
        raise InvalidInput("its tensors must be a list of keys, and a probability for each")
    return keys, chances


def holds_table(path: FilePath) -> bool:
    """Tell whether a file says that it is a `TabularAgent`'s."""
    try:
        with safe_open(as_path(path), "numpy") as file:  # type: ignore[no-untyped-call,unused-ignore]
            return f'"format": "{POLICY_FORMAT.name}"' in (file.metadata() or {}).get("tricklab", "")
    except (SafetensorError, OSError):
        return False
