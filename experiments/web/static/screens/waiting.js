// What a counter says of its entries that are not yet on the server.

import { app, bringUp, inWords, openRoom, showDialog } from "../app.js";
import { h } from "../dom.js";
import { forgetRoom } from "../evenings.js";
import { game } from "../games/index.js";
import { t } from "../language.js";
import { discard, enterAnyway, isKeptSafely, isOvertaken, moveTo, outbox, waiting } from "../outbox.js";
import { rounds } from "../rounds.js";
import { button, dialog, icon } from "../widgets.js";
import { correct, correctButton } from "./correction.js";

/** The trouble that has been brought up, so that it doesn't come back each time that it is closed. */
let shown = "";

/** @param {Outbox} box */
const countOf = (box) => waiting(box).reduce((sum, { count, entries }) => sum + Math.max(count, entries.length), 0);

/** @type {(box: Outbox) => string | null} */
function troubleWith(box) {
  if (isOvertaken(box)) return t("overtaken");
  return box.refusal ? inWords(box.refusal) : null;
}

/** @type {(all: Round[], action?: (index: number) => Child) => VNode} */
const listOf = (all, action) =>
  h(
    "ul.waiting",
    null,
    all
      .filter((round) => round.isWaiting)
      .reverse()
      .map((round) =>
        h(
          "li.deal-label",
          { key: round.index },
          round.isOver && action?.(round.index),
          h("b", null, round.index + 1),
          h("div", null, game().counter.summary(round)),
        ),
      ),
  );

function troubleDialog() {
  const [box, all] = [outbox(), rounds()];
  if (!box || !troubleWith(box)) return dialog("trouble", t("all_sent"));
  const index = box.refusal?.entry?.index ?? -1;
  const refused = all.find(({ from, entries, isOver }) => isOver && from <= index && index < from + entries.length);
  const then = (/** @type {() => void} */ action) => () => {
    showDialog(null);
    action();
  };
  const primary = { class: "primary" };
  return dialog(
    "trouble",
    t("not_taken"),
    h("p.warning", { "data-id": "why" }, troubleWith(box)),
    isOvertaken(box)
      ? button("anyway", t("enter_anyway"), then(enterAnyway), primary)
      : refused && button("mend", t("correct", { n: refused.index + 1 }), () => correct(refused.index), primary),
    h("p", null, t("waiting", { n: countOf(box) })),
    listOf(all),
    button("discard", t("discard", { n: countOf(box) }), then(discard)),
  );
}

export function bringUpTrouble() {
  const box = outbox();
  if (box?.sent || (box?.isChanged === true && !isOvertaken(box))) return;
  const trouble = (box && troubleWith(box)) ?? "";
  if (!trouble && app.dialog === troubleDialog) showDialog(null);
  if (trouble && trouble !== shown) bringUp(troubleDialog);
  shown = trouble;
}

/** It is always there and of one height, so that the form under it stays in its place. */
export function statusLine() {
  const [box, isCutOff] = [app.state.room.leads ? outbox() : null, app.connection?.isCutOff];
  /** @type {(state: string, content: Child) => VNode} */
  const line = (state, content) =>
    h("div.status-line", { role: "status", "data-id": "status", "data-state": state }, content);
  if (box && troubleWith(box))
    return line(
      "refused",
      button("trouble", [icon("warning"), t("not_taken")], () => showDialog(troubleDialog)),
    );
  if (box && !isKeptSafely() && isCutOff) return line("cut off", t("not_kept", { n: countOf(box) }));
  if (isCutOff)
    return line("cut off", box ? `${t("no_line")} ${t("waiting", { n: countOf(box) })}` : t("reconnecting"));
  if (box) return line("sending", t("sending"));
  return app.connection?.isOnline
    ? line("sent", t(app.state.room.leads ? "all_sent" : "up_to_date"))
    : line("connecting", t("connecting"));
}

/** @param {Round[]} all */
export function waitingList(all) {
  const box = outbox();
  if (!box || !app.state.room.leads || !(app.connection?.isCutOff || troubleWith(box))) return null;
  return h("div.warning", { "data-id": "waiting" }, h("h3", null, t("not_in_totals")), listOf(all, correctButton));
}

/** The server deletes a counter that stays empty for a day, and its whole evening may be waiting on this device. */
export function rescue() {
  const [box, { room }] = [outbox(), app.state];
  if (!box || !room || !app.connection?.isGone) return null;
  const names = room.seats.slice(0, room.rules.players).map((seat) => seat?.name);
  const move = (/** @type {string} */ name) => {
    moveTo(name);
    forgetRoom(app.room);
  };
  const anew = () => openRoom("counters", { game: room.game, names, rules: room.rules }, move);
  return [h("p", null, t("waiting", { n: countOf(box) })), button("rescue", t("rescue"), anew, { class: "primary" })];
}
