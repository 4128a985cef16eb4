"""Writes our own network as an ONNX graph, without torch."""

from functools import lru_cache

import numpy as np

from tricklab.simulator.model.encoding import Encoding

from ..core.goal import POINTS
from .choices import FEATURES
from .network import CONTEXT_FACTS, Network, StoredNetwork, input_entries
from .onnx_network import LEFT_OUT, OPSET, OnnxNetwork, require_onnx


@lru_cache(maxsize=4)
def as_onnx(network: StoredNetwork) -> OnnxNetwork:
    """Return any network as ONNX. In ours, an action's logit is that of `choices.logit_of`.

    The inputs of its context are left out, and so are the standings if it plays for points.
    """
    if isinstance(network, OnnxNetwork):
        return network
    assert isinstance(network, Network)
    require_onnx("exporting")
    from onnx import TensorProto, helper

    own, (tensors, facts) = dict(network.tensors), input_entries(network.heuristic)
    facts["encoding"] = "extended" if network.has_context and network.goal == POINTS else network.encoding
    encoding = Encoding(type(network.rules), facts["encoding"])
    own |= {name: own[name][: encoding.length] for name in ("first", "known_inputs")}
    tensors |= {name: own[name] for name in ("known_inputs", "known_outputs")}
    nodes = []

    def linear(source: str, name: str, weights: np.ndarray, bias: np.ndarray) -> str:
        tensors.update({f"{name}.weight": np.ascontiguousarray(weights), f"{name}.bias": bias})
        nodes.append(helper.make_node("Gemm", [source, f"{name}.weight", f"{name}.bias"], [name]))
        return name

    last = "observations"
    for depth, layer in enumerate(zip([own["first"], *own["hidden"]], own["biases"], strict=True)):
        nodes.append(helper.make_node("Relu", [linear(last, f"layer{depth}", *layer)], [last := f"hidden{depth}"]))
    columns = FEATURES + np.minimum(np.arange(encoding.actions), len(own["known_outputs"]) - 1)
    jumps = len(own["known_outputs"]) > network.shared_output + 1
    linear(last, "by_action" if jumps else "own", own["head"][:, columns], own["head_bias"][columns])
    if jumps:  # the lowest bid that is not left out has the shared output
        is_bid = np.arange(encoding.actions) >= network.shared_output
        tensors |= {"is_bid": is_bid.astype(np.float32), "one": np.ones((), np.float32), "across": np.array(1)}
        tensors |= {"mark": np.array(FEATURES), "shared": np.array([network.shared_output])}
        nodes += [
            helper.make_node("Gather", ["features", "mark"], ["left_out"], axis=2),
            helper.make_node("Sub", ["one", "left_out"], ["offered"]),
            helper.make_node("Mul", ["offered", "is_bid"], ["bids"]),
            helper.make_node("CumSum", ["bids", "across"], ["bids_so_far"]),
            helper.make_node("Equal", ["bids_so_far", "one"], ["is_next_bid"]),
            helper.make_node("Gather", ["by_action", "shared"], ["next_bid"], axis=1),
            helper.make_node("Where", ["is_next_bid", "next_bid", "by_action"], ["own"]),
        ]
    # One more feature than in training marks the actions that are left out. Its weight is a constant.
    bias = np.append(own["head_bias"][:FEATURES], np.float32(LEFT_OUT))
    linear(last, "feature_weights", np.pad(own["head"][:, :FEATURES], ((0, 0), (0, 1))), bias)
    tensors["last_axis"] = np.array([2], np.int64)
    nodes += [
        helper.make_node("Unsqueeze", ["feature_weights", "last_axis"], ["column"]),
        helper.make_node("MatMul", ["features", "column"], ["products"]),
        helper.make_node("Squeeze", ["products", "last_axis"], ["merits"]),
        helper.make_node("Add", ["own", "merits"], ["logits"]),
    ]
    sizes = {"observations": [encoding.length], "features": [encoding.actions, FEATURES + 1]}
    *inputs, output = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["rows", *shape])
        for name, shape in (sizes | {"logits": [encoding.actions]}).items()
    )
    model = helper.make_model_gen_version(
        helper.make_graph(nodes, "tricklab", inputs, [output]),
        producer_name="tricklab",
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    kept = {name: value for name, value in network.facts.items() if name not in CONTEXT_FACTS}
    return OnnxNetwork(network.game, tensors, kept | facts, model.SerializeToString())
