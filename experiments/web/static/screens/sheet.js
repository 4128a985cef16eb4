// The score sheet.

import { app, nameOf, setDraft } from "../app.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { listed, number, signed, t } from "../language.js";
import { button, scrolling } from "../widgets.js";
import { avatar } from "./seats.js";

const PLAYERS_THAT_FIT = 4; // on a phone. With more, the sheet scrolls sideways and the totals also stand above it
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
          h("div.deal-label", null, action?.(index), h("b", null, index + 1), h("div", null, game().rowLabel(row))),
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
  const total = (/** @type {number} */ player) =>
    h("li", null, h("span.name", null, nameOf(player)), h("strong", null, number(sheet.totals[player])));
  const digits = Math.max(...sheet.totals.map((own) => number(own).length));
  // The latest deal comes first, under the totals.
  return [
    players.length > PLAYERS_THAT_FIT && h("ul.totals", null, players.map(total)),
    scrolling(
      t("sheet"),
      h(
        "table.sheet",
        { style: { "--players": players.length, "--digits": digits } },
        h("thead", null, h("tr", null, players.map(head))),
        deals.reverse(),
      ),
    ),
    deals.length > 0 && h("small", { "data-id": "legend" }, t(`${room.game}.legend`)),
    hidden > 0 && button("all deals", t("show_earlier"), () => setDraft({ showsAllDeals: true }), { class: "quiet" }),
  ];
}

/** The winner, and everyone by their totals. */
export function standings() {
  const { room, sheet } = app.state;
  const order = sheet.totals.map((_, player) => player).sort((a, b) => sheet.totals[b] - sheet.totals[a]);
  const isYours = sheet.winners.length === 1 && sheet.winners[0] === room.you;
  const named = room.counts_losses ? order.filter((x) => sheet.totals[x] === Math.min(...sheet.totals)) : sheet.winners;
  const title = isYours
    ? t("you_win")
    : t(room.counts_losses ? "loser" : "winner", { name: listed(named.map(nameOf)), n: named.length });
  return h(
    "div.standings",
    null,
    h("p.verdict", { "data-id": "winner" }, title),
    h(
      "ol.seat-list",
      null,
      order.map((player) =>
        h(
          "li",
          { class: sheet.winners.includes(player) && "first" },
          avatar(player),
          h("span.name", null, nameOf(player)),
          h("strong", null, number(sheet.totals[player])),
        ),
      ),
    ),
  );
}
