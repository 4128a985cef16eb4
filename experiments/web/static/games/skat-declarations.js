// Skat's declarations: in words, and as a choice of a game and its terms.

import { SUIT_LETTERS, sign } from "../cards.js";
import { t } from "../language.js";
import { chip, group } from "../widgets.js";

const TERMS = ["hand", "schneider", "schwarz", "ouvert", "spitze"];

/** @param {string} word */
const wordOf = (word) => t(word in SUIT_LETTERS ? `suit.${word}` : `skat.${word}`);

/** @param {string} move Any of Skat's moves but a card, or a sheet's word for a game. */
export const inWords = (move) => (/^\d/.test(move) ? move : move.split(" ").map(wordOf).join(" "));

/** @param {string} move */
export const withSign = (move) => [sign(move.split(" ")[0]), inWords(move)];

/** @type {(among: Declaration[], terms: string[]) => Declaration} The one whose terms differ least from some. */
function nearest(among, terms) {
  const distance = (/** @type {Declaration} */ own) =>
    TERMS.filter((x) => own.terms.includes(x) !== terms.includes(x)).length;
  return among.reduce((best, own) => (distance(own) < distance(best) ? own : best));
}

/**
 * Buttons for the kinds of game, and for each term that the chosen kind may have or lack.
 * A term brings along those that it implies.
 * @param {Declaration[]} all
 * @param {Declaration | undefined} chosen
 * @param {(declaration: Declaration) => void} choose
 */
export function declarationPicker(all, chosen, choose) {
  const ofKind = (/** @type {string | undefined} */ kind) => all.filter((own) => own.kind === kind);
  const order = [...Object.keys(SUIT_LETTERS), "grand", "null", "saxon", "revolution"];
  const kinds = order
    .filter((kind) => ofKind(kind).length)
    .map((kind) => {
      const plainest = nearest(ofKind(kind), []);
      const props = { class: ["chip", plainest.is_overbid && "doubtful"], "data-next": !chosen };
      return chip(`kind ${kind}`, withSign(kind), chosen?.kind === kind, () => choose(plainest), props);
    });
  const terms = TERMS.map((term) => {
    const isOn = Boolean(chosen?.terms.includes(term));
    const others = ofKind(chosen?.kind).filter((own) => own.terms.includes(term) !== isOn);
    const toggle = () => choose(nearest(others, chosen?.terms ?? []));
    return others.length > 0 && chip(`term ${term}`, t(`skat.term.${term}`), isOn, toggle);
  });
  return [group(t("skat.game"), kinds), terms.some(Boolean) && group(t("skat.terms"), terms)];
}
