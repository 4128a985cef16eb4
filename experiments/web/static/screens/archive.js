// A finished match, which stays whatever its table does next.

import { app } from "../app.js";
import { request } from "../connection.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { download, link, page, range } from "../widgets.js";
import { luckSection } from "./luck.js";
import { replayButton } from "./replay.js";
import { scoreSheet, standings } from "./sheet.js";

export async function openArchive() {
  const { pathname } = location;
  const state = await request(`${pathname}/sheet`);
  if (pathname !== location.pathname) return;
  app.state = state;
  app.redraw();
}

/** Links to the matches that a table has finished. */
export function earlierMatches() {
  const { records = 0 } = app.state.room;
  const links = range(1, records).map((n) =>
    link(`/r/${app.room}/matches/${n}`, t("match_n", { n }), { class: "button", "data-id": `match ${n}` }),
  );
  return records > 0 && h("section", null, h("h3", null, t("finished_matches")), h("div.row", null, links));
}

export function archive() {
  const { room } = app.state;
  return page(
    h("h1", null, t(`game.${room.game}`), h("small", null, t("match_n", { n: room.match ?? 0 }))),
    h(
      "div.columns",
      null,
      h(
        "section.panel.stack",
        { key: "standings" },
        standings(),
        luckSection("h2"),
        download("record", `records/${room.match}`, t("record")),
        link(`/r/${app.room}`, t("to_table"), { class: "button", "data-id": "to table" }),
      ),
      h("section.panel.stack", { key: "sheet" }, h("h2", null, t("sheet")), scoreSheet(replayButton)),
    ),
  );
}
