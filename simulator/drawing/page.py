"""A deal as one HTML page that steps through it a trick at a time."""

from collections.abc import Mapping, Sequence
from html import escape

from ..model.position import Deal
from ..model.scenes import heading
from .faces import definitions
from .table import draw_position

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.45 system-ui, sans-serif }
body { max-width: 860px; margin: 1rem auto; padding: 0 0.8rem; overflow-wrap: anywhere }
svg { font-family: Helvetica, Arial, sans-serif } section svg { width: 100%; height: auto }
nav { display: flex; gap: 0.7rem; align-items: center } nav input { flex: 1; min-width: 0 }
button { font: inherit; padding: 0.3rem 1rem } h2 { font-size: 1.1rem; margin: 0.7rem 0 0.4rem }
p { border-left: 4px solid #e0a526; padding-left: 0.7rem } [hidden] { display: none }
"""
# Without scripts the steps stand one below the other.
_SCRIPT = """
const steps = [...document.querySelectorAll("section")], [back, slider, next] = document.querySelector("nav").children;
function show(step) {
  slider.value = step;
  steps.forEach((section, place) => section.hidden = place != slider.value);
  back.disabled = slider.value == 0;
  next.disabled = slider.value == slider.max;
}
back.onclick = () => show(+slider.value - 1);
next.onclick = () => show(+slider.value + 1);
slider.oninput = () => show(slider.value);
onkeydown = event => event.target != slider && ({ArrowLeft: back, ArrowRight: next})[event.key]?.click();
slider.parentNode.hidden = false;
show(+location.hash.slice(1) || 0);
"""


def _stops(deal: Deal) -> dict[int, str]:
    """By the number of moves made."""
    seats, made = deal.game.seats, len(deal.moves)
    first_lead = made - seats * sum(deal.tricks) - len(deal.trick)
    stops = {first_lead: "Before the first lead" if made > first_lead else "After the last move"}
    stops |= {first_lead + seats * trick: f"Trick {trick}" for trick in range(1, sum(deal.tricks) + 1)}
    return dict(sorted(({made: "After the last move"} | stops | {0: "The cards as dealt"}).items()))


def as_page(deal: Deal, names: Sequence[str] | None, notes: Mapping[int, str]) -> str:
    sections, told = [], 0
    for made, title in _stops(deal).items():
        picture = draw_position(deal.before(made + 1), names, in_page=True, sums_up=False)
        remarks = [f"<p>{escape(note)}</p>" for number, note in sorted(notes.items()) if told < number <= made]
        sections.append(f"<section><h2>{title}</h2>{picture}{''.join(remarks)}</section>")
        told = made
    if deal.is_over and any(deal.tricks):
        sections.append(f"<section><h2>The whole deal</h2>{draw_position(deal, names, in_page=True)}</section>")
    body = "\n".join(sections)
    slider = f'<input type="range" aria-label="Step" max="{len(sections) - 1}" value="0">'
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(heading(deal))}</title><style>{_STYLE}</style>
<svg width="0" height="0" style="position: absolute" aria-hidden="true">{definitions(body)}</svg>
<nav hidden><button>Back</button>{slider}<button>Next</button></nav>
{body}
<script>{_SCRIPT}</script></html>
"""
