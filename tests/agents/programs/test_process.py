"""The pipes to a running program."""

import pytest

from tricklab.agents.programs.process import Process


def test_a_program_that_reads_nothing_blocks_nobody_and_ends_with_its_child():
    process = Process(["sh", "-c", "sleep 600 & echo ready; wait"], 100)
    assert process.output(60) == b"ready\n"
    process.send(bytes(1_000_000))
    assert (process.output(0.01), process.status(0)) == (b"", None)
    process.end(0)
    with pytest.raises(EOFError):  # the child holds the pipe, so the output ends only once it has
        process.output(60)
