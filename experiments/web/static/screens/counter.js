// The score counter, for real cards.

import { app, nameOf, showDialog } from "../app.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { listed, t } from "../language.js";
import { enter, entries, flush } from "../outbox.js";
import { isMatchOver, needsServer, rounds } from "../rounds.js";
import { button, dialog, download, icon, iconButton, page } from "../widgets.js";
import { correctButton, correctionDialog } from "./correction.js";
import { counterMenu, goOnButton, namesDialog, rulesDialog } from "./counter-menu.js";
import { invitation, privateLinkButton } from "./links.js";
import { scoreSheet, standings } from "./sheet.js";
import { bringUpTrouble, statusLine, waitingList } from "./waiting.js";

/** @type {Record<string, () => VNode>} The dialogs in which something is typed, by the name in their draft. */
const WITH_DRAFTS = { correction: correctionDialog, names: namesDialog, rules: rulesDialog };

/** @param {Round} due */
function upcoming(due) {
  if (needsServer()) return h("p.warning", { "data-id": "needs server" }, t("needs_server"));
  return [
    h(
      "p",
      { "data-id": "dealer" },
      t("deals", { name: nameOf(due.dealer) }),
      due.sitting_out.length > 0 &&
        ` ${t("sitting_out", { name: listed(due.sitting_out.map(nameOf)), n: due.sitting_out.length })}`,
    ),
    app.state.room.leads ? game().counter.entryForm(due) : game().counter.forFollowers(due),
  ];
}

/** Undo stands above the form, where no entry moves it. @param {Round} due */
function entryPanel(due) {
  const [{ room, counter }, { length }, isOver] = [app.state, entries(), isMatchOver(due)];
  const undo = () => enter(length - 1, 1, []);
  return h(
    "section.panel.stack",
    { key: "entry", "data-step": counter.step },
    h(
      "div.panel-head",
      null,
      h("h2", null, isOver ? t("match_over") : game().counter.heading(due)),
      room.leads && iconButton("undo", t("undo_entry"), undo, { disabled: !length || counter.is_ended }),
    ),
    statusLine(),
    isOver ? [counter.next === null && standings(), goOnButton()] : upcoming(due),
  );
}

export function counter() {
  const [{ room }, all] = [app.state, rounds()];
  // A row whose deal has moved or changed on this device is corrected in the list of what waits.
  const edit = (/** @type {number} */ at) => all[at]?.isOnSheet && correctButton(at);
  const invite = () => dialog("invite", t("let_others_follow"), h("p", null, t("read_only")), invitation());
  return page(
    h(
      "div.panel-head",
      null,
      h("h1", null, t(`game.${room.game}`), h("small", null, t(room.leads ? "counter" : "following"))),
      iconButton("menu", t("menu"), () => showDialog(counterMenu)),
    ),
    h(
      "div.columns",
      null,
      entryPanel(all[all.length - 1]),
      h(
        "section.panel.stack",
        { key: "sheet" },
        h("h2", null, t("sheet")),
        waitingList(all),
        scoreSheet(room.leads ? edit : null),
        h(
          "div.row",
          null,
          button("invite", [icon("share"), t("let_others_follow")], () => showDialog(invite)),
          privateLinkButton(),
          app.state.counter.entries.length > 0 && download("download", "sheet.csv", t("download_sheet")),
        ),
      ),
    ),
  );
}

/** Sends what waits, shows what has gone wrong with it, and after a reload brings back what was being typed. */
export function followCounter() {
  if (!app.state.room.leads) return;
  const { dialog: draft } = app.draft;
  if (!app.dialog && draft) showDialog(WITH_DRAFTS[draft.name], { draft });
  flush();
  bringUpTrouble();
}
