"""A score sheet as an HTML table, in the colours of the page around it."""

from html import escape

from .scene import SheetScene

_STYLE = """<style>
.tricklab-sheet { border-collapse: collapse; font-variant-numeric: tabular-nums; color: inherit }
.tricklab-sheet caption { caption-side: bottom; text-align: left; padding: 0.4em 0; color: inherit }
.tricklab-sheet th, .tricklab-sheet td { padding: 0.2em 0.6em; text-align: right; border-bottom: 1px solid #8885 }
.tricklab-sheet .words { text-align: left } .tricklab-sheet .first { border-left: 1px solid #8888 }
.tricklab-sheet .gain { background: #2da44e38 } .tricklab-sheet .loss { background: #e5484d38 }
.tricklab-sheet .total { font-weight: bold }
</style>"""


def _cell(value: object, kind: str = "", tag: str = "td", span: str = "") -> str:
    return f'<{tag} class="{kind}"{span}>{"" if value is None else escape(str(value))}</{tag}>'


def draw_sheet(sheet: SheetScene) -> str:
    """Return a score sheet as an HTML table with its style."""
    footer = "<br>".join(map(escape, sheet.footer))
    if not sheet.rows:
        return f"<p>{footer}</p>"
    first = sheet.rows[0]
    parts, has_working = [*first.by_player, "score", "total"], first.working is not None
    words = {name: "words" * any(isinstance(row.about[name], str) for row in sheet.rows) for name in first.about}
    top = [_cell(name, kind, "th", ' rowspan="2"') for name, kind in words.items()]
    top += [_cell(name, "first words", "th", f' colspan="{len(parts)}"') for name in sheet.names]
    top += [_cell("working", "first words", "th", ' rowspan="2"')] * has_working
    lines = [top, [_cell(part, "first" * (part == parts[0]), "th") for _ in sheet.names for part in parts]]
    for row, totals in zip(sheet.rows, sheet.totals, strict=True):
        cells = [_cell(value, words[name]) for name, value in row.about.items()]
        for player, score in enumerate(row.scores):
            own: list[tuple[object, str]] = [(values[player], "") for values in row.by_player.values()]
            own += [(f"{score:+}", "gain" if score > 0 else "loss") if score else ("", ""), (totals[player], "total")]
            cells += [_cell(value, kind + " first" * (place == 0)) for place, (value, kind) in enumerate(own)]
        lines.append(cells + [_cell(row.working, "first words")] * has_working)
    body = "".join(f"<tr>{''.join(cells)}</tr>" for cells in lines)
    return f'{_STYLE}<table class="tricklab-sheet"><caption>{footer}</caption>{body}</table>'
