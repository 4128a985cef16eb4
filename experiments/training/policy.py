"""A policy in training, and our own network as one, in torch."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tricklab.agents.core.registry import training_spec_of
from tricklab.agents.neural.choices import FEATURES, IS_DEFAULT, SHORTFALL
from tricklab.agents.neural.network import Network, StoredNetwork
from tricklab.agents.neural.outlook import CONTEXT_LENGTH
from tricklab.envs.self_play import hidden_cards_shape
from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.encoding import STANDINGS
from tricklab.simulator.core.standings import StandingFlags

from .acting import Stack
from .buffer import RolloutBuffer
from .config import Settings
from .interface import Interface
from .sparse import from_flags, legal_logits, stored_by_input

_NEW_JUMP = -8.0  # a jump's first logit, less that of the next bid
_FIRST_LAYER_SCALE = 0.25  # of Kaiming's: random features of sparse flags are noise that must be unlearned


def stack_of(layers: list[tuple[Tensor, Tensor | None]]) -> Stack:
    """Return some layers' weights and biases as the compiled forward pass takes them."""
    biases = [np.zeros(len(weights)) if bias is None else bias.detach().cpu().numpy() for weights, bias in layers]
    return [weights.detach().cpu().numpy().T for weights, _ in layers], biases


def as_arrays(tensors: Mapping[str, Tensor]) -> dict[str, Array]:
    """Return copies of some tensors in NumPy."""
    return {name: np.array(tensor.detach().cpu().numpy(), order="C") for name, tensor in tensors.items()}


def grow_from(module: nn.Module, stored: Mapping[str, Array]) -> None:
    """Write tensors into the corners of a module's own. Old units get no weight from new ones, or from new inputs."""
    own = module.state_dict()
    for name, values in stored.items():
        own[name][: len(values)] = 0
        own[name][tuple(map(slice, values.shape))] = torch.tensor(values, dtype=own[name].dtype)


class Forward(NamedTuple):
    """What a policy makes of some decisions."""

    logits: Tensor  # of the legal moves of all decisions, one decision after the other
    embedding: Tensor  # for the critic
    outputs: Mapping[str, Tensor]  # a user's model's own, by name


class Actor(nn.Module, ABC):
    """A policy in training: ours, or a user's model. Its `forward` turns a `RolloutBuffer` into a `Forward`.

    `known_inputs` marks the flags of the observation that have come up, and `known_outputs` its own outputs.
    """

    known_inputs: Tensor
    known_outputs: Tensor
    embedding_width: int
    has_value_head = False

    def __init__(self, interface: Interface) -> None:
        super().__init__()
        self.interface = interface
        self.register_buffer("known_inputs", torch.zeros(interface.inputs))
        self.register_buffer("known_outputs", torch.zeros(interface.outputs))

    @abstractmethod
    def hidden_matrices(self) -> list[Tensor]:
        """Return the weights that Muon optimises."""

    @abstractmethod
    def network(self, game: str, tensors: Mapping[str, Array], facts: Mapping[str, Any]) -> StoredNetwork:
        """Return the policy as it now is, with some further tensors, in the form that is stored and played."""

    @abstractmethod
    def load_network(self, network: StoredNetwork) -> None:
        """Take over the weights of a stored network, or raise InvalidInput if it has another architecture."""

    def own_loss(self, batch: Any) -> Tensor | float:
        """Return what the model adds to the algorithm's loss on a `Minibatch`."""
        return 0.0


class Policy(Actor):
    """Our actor: a ReLU network over the observation alone. With a `location_coef` it also learns where cards lie."""

    def __init__(self, interface: Interface, settings: Settings) -> None:
        super().__init__(interface)
        standings = StandingFlags.dtype.itemsize * (interface.encoding.code == STANDINGS)
        standings += CONTEXT_LENGTH * interface.has_context
        inputs, self.embedding_width = interface.inputs - standings, settings.width
        sizes = pairwise([inputs] + [settings.width] * settings.depth)
        layers = [nn.Linear(*size) for size in sizes]
        self.layers: Any = nn.ModuleList(layers)
        self.head = nn.Linear(settings.width, FEATURES + interface.shared_output + 1)
        jumps = interface.outputs - interface.shared_output - 1
        # The first layer's last inputs, which are the standings and any context, and the head's last outputs. They are
        # new even to a trained network, and so learn at rates of their own.
        self.standings = stored_by_input(nn.Linear(standings, settings.width, bias=False)) if standings else None
        self.jumps = nn.Linear(settings.width, jumps) if jumps else None
        places, cards = hidden_cards_shape(interface.game)
        self.location_coef, self._standings_kept = settings.location_coef, settings.standings_kept
        self.locations = nn.Linear(settings.width, (places - 1) * cards) if settings.location_coef else None
        for layer in layers:
            nn.init.kaiming_normal_(layer.weight)
        for head in filter(None, (self.head, self.standings, self.jumps, self.locations)):
            nn.init.zeros_(head.weight)
        with torch.no_grad():
            layers[0].weight *= _FIRST_LAYER_SCALE
            self.head.bias[IS_DEFAULT], self.head.bias[SHORTFALL] = settings.prior, -settings.prior
            if self.jumps:
                self.jumps.bias.fill_(_NEW_JUMP)
        stored_by_input(layers[0])

    def forward(self, buffer: RolloutBuffer) -> Forward:
        """Return the logits, and the last hidden layer as the critic's embedding."""
        embedding = from_flags(self._whole_first(), buffer.inputs).add_(self.layers[0].bias).relu_()
        for layer in self.layers[1:]:
            embedding = layer(embedding).relu_()
        return Forward(legal_logits(*self._whole_head(), embedding, buffer), embedding, {})

    def own_loss(self, batch: Any) -> Tensor | float:
        """Return the cross-entropy to the place of each card that another seat holds, or that lies aside."""
        if self.locations is None:
            return 0.0
        places = batch.hidden_cards[:, 1:]
        weights, biases = (x.to(batch.embedding.dtype) for x in (self.locations.weight, self.locations.bias))
        logits = nn.functional.linear(batch.embedding, weights, biases).view(places.shape)
        loss = -(logits.float().log_softmax(1) * places).sum((1, 2)) / places.shape[2]
        batch.log(location_loss=loss)
        return self.location_coef * batch.mean(loss)

    def hidden_matrices(self) -> list[Tensor]:
        """Return all matrices but the head's."""
        return [layer.weight for layer in self.layers]

    def network(self, game: str, tensors: Mapping[str, Array], facts: Mapping[str, Any]) -> Network:
        """Return a `Network`. An input that never came up is still random, so its weights are zeroed."""
        found = self._tensors()
        return Network(game, found | {"first": found["first"] * found["known_inputs"][:, None]} | dict(tensors), facts)

    def stack(self) -> Stack:
        """Return the policy as it now is, for the compiled forward pass."""
        first, *later = ((layer.weight, layer.bias) for layer in self.layers)
        return stack_of([(self._whole_first(), first[1]), *later, self._whole_head()])

    def _whole_first(self) -> Tensor:
        own: Tensor = self.layers[0].weight
        return own if self.standings is None else torch.cat([own.T, self.standings.weight.T]).T

    def _whole_head(self) -> tuple[Tensor, Tensor]:
        if self.jumps is None:
            return self.head.weight, self.head.bias
        return torch.cat([self.head.weight, self.jumps.weight]), torch.cat([self.head.bias, self.jumps.bias])

    def _tensors(self) -> dict[str, Array]:
        weights, (head, head_bias) = [layer.weight.T for layer in self.layers], self._whole_head()
        found = {
            "first": self._whole_first().T,
            "hidden": torch.stack([weights[-1].new_zeros(2 * weights[-1].shape[1:]), *weights[1:]])[1:],
            "biases": torch.stack([layer.bias for layer in self.layers]),
            "head": head.T,
            "head_bias": head_bias,
            **dict(self.named_buffers()),
        }
        return as_arrays(found)

    def load_network(self, network: StoredNetwork) -> None:
        """Take over a stored network. If that is smaller, the further inputs, units and layers change nothing yet."""
        if not isinstance(network, Network):
            name = network.facts["trained"].get("model")
            remedy = f"give its class too, as in --model {name}" if name else "give the run that it was exported from"
            raise InvalidInput(f"the network to start from is stored as ONNX: {remedy}")
        stored = network.tensors
        depth, width = stored["biases"].shape
        if depth > len(self.layers) or width > self.head.in_features:
            raise InvalidInput(
                f"to hold the network to start from, the new one needs at least depth = {depth} and width = {width}"
            )
        first, known_inputs, usual = stored["first"].copy(), stored["known_inputs"].copy(), self.head.out_features
        if network.met_random_jumps and not self.interface.hides_jumps:  # it forgets what those have taught it
            places = [place for place in training_spec_of(network.game).jump_flags if place < len(first)]
            first[places] = known_inputs[places] = 0
        first[self.layers[0].in_features : network.observed] *= self._standings_kept
        state = {"known_inputs": known_inputs, "known_outputs": stored["known_outputs"][: len(self.known_outputs)]}
        head, bias = stored["head"].T, stored["head_bias"]
        state |= {"head.weight": head[:usual], "head.bias": bias[:usual]}
        if self.jumps and len(bias) > usual:
            state |= {"jumps.weight": head[usual:], "jumps.bias": bias[usual:]}
        elif self.jumps:  # each begins as a far less likely next bid
            copies = [-1] * self.jumps.out_features
            state |= {"jumps.weight": head[copies], "jumps.bias": bias[copies] + _NEW_JUMP}
        first, standings = np.split(first, [self.layers[0].in_features])
        state |= {"standings.weight": standings.T} if len(standings) else {}
        layers = list(zip([first, *stored["hidden"]], stored["biases"], strict=True))
        layers += [(np.eye(width), np.zeros(width))] * (len(self.layers) - depth)  # a ReLU passes a ReLU's output on
        for number, (weights, bias) in enumerate(layers):
            state |= {f"layers.{number}.weight": weights.T, f"layers.{number}.bias": bias}
        grow_from(self, state)
