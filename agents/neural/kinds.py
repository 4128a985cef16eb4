"""The two kinds of stored network: which a file holds, and what runs each."""

from tricklab.simulator import Game
from tricklab.simulator.support.files import FilePath, as_path

from .compiled_evaluator import NetworkEvaluator
from .evaluator import Evaluator
from .network import Network, StoredNetwork
from .onnx_network import OnnxNetwork
from .outside_evaluators import OnnxEvaluator


def load_network(path: FilePath) -> StoredNetwork:
    """Read and check a network's file, or the newest of a run's folder."""
    file = as_path(path) / OnnxNetwork.newest if (as_path(path) / OnnxNetwork.newest).is_file() else as_path(path)
    return OnnxNetwork.load(file) if file.suffix.lower() == ".onnx" else Network.load(path)


def evaluator_of(game: Game, network: StoredNetwork) -> Evaluator:
    """Return a new evaluator of a network, for one thread."""
    if isinstance(network, OnnxNetwork):
        return OnnxEvaluator(game, network)
    assert isinstance(network, Network)
    return NetworkEvaluator(game, network)
