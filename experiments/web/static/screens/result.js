// The end of a deal, and of the match.

import { app, send } from "../app.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { t } from "../language.js";
import { button, dialog, download, link } from "../widgets.js";
import { luckSection } from "./luck.js";
import { openReplay } from "./replay.js";
import { scoreSheet, standings } from "./sheet.js";

export function nextButton() {
  const { room, deal } = app.state;
  const look = { class: "large primary grow" };
  // A rematch never gets the focus by itself, so that no Enter meant for the last deal starts one.
  if (room.stage === "over") return room.leads && button("rematch", t("rematch"), () => send("rematch"), look);
  const props = { ...look, autofocus: true, "data-next": true };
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
    isOver && [standings(), luckSection("h3"), h("h3", null, title)],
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
      app.state.result.is_awaited && h("p.warning.break", { role: "status", "data-id": "awaited" }, t("awaited")),
      button("replay", t("replay"), () => openReplay(deal.number)),
      nextButton(),
    ),
  );
}
