// The score sheet.

import { app, nameOf, setDraft } from "../app.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { number, signed, t } from "../language.js";
import { button } from "../widgets.js";

const DEALS_SHOWN = 48; // at first, so that a long sheet is drawn as quickly as a short one

/**
 * Each deal takes two lines, so that a phone has room for every player: what was played, and then the scores.
 * @param {((index: number) => Child) | null} action Gives what a deal's line offers.
 */
export function scoreSheet(action) {
  const { room, sheet } = app.state;
  const players = room.seats.map((_, player) => player);
  /** @type {(row: SheetRow, player: number) => VNode} */
  const cell = (row, player) => {
    const [score, note] = [row.scores[player] ?? 0, game().cellNote(row, player)];
    const change = h(
      "small",
      { class: score > 0 ? "gain" : score < 0 && "loss" },
      note && h("span.note", null, note),
      score !== 0 && signed(score),
    );
    return h("td", { class: !score && "unchanged" }, h("span", null, number(row.totals[player] ?? 0)), change);
  };
  const hidden = app.draft.showsAllDeals ? 0 : Math.max(sheet.rows.length - DEALS_SHOWN, 0);
  /** @type {(row: SheetRow, index: number) => VNode} */
  const deal = (row, index) =>
    h(
      "tbody",
      { key: index },
      h(
        "tr",
        null,
        h(
          "th",
          { colspan: players.length, scope: "rowgroup" },
          h("div.deal-label", null, h("b", null, index + 1), h("div", null, game().rowLabel(row)), action?.(index)),
        ),
      ),
      h(
        "tr",
        null,
        players.map((player) => cell(row, player)),
      ),
    );
  const deals = sheet.rows.slice(hidden).map((row, at) => deal(row, hidden + at));
  const best = Math.max(...sheet.totals);
  const head = (/** @type {number} */ player) =>
    h(
      "th",
      { scope: "col", class: deals.length > 0 && sheet.totals[player] === best && "leads" },
      h("span.name", null, nameOf(player)),
      h("strong", { "data-id": `total ${player}` }, number(sheet.totals[player])),
    );
  // The latest deal comes first, under the totals.
  return [
    h(
      "table.sheet",
      { "aria-label": t("sheet"), class: players.length > 5 && "wide" },
      h("thead", null, h("tr", null, players.map(head))),
      deals.toReversed(),
    ),
    hidden > 0 && button("all deals", t("show_earlier"), () => setDraft({ showsAllDeals: true }), { class: "quiet" }),
  ];
}
