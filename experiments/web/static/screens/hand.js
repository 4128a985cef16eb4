// One's own cards.

import { app, play, setDraft } from "../app.js";
import { cardName, face, isCard, sorted } from "../cards.js";
import { h } from "../dom.js";
import { t } from "../language.js";

const MOST_IN_A_ROW = 12; // on a narrow screen

/** @param {KeyboardEvent} event */
function moveFocus(event) {
  const cards = [.../** @type {HTMLElement} */ (event.currentTarget).querySelectorAll("button")];
  const at = cards.indexOf(/** @type {HTMLButtonElement} */ (event.target));
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
  if (to !== undefined) cards.at(to % cards.length)?.focus();
}

/** @type {(deal: Deal, card: string) => void} Plays a card, or where several are laid down together, picks it. */
function choose({ own, legal }, card) {
  /** @type {string[]} */
  const picked = app.draft.picked ?? [];
  if (!legal.includes(card)) return;
  if (!own.to_pick) play(card);
  else
    setDraft({
      picked: picked.includes(card) ? picked.filter((x) => x !== card) : [...picked, card].slice(-own.to_pick),
    });
}

/** @type {(deal: Deal, cards: (string | null)[]) => VNode} */
export function hand(deal, cards) {
  const isToChoose = deal.legal.some(isCard);
  const hinted = app.draft.hint?.best ?? [];
  const buttons = sorted(cards, deal.own.trumps).map((card) => {
    const isLegal = card !== null && deal.legal.includes(card);
    const props = {
      type: "button",
      key: card,
      class: [
        isToChoose && !isLegal && "dimmed",
        hinted.includes(card) && "hinted",
        deal.own.picked_up?.includes(card) && "new",
      ],
      "data-id": `card ${card}`,
      "aria-label": cardName(card),
      "aria-disabled": !isLegal,
      "aria-pressed": isToChoose && deal.own.to_pick ? Boolean(app.draft.picked?.includes(card)) : undefined,
      onclick: () => card && choose(deal, card),
    };
    return h("button", props, face(card, { "aria-hidden": true }));
  });
  // It keeps the rows that it began with, so that nothing above it moves.
  const dealt = cards.length + deal.seats.reduce((sum, seat) => sum + seat.tricks, 0);
  const hasPlayed = deal.trick.some(([player]) => player === app.state.room.you);
  const isLong = dealt + Number(hasPlayed) > MOST_IN_A_ROW && matchMedia("(max-width: 640px)").matches;
  const half = Math.ceil(cards.length / 2);
  const rows = isLong ? [buttons.slice(0, half), buttons.slice(half)] : [buttons];
  return h(
    "div.hand",
    { key: deal.number, class: isLong && "long", role: "group", "aria-label": t("your_hand"), onkeydown: moveFocus },
    rows.map((row) => h("div.hand-row", null, row)),
  );
}
