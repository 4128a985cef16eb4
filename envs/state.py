"""The records that the environments' compiled loop works on."""

import numpy as np

from tricklab.simulator.compiled.struct import Array, Struct, field
from tricklab.simulator.core.state import MAX_PLAYERS

DRAWN, EVERYONE = -1, -2  # in place of the learner's seat

USUAL, GIVEN_CARDS, GIVEN_STANDINGS = range(3)  # how an episode begins

# What a table is doing. The compiled loop moves it on from the first three.
DEALING, PLAYING, SCORED, ASKING, SCORING, STUCK, DECIDING, ENDED = range(8)


class Setup(Struct):
    """What all tables of an environment share."""

    by_matches: bool = field(np.bool_)
    first_deal: int = field(np.int16)  # of a match, from 0
    encoding: int = field(np.int8)
    is_strict: bool = field(np.bool_)  # an illegal action is refused, and doesn't end the episode
    resets_at_once: bool = field(np.bool_)  # an episode that ends is followed by the next within the same step
    skips_forced: bool = field(np.bool_)
    reward: int = field(np.int8)
    tells_agents: bool = field(np.bool_)  # some of them are to hear of each finished deal
    illegal_reward: float = field(np.float64)
    phases: int = field(np.int64)  # the set in which the learner decides
    situations: int = field(np.int64)  # the set that the filters let through
    most_tries: int = field(np.int64)  # to find an episode in which the learner has a decision
    agents: Array = field(np.int8, MAX_PLAYERS)  # by steps to the learner's left; at 0 its helper
    policies: Array = field(np.int8, MAX_PLAYERS)  # by agent


class Table(Struct):
    """The bookkeeping of one table of an environment. Its deal is kept beside it."""

    card_key: int = field(np.int64)
    rng_key: int = field(np.int64)
    index: int = field(np.int64)  # of this episode among those of its seed
    playing: int = field(np.int64)  # as an agent's memory counts deals and matches
    status: int = field(np.int8)
    is_stale: bool = field(np.bool_)  # its observation has still to be written
    order: int = field(np.int64)  # of the suits in that observation
    first_actions: int = field(np.int64)  # the legal ones below 64, as bits
    is_legal: bool = field(np.bool_)  # the last action

    start: int = field(np.int8)  # USUAL, or what `reset` was given for this episode
    wanted_seat: int = field(np.int8)
    tries: int = field(np.int64)
    learner: int = field(np.int8)  # a player, or EVERYONE
    seat: int = field(np.int8)  # the learner's now, or else the mover's
    player: int = field(np.int8)  # the one at that seat
    agent_of: Array = field(np.int8, MAX_PLAYERS)  # by player
    asked: int = field(np.int8)  # the agent that it waits for

    has_decision: bool = field(np.bool_)
    has_rolled_on: bool = field(np.bool_)  # into this episode, within the step that ended the last
    has_earned: bool = field(np.bool_)  # some reward has not been paid out
    has_acted: bool = field(np.bool_)
    was_illegal: bool = field(np.bool_)
    earned: Array = field(np.float64, MAX_PLAYERS)  # by player: the reward that has not been paid out
    scores: Array = field(np.int64, MAX_PLAYERS)  # by player, over the episode


class Report(Struct):
    """What Python reads of a table after every step. It is a row of a plain array, which is quicker to read."""

    has_ended: int = field(np.int64)
    seat: int = field(np.int64)
    was_illegal: int = field(np.int64)
    score: int = field(np.int64)  # the learner's, over the episode
    player: int = field(np.int64)
