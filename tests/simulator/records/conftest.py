import pytest

from tricklab.simulator import read_sheet


@pytest.fixture
def keep(tmp_path):
    """Gives a function that scores a typed sheet, from its text or its bytes."""

    def run(game, content, **options):
        (tmp_path / "typed.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(game, tmp_path / "typed.csv", **options)

    return run
