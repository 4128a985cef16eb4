// Cards and suits, to see and to hear.

import { h } from "./dom.js";
import { language, t } from "./language.js";

/** @type {Record<string, string>} */
export const SUIT_LETTERS = { clubs: "C", spades: "S", hearts: "H", diamonds: "D" };

/** @param {string} move */
export const isCard = (move) => /^[CSHD][2-9TJQKA]$/.test(move);

/** @param {string | null} card */
export function cardName(card) {
  if (!card) return t("face_down");
  const suit = Object.keys(SUIT_LETTERS).find((name) => SUIT_LETTERS[name] === card[0]);
  const rank = "JQKA".includes(card[1]) ? t(`rank.${card[1]}`) : card[1].replace("T", "10");
  return t("card", { suit: t(`suit.${suit}`), rank });
}

/** @type {(shape: string) => VNode} */
const use = (shape) => h("use", { href: `/cards/${language}.svg#tl-${shape}` });

/**
 * A card's face, or for null its back.
 * @type {(card: string | null, props?: Record<string, any>) => VNode}
 */
export const face = (card, props) =>
  h("svg.card", { viewBox: "-1 -1 62 86", role: "img", "aria-label": cardName(card), ...props }, use(card ?? "back"));

/**
 * Some cards in an overlapping row.
 * @param {(string | null)[]} cards
 */
export const fan = (cards) =>
  h(
    "span.fan",
    null,
    cards.map((card) => face(card, { key: card })),
  );

/**
 * A suit's sign. It is only for the eye, so its name must stand beside it.
 * @param {string} suit
 */
export const sign = (suit) =>
  suit in SUIT_LETTERS &&
  h(`svg.sign.${suit}`, { viewBox: "-13 -13 26 26", "aria-hidden": true }, use(SUIT_LETTERS[suit]));
