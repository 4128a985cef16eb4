"""The policy and its critic, in torch."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from itertools import pairwise
from math import prod
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tricklab.agents.neural.choices import FEATURES, IS_DEFAULT, SHORTFALL
from tricklab.agents.neural.network import Network, StoredNetwork
from tricklab.envs.self_play import hidden_cards_shape
from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.encoding import Encoding

from .config import Settings
from .decisions import Interface
from .muon import Muon

_FIRST_LAYER_SCALE = 0.25  # of Kaiming's: random features of sparse flags are noise that must be unlearned


def as_arrays(tensors: Mapping[str, Tensor]) -> dict[str, Array]:
    """Return copies of some tensors in NumPy."""
    return {name: np.array(tensor.detach().cpu().numpy(), order="C") for name, tensor in tensors.items()}


class Forward(NamedTuple):
    """What a policy makes of some observations."""

    head: Tensor  # a weight for each move feature, and then a number for each output: see `choices.logit_of`
    embedding: Tensor  # for the critic
    outputs: Mapping[str, Tensor]  # a user's model's own, by name


class Actor(nn.Module, ABC):
    """A policy in training: ours, or a user's model. Its `forward` returns a `Forward`.

    `known_inputs` marks the flags of the compact observation that have come up, and `known_outputs` its own outputs.
    """

    known_inputs: Tensor
    known_outputs: Tensor
    embedding_width: int
    has_value_head = False

    def __init__(self, interface: Interface) -> None:
        super().__init__()
        self.register_buffer("known_inputs", torch.zeros(Encoding(type(interface.game), "compact").length))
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
    """Our actor: a ReLU network over the compact observation alone."""

    def __init__(self, interface: Interface, settings: Settings) -> None:
        super().__init__(interface)
        inputs, outputs, self.embedding_width = interface.encoding.length, interface.outputs, settings.width
        sizes = pairwise([inputs] + [settings.width] * settings.depth)
        layers = [nn.Linear(*size) for size in sizes]
        self.layers: Any = nn.ModuleList(layers)
        self.head = nn.Linear(settings.width, FEATURES + outputs)
        for layer in layers:
            nn.init.kaiming_normal_(layer.weight)
        nn.init.zeros_(self.head.weight)
        with torch.no_grad():
            layers[0].weight *= _FIRST_LAYER_SCALE
            self.head.bias[IS_DEFAULT], self.head.bias[SHORTFALL] = settings.prior, -settings.prior

    def forward(self, observations: Tensor) -> Forward:
        """Return the head, and the last hidden layer as the critic's embedding."""
        embedding = observations
        for layer in self.layers:
            embedding = layer(embedding).relu_()
        return Forward(self.head(embedding), embedding, {})

    def hidden_matrices(self) -> list[Tensor]:
        """Return all matrices but the head's."""
        return [layer.weight for layer in self.layers]

    def network(self, game: str, tensors: Mapping[str, Array], facts: Mapping[str, Any]) -> Network:
        """Return a `Network`. An input that never came up is still random, so its weights are zeroed."""
        weights = [layer.weight.T for layer in self.layers]
        found = {
            "first": weights[0] * self.known_inputs[:, None],
            "hidden": torch.stack([weights[-1].new_zeros(2 * weights[-1].shape[1:]), *weights[1:]])[1:],
            "biases": torch.stack([layer.bias for layer in self.layers]),
            "head": self.head.weight.T,
            "head_bias": self.head.bias,
            **dict(self.named_buffers()),
        }
        return Network(game, as_arrays(found) | dict(tensors), facts)

    def load_network(self, network: StoredNetwork) -> None:
        """Take over the weights of a stored network of the same shape."""
        if not isinstance(network, Network):
            name = network.facts["trained"].get("model")
            remedy = f"give its class too, as in --model {name}" if name else "give the run that it was exported from"
            raise InvalidInput(f"the network to start from is stored as ONNX: {remedy}")
        stored = network.tensors
        if stored["biases"].shape != (len(self.layers), self.head.in_features):
            depth, width = stored["biases"].shape
            raise InvalidInput(f"the network to start from needs the settings depth = {depth} and width = {width}")
        state = {name: stored[name] for name in ("known_inputs", "known_outputs")}
        state |= {"head.weight": stored["head"].T, "head.bias": stored["head_bias"]}
        for depth, weights in enumerate([stored["first"], *stored["hidden"]]):
            state |= {f"layers.{depth}.weight": weights.T, f"layers.{depth}.bias": stored["biases"][depth]}
        self.load_state_dict({name: torch.tensor(values) for name, values in state.items()})


class Critic(nn.Module):
    """The value function. It sees the policy's embedding, and where every card lies."""

    def __init__(self, embedding: int, cards: int, width: int) -> None:
        super().__init__()
        self.from_features, self.from_cards = nn.Linear(embedding, width), nn.Linear(cards, width, bias=False)
        self.hidden, self.head = nn.Linear(width, width), nn.Linear(width, 1)

    def forward(self, embedding: Tensor, cards: Tensor) -> Tensor:
        """Return a value for each row."""
        mixed = (self.from_features(embedding) + self.from_cards(cards)).relu_()
        return self.head(self.hidden(mixed).relu_()).squeeze(1).float()


class ActorCritic(nn.Module):
    """The policy and any critic on one device. Matrices are multiplied in bf16 where it has units for that."""

    def __init__(self, policy: Actor, game: Game, critic_width: int | None, device: torch.device) -> None:
        """Without a `critic_width` there are no values. A policy with a value head needs no critic."""
        super().__init__()
        self.policy, self.has_values, self.device = policy, critic_width is not None, device
        cards = prod(hidden_cards_shape(game))
        is_needed = critic_width is not None and not policy.has_value_head
        self.critic = Critic(policy.embedding_width, cards, critic_width or 0) if is_needed else None
        self.dtype = torch.bfloat16 if _has_bf16(device) else torch.float32
        self.to(device)

    def act(self, observations: Array) -> Forward:
        """Run the policy on some observations."""
        return self.policy(
            self._as_input(observations, self.dtype if isinstance(self.policy, Policy) else torch.float32)
        )

    def value(self, forward: Forward, hidden_cards: Array) -> Tensor:
        """Return the values, in units of a typical score."""
        if not self.has_values:
            raise InvalidInput("an algorithm that reads values must set uses_critic = True")
        if self.critic is None:
            return forward.outputs["value"].flatten().float()
        return self.critic(forward.embedding, self._as_input(hidden_cards, self.dtype).flatten(1))

    def autocast(self) -> Any:
        """Return the context that `act` and `value` must be called in. It multiplies matrices in `dtype`."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def _as_input(self, flags: Array, dtype: torch.dtype) -> Tensor:
        return torch.from_numpy(flags).to(self.device).to(dtype)

    def trained_weights(self) -> list[Tensor]:
        """Return the parameters that are not frozen."""
        return [weights for weights in self.parameters() if weights.requires_grad]

    def optimisers(self) -> list[torch.optim.Optimizer]:
        """Return Muon for the hidden matrices, and Adam for the rest. The schedule sets their rates."""
        layers = [self.critic.from_features, self.critic.from_cards, self.critic.hidden] if self.critic else []
        hidden = {*self.policy.hidden_matrices(), *(layer.weight for layer in layers)}
        matrices, rest = ([p for p in self.trained_weights() if (p in hidden) == kind] for kind in (True, False))
        return [Muon([{"params": matrices}], self.dtype), torch.optim.Adam([{"params": rest}], fused=True)]


def _has_bf16(device: torch.device) -> bool:
    """Tell whether a device multiplies in bf16 natively. Where that is only emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    has_units = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()  # noqa: SLF001
    # These two follow ATEN_CPU_CAPABILITY and ONEDNN_MAX_CPU_ISA, which can forbid the units' use.
    if not has_units or torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    return torch.ops.mkldnn._is_mkldnn_bf16_supported()  # noqa: SLF001
