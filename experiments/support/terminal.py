"""Tables and progress bars. Users' text is never read as markup."""

import io
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

_NOTEBOOK_PAUSE = 0.5  # seconds between two drawings
_RULE = box.SIMPLE_HEAD.head_row_horizontal


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> Group:
    """Return a titled table. The first `labels` columns are text, and the others numbers."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(header):
        grid.add_column(Text(name), justify="left" if place < labels else "right", overflow="fold")
    for row in rows:
        grid.add_row(*map(Text, row))
    return Group(Text(f"\n{title}", style="italic"), grid)


def show(content: RenderableType) -> None:
    """Print to standard output."""
    console = Console()
    if not console.is_terminal:
        console.width = 200  # a file or a pipe has no edge to wrap at
    console.print(content)


def as_text(*parts: RenderableType) -> str:
    """Render some parts as plain text, without colours."""
    text = io.StringIO()
    console = Console(file=text, width=200, force_jupyter=False, color_system=None)
    console.print(Group(*(Text(part) if isinstance(part, str) else part for part in parts)))
    rendered = "\n".join(line.rstrip() for line in text.getvalue().splitlines())
    # Windows gives a script's redirected output an old code page, in which `print` would fail on a table's rule.
    can_print_rule = _RULE.encode(getattr(sys.stdout, "encoding", None) or "utf-8", "ignore")
    return rendered if can_print_rule else rendered.replace(_RULE, "-")


def _live_console(wanted: bool) -> Console | None:
    """Return a console that can redraw a line, if standard error is a terminal. Jupyter's can't."""
    return Console(stderr=True, force_jupyter=False) if wanted and sys.stderr and sys.stderr.isatty() else None


def _is_in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


@contextmanager
def _notebook_line() -> Iterator[Callable[[float, str], None]]:
    """Gives the function that redraws a bar and its text in the running cell. Both are gone in the end."""
    handle, due = sys.modules["IPython.display"].DisplayHandle(), time.monotonic() + _NOTEBOOK_PAUSE
    handle.display({"text/plain": ""}, raw=True)

    def draw(share: float, text: str) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + _NOTEBOOK_PAUSE
            page = f'<progress value="{share:.3f}"></progress> {escape(text)}'
            handle.update({"text/plain": text, "text/html": page}, raw=True)

    try:
        yield draw
    finally:
        handle.update({"text/plain": ""}, raw=True)


@contextmanager
def progress_bar(description: str, total: int, wanted: bool) -> Iterator[Callable[[int], None]]:
    """Gives the function that moves the bar on. Any thread may call it."""
    if wanted and _is_in_notebook():
        done, lock = 0, threading.Lock()
        with _notebook_line() as draw:

            def advance(steps: int) -> None:
                nonlocal done
                with lock:
                    done += steps
                    draw(done / total, f"{description}: {done:,} of {total:,}")

            yield advance
        return
    if not (console := _live_console(wanted)):
        yield lambda steps: None
        return
    from rich.progress import Progress

    with Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps: bar.advance(task, steps)


@contextmanager
def status_line(wanted: bool) -> Iterator[Callable[[float, str], None]]:
    """Gives the function that rewrites a line at the foot of the terminal, from the share that is done and a text."""
    if wanted and _is_in_notebook():
        with _notebook_line() as draw:
            yield draw
    elif console := _live_console(wanted):
        from rich.live import Live

        with Live(console=console, transient=True, auto_refresh=False, redirect_stdout=False) as live:
            yield lambda share, text: live.update(Text(f"{share:.0%}: {text}"), refresh=True)
    else:
        yield lambda share, text: None
