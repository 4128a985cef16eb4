"""Networks that draw their moves."""

import numpy as np
import pytest
from scipy.special import softmax

from tricklab.agents import Learned, PolicyAgent, export_onnx, load_agent
from tricklab.agents.neural.agent import shipped
from tricklab.simulator import InvalidInput, Skat

VIEW = Skat().view(0, "CJ SJ CA CT CK C9 SA ST H7 D7", "pass pass 18 clubs hand")


def rising(observations, masks):
    return np.arange(masks.shape[1]) / 4 * masks


@pytest.mark.parametrize("kind", ["ours", "onnx", "policy"])
def test_moves_are_drawn_by_the_softmax_of_the_logits(kind, tmp_path):
    export_onnx("net", tmp_path / "net.onnx", Skat())
    names = {"ours": "net:temperature=4", "onnx": f"{tmp_path}/net.onnx:temperature=4"}
    agent = load_agent(names.get(kind, PolicyAgent(rising, temperature=4)), Skat())
    moves = [Skat().move_code(move) for move in agent.act_batch([VIEW] * 4000, range(4000))]
    expected = softmax(agent.logits([VIEW])[0] / 4)
    assert 0.1 < expected.max() < 0.8
    assert np.bincount(moves, minlength=len(expected)) / 4000 == pytest.approx(expected, abs=0.025)


def test_it_is_another_version_and_does_not_go_with_search():
    assert load_agent("net@1:temperature=1", Skat()).version == load_agent("net@1", Skat()).version + "+temperature1"
    with pytest.raises(InvalidInput, match="searches can't have a temperature"):
        Learned(shipped("skat").network.file, worlds=8, temperature=1)
    with pytest.raises(InvalidInput, match="temperature must be a number from 0"):
        load_agent("net:temperature=-1", Skat())
