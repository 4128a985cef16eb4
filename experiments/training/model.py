"""The policy and its critic, in torch."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import nullcontext
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tricklab.agents.core.registry import training_spec_of
from tricklab.agents.neural.choices import FEATURES, IS_DEFAULT, SHORTFALL
from tricklab.agents.neural.network import TRAINING, Network, StoredNetwork
from tricklab.envs.self_play import hidden_cards_shape
from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.core.encoding import STANDINGS
from tricklab.simulator.core.standings import StandingFlags

from .acting import Networks, Stack
from .buffer import RolloutBuffer
from .config import Settings
from .interface import Interface
from .sparse import from_flags, legal_logits, stored_by_input

_NEW_JUMP = -8.0  # a jump's first logit, less that of the next bid
_FIRST_LAYER_SCALE = 0.25  # of Kaiming's: random features of sparse flags are noise that must be unlearned
_TRAINING_PARTS = "critic.", "policy.locations."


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
        self.register_buffer("known_inputs", torch.zeros(interface.encoding.flags.length))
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
        inputs, self.embedding_width = interface.encoding.length - standings, settings.width
        sizes = pairwise([inputs] + [settings.width] * settings.depth)
        layers = [nn.Linear(*size) for size in sizes]
        self.layers: Any = nn.ModuleList(layers)
        self.head = nn.Linear(settings.width, FEATURES + interface.shared_output + 1)
        jumps = interface.outputs - interface.shared_output - 1
        # The first layer's last inputs and the head's last outputs. They are new even to a trained network, and so
        # learn at rates of their own.
        self.standings = stored_by_input(nn.Linear(standings, settings.width, bias=False)) if standings else None
        self.jumps = nn.Linear(settings.width, jumps) if jumps else None
        places, cards = hidden_cards_shape(interface.game)
        self.location_coef = settings.location_coef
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
        return _stack_of([(self._whole_first(), first[1]), *later, self._whole_head()])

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
            raise InvalidInput(f"the network to start from needs at least depth = {depth} and width = {width}")
        first, known_inputs, usual = stored["first"].copy(), stored["known_inputs"].copy(), self.head.out_features
        if network.met_random_jumps and not self.interface.hides_jumps:  # it forgets what those have taught it
            places = [place for place in training_spec_of(network.game).jump_flags if place < len(first)]
            first[places] = known_inputs[places] = 0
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


class Critic(nn.Module):
    """The value function. It sees the policy's embedding, where every card lies, and any features of those."""

    def __init__(self, embedding: int, cards: int, width: int) -> None:
        super().__init__()
        self.from_features = nn.Linear(embedding, width)
        self.from_cards = stored_by_input(nn.Linear(cards, width, bias=False))
        self.hidden, self.head = nn.Linear(width, width), nn.Linear(width, 1)

    def forward(self, embedding: Tensor, buffer: RolloutBuffer) -> Tensor:
        """Return a value for each decision."""
        cards = from_flags(self.from_cards.weight, buffer.hidden, buffer.decisions["estimate"])
        mixed = (self.from_features(embedding) + cards).relu_()
        return self.head(self.hidden(mixed).relu_()).squeeze(1).float()

    def stack(self) -> Stack:
        """Return the critic as it now is, for the compiled forward pass."""
        return _stack_of([(x.weight, x.bias) for x in (self.from_cards, self.from_features, self.hidden, self.head)])


def _stack_of(layers: list[tuple[Tensor, Tensor | None]]) -> Stack:
    biases = [np.zeros(len(weights)) if bias is None else bias.detach().cpu().numpy() for weights, bias in layers]
    return [weights.detach().cpu().numpy().T for weights, _ in layers], biases


class ActorCritic(nn.Module):
    """The policy and any critic on one device. Matrices are multiplied in bf16 where it has units for that."""

    def __init__(self, policy: Actor, critic_width: int | None, device: torch.device) -> None:
        """Without a `critic_width` there are no values. A policy with a value head needs no critic."""
        super().__init__()
        self.policy, self.has_values, self.device = policy, critic_width is not None, device
        is_needed, cards = critic_width is not None and not policy.has_value_head, policy.interface.hidden_flags
        self.critic = Critic(policy.embedding_width, cards, critic_width or 0) if is_needed else None
        self.dtype = torch.bfloat16 if _has_bf16(device) else torch.float32
        self.to(device)

    def act(self, buffer: RolloutBuffer) -> Forward:
        """Run the policy on some decisions."""
        with self._autocast():
            return self.policy(buffer)

    def value(self, forward: Forward, buffer: RolloutBuffer) -> Tensor:
        """Return the values of the same decisions, in units of a typical payment."""
        if not self.has_values:
            raise InvalidInput("an algorithm that reads values must set uses_critic = True")
        if self.critic is None:
            return forward.outputs["value"].flatten().float()
        with self._autocast():
            return self.critic(forward.embedding, buffer)

    def in_integers(self) -> Networks:
        """Return the policy and the critic for the compiled tables. For a user's model they are blanks."""
        policy = self.policy.stack() if isinstance(self.policy, Policy) else None
        return Networks.of(self.policy.interface, policy, self.critic.stack() if policy and self.critic else None)

    def training_tensors(self) -> dict[str, Array]:
        """Return the parts of our network that only training needs, for its file: the critic and the locations."""
        own = self.state_dict() if isinstance(self.policy, Policy) else {}
        return as_arrays({TRAINING + name: own[name] for name in own if name.startswith(_TRAINING_PARTS)})

    def load_training_tensors(self, network: StoredNetwork) -> None:
        """Take over each of those parts from a stored network, if it has it and it fits."""
        own = self.training_tensors()
        for part in _TRAINING_PARTS:
            stored = {name: network.tensors.get(name) for name in own if name.startswith(TRAINING + part)}
            if all(_fits(values, own[name]) for name, values in stored.items()):
                grow_from(self, {name.removeprefix(TRAINING): network.tensors[name] for name in stored})

    def _autocast(self) -> Any:
        return torch.autocast(self.device.type, torch.bfloat16) if self.dtype == torch.bfloat16 else nullcontext()

    def trained_weights(self) -> list[Tensor]:
        """Return the parameters that are not frozen."""
        return [weights for weights in self.parameters() if weights.requires_grad]

    def parameter_groups(self) -> dict[str, list[Tensor]]:
        """Return the parameters by how they are optimised. Muon takes the hidden matrices, and Adam all else."""
        critic = [*self.critic.parameters()] if self.critic else []
        layers = [self.critic.from_features, self.critic.from_cards, self.critic.hidden] if self.critic else []
        own = dict(self.policy.named_children()) if isinstance(self.policy, Policy) else {}
        kinds: dict[str, set[Tensor]] = {
            "matrices": {*self.policy.hidden_matrices()},
            "critic's matrices": {layer.weight for layer in layers},
            "critic's others": {*critic},
            **{name: {*own[name].parameters()} if name in own else set() for name in ("standings", "jumps")},
            "others": {*self.parameters()},
        }
        groups: dict[str, list[Tensor]] = {kind: [] for kind in kinds}
        for weights in self.trained_weights():
            groups[next(kind for kind in kinds if weights in kinds[kind])].append(weights)
        return groups


def _fits(stored: Array | None, own: Array) -> bool:
    return stored is not None and stored.ndim == own.ndim and all(np.less_equal(stored.shape, own.shape))


def _has_bf16(device: torch.device) -> bool:
    """Tell whether a device multiplies in bf16 natively. Where that is only emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type != "cpu":
        return False
    has_units = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()  # noqa: SLF001
    # These two follow ATEN_CPU_CAPABILITY and ONEDNN_MAX_CPU_ISA, which can forbid the units' use.
    if not has_units or torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    return torch.ops.mkldnn._is_mkldnn_bf16_supported()  # noqa: SLF001
