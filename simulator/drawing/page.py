"""A deal as one HTML page that steps through it a trick at a time."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from .faces import definitions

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


class Step(NamedTuple):
    """One picture of the page."""

    title: str
    picture: str  # SVG, drawn `in_page`
    remarks: Sequence[str]


def as_page(title: str, steps: Sequence[Step]) -> str:
    """Return a whole HTML document that shows one step at a time."""
    sections = []
    for step in steps:
        remarks = "".join(f"<p>{escape(remark)}</p>" for remark in step.remarks)
        sections.append(f"<section><h2>{escape(step.title)}</h2>{step.picture}{remarks}</section>")
    body = "\n".join(sections)
    slider = f'<input type="range" aria-label="Step" max="{len(sections) - 1}" value="0">'
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title><style>{_STYLE}</style>
<svg width="0" height="0" style="position: absolute" aria-hidden="true">{definitions(body)}</svg>
<nav hidden><button>Back</button>{slider}<button>Next</button></nav>
{body}
<script>{_SCRIPT}</script></html>
"""
