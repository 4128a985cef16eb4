"""A league: the learner's earlier selves, and any other agents, as one opponent."""

from collections.abc import Sequence

from tricklab.agents import Agent
from tricklab.simulator import InvalidInput
from tricklab.simulator.support.errors import quoted, real_number, switch

MAX_MEMBERS = 256


class League:
    """A pool of opponents for `train`. Give it in `opponents`, and in each iteration one member takes its seats.

    The members are the network that the run began from, the snapshots of the learning network that are stored at each
    point of the learning curve, and any other agents.

    Args:
        agents: The further members, as agents or their names, such as other runs' folders. There may be up to 256.
        by_results: Whether a member is drawn more often the better it does against the learner. Otherwise all are
            equally likely.
        oddness: If it is above 0, the snapshots bid timidly in some deals and wildly in others. Their logits are
            shifted by up to this much for that.
    """

    def __init__(self, agents: Sequence[str | Agent] = (), *, by_results: bool = True, oddness: float = 0.0) -> None:
        if not isinstance(agents, list | tuple) or len(agents) > MAX_MEMBERS:
            raise InvalidInput(f"a league takes a list of up to {MAX_MEMBERS} agents, not {quoted(agents)}")
        self.agents, self.by_results = list(agents), switch("by_results", by_results)
        self.oddness = real_number("oddness", oddness, 0, 1000)
