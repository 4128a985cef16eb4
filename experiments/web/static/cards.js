// Cards and suits, to see and to hear, as this person likes them.

import { h } from "./dom.js";
import { language, t } from "./language.js";
import { recall, remember } from "./memory.js";

/** @type {Record<string, string>} */
export const SUIT_LETTERS = { clubs: "C", spades: "S", hearts: "H", diamonds: "D" };

/** @type {Record<string, string[]>} The choices for each preference, with the usual one first. */
export const CHOICES = {
  look: ["french", "four-colours", "german"],
  order: ["suits", "alternating", "plain"],
  direction: ["falling", "rising"],
};

/** @type {Record<string, string>} */
export const preferences = { look: "french", order: "suits", direction: "falling", ...recall("cards") };

/** @type {(name: string, choice: string) => void} */
export const prefer = (name, choice) => remember("cards", Object.assign(preferences, { [name]: choice }));

/** @param {string} move */
export const isCard = (move) => /^[CSHD][2-9TJQKA]$/.test(move);

/** @param {string} key */
const inLook = (key) => t(preferences.look === "german" ? `german.${key}` : key);

/** @param {string} suit */
export const suitName = (suit) => inLook(`suit.${suit}`);

/** @param {string | null} card */
export function cardName(card) {
  if (!card) return t("face_down");
  const suit = Object.keys(SUIT_LETTERS).find((name) => SUIT_LETTERS[name] === card[0]) ?? "";
  const rank = "JQ".includes(card[1]) ? inLook(`rank.${card[1]}`) : "KA".includes(card[1]) && t(`rank.${card[1]}`);
  return t("card", { suit: suitName(suit), rank: rank || card[1].replace("T", "10") });
}

/**
 * Puts a hand into the preferred order. The server has it with its `trumps` first, and each suit from its highest.
 * @type {(cards: (string | null)[], trumps?: string[]) => (string | null)[]}
 */
export function sorted(cards, trumps = []) {
  /** @type {Record<string, (card: string) => number>} */
  const places = {
    suits: () => 0,
    alternating: (card) => (trumps.includes(card) ? -1 : "CHSD".indexOf(card[0])),
    plain: (card) => 13 * "CHSD".indexOf(card[0]) + "AKQJT98765432".indexOf(card[1]),
  };
  const place = places[preferences.order];
  const found = [...cards].sort((a, b) => (a && b ? place(a) - place(b) : 0));
  return preferences.direction === "rising" ? found.reverse() : found;
}

/** @type {(shape: string) => VNode} */
const use = (shape) => h("use", { href: `/cards/${preferences.look}/${language}.svg#tl-${shape}` });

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
  h("svg.sign", { viewBox: "-13 -13 26 26", "aria-hidden": true }, use(`sign-${SUIT_LETTERS[suit]}`));
