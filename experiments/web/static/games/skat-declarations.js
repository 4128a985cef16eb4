// Skat's declarations: in words, and as a choice of a game and its terms.

import { app } from "../app.js";
import { SUIT_LETTERS, sign, suitName } from "../cards.js";
import { h } from "../dom.js";
import { capitalised, t } from "../language.js";
import { chip } from "../widgets.js";

const TERMS = ["hand", "schneider", "schwarz", "ouvert", "spitze"];
const KINDS = [...Object.keys(SUIT_LETTERS), "grand", "null", "saxon", "revolution"];
const AS_SAID = ["ouvert", "hand", "schneider", "schwarz", "spitze", "rum"];

/** @param {string} move Any of Skat's moves but a card, or a sheet's word for a game. */
export function inWords(move) {
  if (/^\d/.test(move)) return move;
  const [first, ...terms] = move.split(" ");
  // Officially an open game with trumps is always a hand game, so players don't say that.
  const isImplied = first !== "null" && terms.includes("ouvert") && !app.state.room?.rules.free_announcements;
  const said = AS_SAID.filter((term) => terms.includes(term) && !(isImplied && term === "hand"));
  const name = first in SUIT_LETTERS ? capitalised(suitName(first)) : t(`skat.${first}`);
  return [name, ...said.map((term) => t(`skat.${term}`))].join(" ");
}

/** @param {string} move */
export const withSign = (move) => [sign(move.split(" ")[0]), inWords(move)];

/** @type {(among: Declaration[], terms: string[]) => Declaration} The one whose terms differ least from some. */
function nearest(among, terms) {
  const distance = (/** @type {Declaration} */ own) =>
    TERMS.filter((x) => own.terms.includes(x) !== terms.includes(x)).length;
  return among.reduce((best, own) => (distance(own) < distance(best) ? own : best));
}

/**
 * Buttons for the kinds of game, and for the terms. All are there from the start, so that none moves.
 * A term brings along those that it implies. Another kind keeps the terms that it can, and never gains one.
 * @param {Declaration[]} all
 * @param {Declaration | undefined} chosen
 * @param {(declaration: Declaration) => void} choose
 */
export function declarationPicker(all, chosen, choose) {
  const terms = chosen?.terms ?? [];
  const ofKind = (/** @type {string | undefined} */ kind) => all.filter((own) => own.kind === kind);
  const kinds = KINDS.filter((kind) => ofKind(kind).length).map((kind) => {
    const plainest = nearest(ofKind(kind), []);
    // What a Revolution has by its nature was not chosen.
    const wished = terms.filter((term) => !nearest(ofKind(chosen?.kind), []).terms.includes(term));
    const allowed = [...wished, ...plainest.terms];
    const within = ofKind(kind).filter((own) => own.terms.every((term) => allowed.includes(term)));
    const props = { class: ["chip", plainest.is_overbid && "doubtful"], "data-next": !chosen };
    return chip(`kind ${kind}`, withSign(kind), chosen?.kind === kind, () => choose(nearest(within, allowed)), props);
  });
  const varies = (/** @type {string} */ term) => new Set(all.map((own) => own.terms.includes(term))).size > 1;
  const toggles = TERMS.filter(varies).map((term) => {
    const isOn = terms.includes(term);
    const others = ofKind(chosen?.kind).filter((own) => own.terms.includes(term) !== isOn);
    const toggle = () => choose(nearest(others, terms));
    return chip(`term ${term}`, t(`skat.term.${term}`), isOn, toggle, { disabled: !others.length });
  });
  /** @type {(label: string, chips: VNode[]) => Child} */
  const row = (label, chips) =>
    chips.length > 0 && h("div.picker", { key: label, role: "group", "aria-label": t(label) }, chips);
  return [row("skat.game", kinds), row("skat.terms", toggles)];
}
