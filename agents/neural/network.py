"""A trained network, and its file."""

import hashlib
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.games.registry import game_class
from tricklab.simulator.model.encoding import Encoding
from tricklab.simulator.support.errors import one_of, quoted, real_number, switch
from tricklab.simulator.support.files import FilePath, as_path, write_atomically
from tricklab.simulator.support.formats import Format, check_format, entry, parse_json

from ..core.goal import GOALS, MATCH, POINTS
from ..core.registry import SUPPORTED, first_weights, heuristic_weights, training_spec_of
from ..core.weights import Weights, weights_from
from .choices import FEATURES
from .migration import migrated_header
from .outlook import CONTEXT_LENGTH

NETWORK_FORMAT = Format("tricklab-network", 3)
SHIPPED = Path(__file__).with_name("bots")  # a folder for each game
CHECKPOINT = "checkpoint.safetensors"  # marks a folder as a run's
MAX_FILE_BYTES = 2_000_000_000
OUR_ENCODINGS = "compact", "extended", "standings"  # each begins with the one before
_CONTEXT_SWITCHES = "context", "adapts", "any_scoring"
CONTEXT_FACTS = *_CONTEXT_SWITCHES, "goal", "daring"  # what the file of a network with a context says of it
MOST_DARING = 100
TRAINING = "training/"  # before the names of the tensors that only a later run reads


def digest_of(tensors: Mapping[str, Array]) -> str:
    """Return the SHA-256 of some tensors, with their names and shapes."""
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(f"{name} {tensors[name].shape}".encode() + tensors[name].tobytes())
    return digest.hexdigest()


def write_tensors(path: FilePath, kind: Format, tensors: Mapping[str, Array], facts: Mapping[str, Any]) -> None:
    """Write a safetensors file atomically, with the format, some facts and a checksum in its header."""
    plain = {name: np.array(tensor, order="C") for name, tensor in tensors.items()}
    header = {**kind.stamp(), **facts, "sha256": digest_of(plain)}
    write_atomically(path, [save(plain, {"tricklab": json.dumps(header)})])


def read_tensors(path: FilePath, kind: Format) -> tuple[dict[str, Array], dict[str, Any]]:
    """Return the tensors and the header that `write_tensors` wrote, or raise InvalidInput."""
    try:
        if not Path(path).is_file():
            raise InvalidInput("there is no such file")
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise InvalidInput(f"it is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        with safe_open(os.fspath(path), "numpy") as file:  # type: ignore[no-untyped-call,unused-ignore]
            if "tricklab" not in (file.metadata() or {}):
                raise InvalidInput("it was not written by tricklab")
            header = parse_json(file.metadata()["tricklab"])
            check_format(header, kind)
            tensors = {name: np.array(file.get_tensor(name)) for name in file.keys()}  # noqa: SIM118 (no dict)
        if header.get("sha256") != digest_of(tensors):
            raise InvalidInput("it is damaged: its numbers don't match their checksum")
    except (SafetensorError, TypeError) as error:
        raise InvalidInput(f"cannot use {os.fspath(path)}: it is damaged, or no safetensors file ({error})") from None
    except (InvalidInput, OSError) as error:
        raise InvalidInput(f"cannot use {os.fspath(path)}: {error}") from None
    return tensors, header


def input_entries(weights: Weights) -> tuple[dict[str, Array], dict[str, Any]]:
    """Return the tensors and the header's entries by which a file keeps the heuristic that its network reads."""
    return {"heuristic": weights.rows.copy()}, {"inputs": int(weights.version)}


def stored_heuristic(game: str, tensors: Mapping[str, Array], header: Mapping[str, Any]) -> Weights:
    """Read `input_entries` back. Files of version 1 have none, and all go with the first heuristic."""
    current, version = heuristic_weights(game), entry({"inputs": 1, **header}, "inputs", int)
    if not 1 <= version <= current.version:
        known = f"this tricklab has up to {current.version}"
        raise InvalidInput(f"its inputs are of version {quoted(version)}, and {known}: upgrade tricklab")
    rows = tensors["heuristic"] if "heuristic" in tensors else first_weights(game).rows
    if rows.shape != current.rows.shape or not np.isfinite(rows).all():
        raise InvalidInput(f"its tensor heuristic must be finite numbers of shape {current.rows.shape}")
    return weights_from(rows, version)


@dataclass(frozen=True, eq=False)
class StoredNetwork(ABC):
    """A trained network of any kind, with what its file says of it."""

    game: str
    tensors: Mapping[str, Array]
    facts: Mapping[str, Any]
    """The `rules` that it was trained under, how it was `trained`, the version of its `inputs`, and `random_jumps`.

    One with a `context` also has `adapts`, `any_scoring`, `goal` and `daring`.
    """

    file: Path | None = field(default=None, kw_only=True)
    """Where it was read from."""

    newest: ClassVar[str]
    """The name of its file in a run's folder."""

    def __deepcopy__(self, memo: object) -> Self:
        """It never changes, so the copies of an agent share it."""
        return self

    @cached_property
    def sha256(self) -> str:
        """The checksum of its tensors."""
        return digest_of(self.tensors)

    @cached_property
    def heuristic(self) -> Weights:
        """The heuristic's weights and version that it was trained with, from which any move features come."""
        return stored_heuristic(self.game, self.tensors, self.facts)

    @cached_property
    def rules(self) -> Game:
        """The rule set that it was trained under."""
        return game_class(self.game)(**self.facts["rules"])

    @property
    def encoding(self) -> str:
        """The name of the encoding that it reads."""
        return self.facts.get("encoding", "compact")

    @cached_property
    def observed(self) -> int:
        """How many of its inputs are the flags of that encoding."""
        return Encoding(game_class(self.game), self.encoding).flags.length

    @property
    def has_context(self) -> bool:
        """Whether it reads the `ContextFlags` too."""
        return self.facts.get("context", False)

    @property
    def adapts(self) -> bool:
        """Whether it has been trained to act on its impressions of the other players."""
        return self.has_context and self.facts["adapts"]

    @property
    def goal(self) -> str:
        """What it plays for unless it is told otherwise. For points, it is not shown the standings."""
        return self.facts.get("goal", MATCH if self.encoding == "standings" else POINTS)

    @property
    def daring(self) -> float:
        """The training setting of that name, by which it bids for first place before a match's last deal."""
        return self.facts.get("daring", 0.0)

    def knows_scoring(self, game: Game) -> bool:
        """Tell whether it has learned to play under a rule set's scoring."""
        knows_all = self.has_context and self.facts["any_scoring"]
        return knows_all or training_spec_of(self.game).has_met_scoring(self.rules, game)

    @cached_property
    def untrained_inputs(self) -> Array:
        """The places of those flags of the compact observation that mean a kind of decision that it has never met."""
        kinds = np.array(training_spec_of(self.game).decision_flags, np.int64)
        return kinds[self.tensors["known_inputs"][kinds] == 0]

    @property
    def shared_output(self) -> int:
        """The output of a network of ours that stands for the next bid. If it has later ones, it may jump."""
        return training_spec_of(self.game).shared_output(game_class(self.game))

    @property
    def met_random_jumps(self) -> bool:
        """Whether it has trained against bidders who jumped at random, and so takes a jump for a weak player's mark.

        It is shown every bid as if that had been reached step by step.
        """
        return self.facts.get("random_jumps", False)

    @cached_property
    def answers_jumps(self) -> bool:
        """Whether it has learned what a jump in an auction means. If not, the heuristic answers the high ones."""
        known, places = self.tensors["known_inputs"], training_spec_of(self.game).jump_flags
        return not self.met_random_jumps and all(place < len(known) and known[place] for place in places)

    @abstractmethod
    def save(self, path: FilePath) -> None:
        """Write the network to a file."""


class Network(StoredNetwork):
    """Our own network: a stack of ReLU layers over an observation of flags.

    Its tensors are `first`, `hidden`, `biases`, `head` and `head_bias`, with each matrix by input and then output;
    `heuristic`; and the flags `known_inputs` and `known_outputs`. Tensors under `training/` only serve a run that
    starts from it.
    """

    newest = "weights.safetensors"

    def save(self, path: FilePath) -> None:
        """Write the network to a safetensors file."""
        write_tensors(path, NETWORK_FORMAT, self.tensors, {"game": self.game, "encoding": self.encoding, **self.facts})

    @classmethod
    def load(cls, path: FilePath) -> "Network":
        """Read and check a network's file, or the newest of a run's folder."""
        file = as_path(path) / cls.newest if as_path(path).is_dir() else as_path(path)
        tensors, header = read_tensors(file, NETWORK_FORMAT)
        try:
            header = header if header["version"] >= 3 else migrated_header(header)
            network = cls(*read_header(header, tensors, OUR_ENCODINGS), file=file)
            _check(network)
        except InvalidInput as error:
            raise InvalidInput(f"cannot use {file}: {error}") from None
        return network


def read_header(
    header: Mapping[str, Any], tensors: Mapping[str, Array], encodings: Sequence[str]
) -> tuple[str, Mapping[str, Array], dict[str, Any]]:
    """Check what a file says of its network, and return the fields of a `StoredNetwork`."""
    game = one_of("game", header.get("game"), list(SUPPORTED))
    facts: dict[str, Any] = {name: entry(header, name, dict) for name in ("rules", "trained")}
    facts |= {"inputs": header.get("inputs", 1), "encoding": one_of("encoding", header.get("encoding"), encodings)}
    facts["random_jumps"] = switch("random_jumps", header.get("random_jumps"))
    if switch("context", header.get("context", False)):
        one_of("the encoding of a network with a context", facts["encoding"], ["standings"])
        facts |= {name: switch(name, header.get(name)) for name in _CONTEXT_SWITCHES}
        facts["goal"] = one_of("goal", header.get("goal"), GOALS)
        facts["daring"] = real_number("daring", header.get("daring", 0), 0, MOST_DARING)
    stored_heuristic(game, tensors, facts)
    return game, tensors, facts


def check_shapes(game: str, tensors: Mapping[str, Array], shapes: Mapping[str, tuple[int, ...]], dtype: Any) -> None:
    """Refuse a file's tensors unless they include finite ones of these names and shapes."""
    for name, shape in shapes.items():
        tensor = tensors.get(name)
        if tensor is None or tensor.shape != shape or tensor.dtype != dtype:
            found = "missing" if tensor is None else f"{tensor.dtype} of shape {quoted(tensor.shape)}"
            wanted = f"{np.dtype(dtype)} of shape {shape}"
            raise InvalidInput(f"for {game}, its tensor {name} must be {wanted}, and is {found}")
        if not np.isfinite(tensor).all():
            raise InvalidInput(f"its tensor {name} holds numbers that are not finite")


def check_tensors(network: StoredNetwork, shapes: Mapping[str, tuple[int, ...]]) -> None:
    """Refuse a network unless it has finite tensors of these names and shapes, and its `known_inputs`."""
    inputs = network.observed + CONTEXT_LENGTH * network.has_context
    check_shapes(network.game, network.tensors, {**shapes, "known_inputs": (inputs,)}, np.float32)


def stack_shapes(tensors: Mapping[str, Array], inputs: int, outputs: int) -> dict[str, tuple[int, ...]]:
    """Return the shapes that a stack of layers must have, given the width and the depth of its `biases`."""
    biases = tensors.get("biases", np.empty(0))
    depth, width = biases.shape if biases.ndim == 2 and biases.size else (1, 1)
    shapes = {"first": (inputs, width), "hidden": (depth - 1, width, width), "biases": (depth, width)}
    return shapes | {"head": (width, outputs), "head_bias": (outputs,)}


def outputs_of(network: StoredNetwork) -> int:
    """Return how many outputs a network of ours must have: one for each action if it jumps, and else fewer."""
    actions = len(network.rules.move_words)
    return actions if np.shape(network.tensors.get("known_outputs", ())) == (actions,) else network.shared_output + 1


def _check(network: Network) -> None:
    """Refuse tensors that compiled code could not safely read."""
    inputs, outputs = network.observed + CONTEXT_LENGTH * network.has_context, outputs_of(network)
    check_tensors(network, stack_shapes(network.tensors, inputs, FEATURES + outputs) | {"known_outputs": (outputs,)})
