"""The two kinds of stored network: which a file holds, and what runs each."""

from pathlib import Path

from tricklab.simulator import Game
from tricklab.simulator.support.files import FilePath, as_path

from .evaluator import Evaluator, NetworkEvaluator
from .network import Network, StoredNetwork
from .onnx_network import OnnxNetwork
from .outside_evaluators import OnnxEvaluator


def network_file(path: FilePath) -> Path:
    """Return the file that a name stands for. Where a run has our own network, an ONNX file beside it is an export."""
    if not (path := as_path(path)).is_dir():
        return path
    ours, own_model = path / Network.newest, path / OnnxNetwork.newest
    return own_model if own_model.is_file() and not ours.exists() else ours


def load_network(path: FilePath) -> StoredNetwork:
    """Read and check a network's file, or the newest of a run's folder."""
    file = network_file(path)
    return OnnxNetwork.load(file) if file.suffix.lower() == ".onnx" else Network.load(file)


def evaluator_of(game: Game, network: StoredNetwork) -> Evaluator:
    """Return a new evaluator of a network, for one thread."""
    if isinstance(network, OnnxNetwork):
        return OnnxEvaluator(game, network)
    assert isinstance(network, Network)
    return NetworkEvaluator(game, network)
