// The end of a deal, and of the match.

import { app, nameOf, send } from "../app.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { listed, number, t } from "../language.js";
import { button, dialog, download, link } from "../widgets.js";
import { openReplay } from "./replay.js";
import { avatar } from "./seats.js";
import { scoreSheet } from "./sheet.js";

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

export function nextButton() {
  const { room, deal } = app.state;
  const props = { class: "large primary grow", autofocus: true, "data-next": true };
  if (room.stage === "over") return room.leads && button("rematch", t("rematch"), () => send("rematch"), props);
  return (
    room.you !== null && button("next", t(`${room.game}.next`), () => send("next", { number: deal.number }), props)
  );
}

/** @type {() => VNode} */
export function resultDialog() {
  const { room, deal, sheet } = app.state;
  const isOver = room.stage === "over";
  const title = t(`${room.game}.deal`, { n: deal.number, of: room.length ?? 0 });
  return dialog(
    "result",
    isOver ? t("match_over") : title,
    isOver && [standings(), h("h3", null, title)],
    game().result(app.state, sheet.rows[deal.number - 1]),
    scoreSheet(null),
    isOver &&
      h(
        "div.row",
        null,
        download("record", `records/${room.records}`, t("record")),
        link("/", t("home"), { class: "button" }),
      ),
    h(
      "div.row.footer",
      null,
      button("replay", t("replay"), () => openReplay(deal.number)),
      nextButton(),
    ),
  );
}
