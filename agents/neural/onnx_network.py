"""A network as an ONNX file: how a user's model is stored, and how any network is exported.

The graph takes `observations`, and ours also `features`. Its output `logits` has a number for each action. The
network's tensors are its initialisers; those that no node reads are in the metadata, since runtimes warn of them.
"""

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from safetensors.numpy import load, save

from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array
from tricklab.simulator.model.encoding import ENCODINGS, Encoding
from tricklab.simulator.support.files import FilePath, as_path, read_bytes, write_atomically
from tricklab.simulator.support.formats import Format, check_format, parse_json

from .choices import FEATURES
from .migration import migrated_header
from .network import MAX_FILE_BYTES, StoredNetwork, check_tensors, digest_of, outputs_of, read_header

ONNX_FORMAT = Format("tricklab-onnx", 2)
OPSET = 18
LEFT_OUT = -10_000.0  # added to the logit of an action that a network doesn't choose among
_UNREAD = "tricklab_tensors"  # safetensors, in Base64
_FATAL = 4  # onnxruntime's least talkative level: its errors reach us as exceptions

_SESSIONS: WeakKeyDictionary["OnnxNetwork", Any] = WeakKeyDictionary()  # kept apart, so that an agent can be pickled


def require_onnx(purpose: str, *modules: str) -> None:
    """Raise InvalidInput unless the extra for ONNX is installed."""
    if not all(map(find_spec, ("onnx", "onnxruntime", *modules))):
        raise InvalidInput(f"{purpose} needs onnx and onnxruntime: install tricklab with its extra [onnx]")


def first_line(error: BaseException) -> str:
    """Return an outside library's complaint in one line."""
    return f"{type(error).__name__}: {next(iter(str(error).strip().splitlines()), '')[:300]}"


@dataclass(frozen=True, eq=False)
class OnnxNetwork(StoredNetwork):
    """A network of any architecture, which onnxruntime runs."""

    graph: bytes
    """A serialised ONNX model, without its initialisers and metadata."""

    newest = "model.onnx"

    @property
    def has_features(self) -> bool:
        """Whether it is ours, and takes the moves' features as a second input."""
        return len(self._session.get_inputs()) > 1

    def run(self, inputs: Mapping[str, Array]) -> Array:
        """Return the logits by [row, action]."""
        return self._session.run(["logits"], dict(inputs))[0]

    def save(self, path: FilePath) -> None:
        """Write the network to an ONNX file."""
        write_atomically(path, [self._serialised()])

    @property
    def _session(self) -> Any:
        import onnxruntime

        if self not in _SESSIONS:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads, options.log_severity_level = 1, _FATAL  # the cores are for our own workers
            _SESSIONS[self] = onnxruntime.InferenceSession(self._serialised(), options, ["CPUExecutionProvider"])
        return _SESSIONS[self]

    def _serialised(self) -> bytes:
        import onnx

        model = onnx.load_from_string(self.graph)
        unread = {name: values for name, values in self.tensors.items() if name.encode() not in self.graph}
        for name in sorted(self.tensors.keys() - unread.keys()):
            model.graph.initializer.append(onnx.numpy_helper.from_array(self.tensors[name], name))
        header = {**ONNX_FORMAT.stamp(), "game": self.game, "encoding": self.encoding, **self.facts}
        told = {"game": self.game, "encoding": self.encoding, _UNREAD: base64.b64encode(save(unread)).decode()}
        onnx.helper.set_model_props(model, told | {"tricklab": json.dumps(header | {"sha256": self.sha256})})
        return model.SerializeToString()

    @classmethod
    def load(cls, file: FilePath) -> Self:
        """Read an ONNX file that tricklab wrote, and try its graph."""
        require_onnx(f"the network in {file}")
        import onnx

        content = read_bytes(file, MAX_FILE_BYTES)
        try:
            model = onnx.load_from_string(content)
            if not (told := [entry.value for entry in model.metadata_props if entry.key == "tricklab"]):
                raise InvalidInput("it was not written by tricklab")
            check_format(header := parse_json(told[0]), ONNX_FORMAT)
            tensors, graph = split_model(model)
            if header.get("sha256") != digest_of(tensors):
                raise InvalidInput("it is damaged: its numbers don't match their checksum")
            header = header if header["version"] >= 2 else migrated_header(header)
            network = cls(*read_header(header, tensors, ENCODINGS), graph, file=as_path(file))
            _check(network)
        except InvalidInput as error:
            raise InvalidInput(f"cannot use {file}: {error}") from None
        except Exception as error:  # protobuf's and onnxruntime's own have no common base
            raise InvalidInput(f"cannot use {file}: it is damaged, or no ONNX file ({first_line(error)})") from None
        return network


def split_model(model: Any) -> tuple[dict[str, Array], bytes]:
    """Take an ONNX model apart, into an `OnnxNetwork`'s tensors and graph."""
    import onnx

    if any(map(onnx.external_data_helper.uses_external_data, model.graph.initializer)):
        raise InvalidInput("it names other files for its weights (ONNX external data), and must hold them itself")
    tensors = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    for unread in (entry.value for entry in model.metadata_props if entry.key == _UNREAD):
        tensors |= load(base64.b64decode(unread))
    del model.graph.initializer[:], model.metadata_props[:]
    return tensors, model.SerializeToString()


def _check(network: OnnxNetwork) -> None:
    encoding = Encoding(type(network.rules), network.encoding)
    inputs = {"observations": np.zeros((2, encoding.length), np.float32)}
    if network.has_features:
        inputs["features"] = np.zeros((2, encoding.actions, FEATURES + 1), np.float32)
    outputs = outputs_of(network) if network.has_features else encoding.actions
    check_tensors(network, {"known_outputs": (outputs,)})
    if (shape := network.run(inputs).shape) != (2, encoding.actions):
        raise InvalidInput(f"its logits for two rows must be of shape {(2, encoding.actions)}, and are of {shape}")
