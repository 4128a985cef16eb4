// A match in progress.

import { answer, app, bringUp, nameOf, send, showDialog } from "../app.js";
import { fan } from "../cards.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { t } from "../language.js";
import { button, dialog, iconButton } from "../widgets.js";
import { hand } from "./hand.js";
import { askHint, hintText } from "./hint.js";
import { replayButton } from "./replay.js";
import { nextButton, resultDialog } from "./result.js";
import { felt, plate } from "./seats.js";
import { scoreSheet } from "./sheet.js";
import { handOver, historyDialog, menuDialog } from "./table-menu.js";

const LAST_TRICK_LIES = 1500; // milliseconds, before the result covers it

const sheetDialog = () => dialog("sheet", t("sheet"), scoreSheet(replayButton));

export const isYourTurn = () => Boolean(app.state.deal?.legal.length || app.state.result?.is_awaited);

/** What is asked of this person, or whom the table waits for. */
function actions() {
  const { room, deal, result } = app.state;
  const you = room.you ?? -1;
  /** @type {(text: string, ...content: Child[]) => VNode} */
  const panel = (text, ...content) =>
    h(
      "div.actions",
      { class: deal.legal.length > 0 && "yours" },
      h("p.prompt", { "data-id": "prompt" }, text),
      content,
    );
  if (room.stage !== "over" && (room.seats[you]?.is_away || deal.played_for?.includes(you))) {
    return panel(
      t("bot_plays_for_you"),
      button("take back", t("take_back"), () => send("take_back"), { class: "primary" }),
    );
  }
  if (result)
    return panel(
      t(room.stage === "over" ? "match_over" : result.is_awaited ? "awaited" : "deal_over"),
      h(
        "div.row",
        null,
        button("result", t("result"), () => showDialog(resultDialog), { "data-next": room.stage === "over" }),
        nextButton(),
      ),
    );
  if (deal.is_lost && room.you !== null) {
    const accept = button("accept", t("result"), () => answer("accept"), { class: "primary", "data-next": true });
    return panel(
      t("card_loses"),
      h(
        "div.row",
        null,
        button("take card back", t("undo"), () => answer("undo")),
        accept,
      ),
    );
  }
  if (deal.legal.length) {
    return panel(
      game().prompt(deal),
      h("p.hint", { role: "status", "data-id": "hint text" }, hintText()),
      game().controls(deal),
    );
  }
  const mover = deal.to_move ?? 0;
  const role = room.you === null ? "watching" : !deal.seats.some(({ player }) => player === you) && "you_sit_out";
  const isMissing = !room.seats[mover]?.is_online && !deal.played_for?.includes(mover);
  return panel(
    [role && t(role), t("waiting_for", { name: nameOf(mover) })].filter(Boolean).join(" "),
    isMissing && room.leads && handOver(mover),
  );
}

export function table() {
  const { room, deal, result } = app.state;
  const cards = deal.seats.find(({ player }) => player === room.you)?.cards;
  const hasAids = room.is_solo && cards && !result;
  const last = deal.last_trick?.cards.map(([, card]) => card);
  return h(
    "div.table",
    { "data-step": deal.step, "data-phase": deal.phase },
    h(
      "header.bar",
      null,
      iconButton("menu", t("menu"), () => showDialog(menuDialog)),
      h(
        "h1",
        null,
        h("small", null, t(`${room.game}.deal`, { n: deal.number, of: room.length ?? 0 })),
        h("span.contract", null, game().contract(deal)),
      ),
      iconButton("sheet", t("sheet"), () => showDialog(sheetDialog)),
    ),
    h(
      "main",
      null,
      h("div.scene", { tabindex: 0, role: "group", "aria-label": t("the_table") }, game().remark(deal), felt(deal)),
      actions(),
      h(
        "div.own-row",
        null,
        plate(deal, room.you ?? 0),
        last &&
          button("history", fan(last), () => showDialog(historyDialog), {
            class: "last-trick",
            "aria-label": t("last_trick"),
            title: t("last_trick"),
          }),
        hasAids && iconButton("undo", t("undo"), () => answer("undo"), { disabled: !deal.may_undo }),
        hasAids && iconButton("hint", t("hint"), askHint, { disabled: !deal.legal.length }),
      ),
      cards && hand(deal, cards),
    ),
  );
}

/**
 * Opens the result when a deal has ended, and closes what has lost its meaning.
 * @param {Partial<State>} before
 */
export function followTable(before) {
  const { room, result, deal } = app.state;
  const position = `${room.match} ${deal?.number} ${deal?.step}`;
  if (app.draft.position !== position) app.draft = { position };
  if (before.room && Boolean(before.deal) !== Boolean(deal)) app.dialog = null;
  if (!result && app.dialog === resultDialog) app.dialog = null;
  if (!result && app.behind === resultDialog) app.behind = null;
  if (!result || (before.result && before.deal?.number === deal.number)) return;
  const open = () => app.state.result && app.state.deal.number === deal.number && bringUp(resultDialog);
  setTimeout(open, before.deal && deal.last_trick ? LAST_TRICK_LIES : 0);
}

/** Draws the players smaller once they don't fit. That stays for the deal, so that the scene doesn't flicker. */
export function fitScene() {
  /** @type {HTMLElement[]} */
  const [scene, felt] = /** @type {any} */ (document.querySelectorAll(".scene, .felt"));
  const occasion = `${app.state.deal?.number} ${innerWidth} ${innerHeight}`;
  if (!felt || scene.dataset.crowded === occasion) return;
  delete scene.dataset.crowded;
  if (felt.offsetTop + felt.offsetHeight > scene.clientHeight + 1) scene.dataset.crowded = occasion;
}
