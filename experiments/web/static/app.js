// The page's state, and what every screen does with it.

import { Refusal, request } from "./connection.js";
import { hasText, labelled, t } from "./language.js";
import { remember } from "./memory.js";
import { noteAnswer, pauseTaps } from "./taps.js";

const NOTICE_LASTS = 7000;

export const app = {
  /** @type {Menu} */
  menu: /** @type {any} */ (null),
  /** The name of the room that the address is in. */
  room: "",
  /** @type {import("./connection.js").Connection | null} */
  connection: null,
  /** @type {State} The room, as the server has last shown it. */
  state: /** @type {any} */ ({}),
  /** @type {Record<string, any>} What a person has chosen or typed, and not yet sent. It outlasts a reload. */
  draft: {},
  /** @type {(() => VNode) | null} */
  dialog: null,
  /** @type {(() => VNode) | null} The dialog that comes back when this one is closed. */
  behind: null,
  /** @type {{ text: string } | null} */
  notice: null,
  /** @type {Set<string>} What has been asked of the server and not yet answered, and so is not asked again. */
  asked: new Set(),
  redraw() {},
};

/** @param {Record<string, any>} choices */
export function setDraft(choices) {
  Object.assign(app.draft, choices);
  app.redraw();
}

/**
 * A dialog has a place in the history, so that Back closes it. `draft` is what is typed in it.
 * @param {(() => VNode) | null} dialog
 * @param {{ behind?: (() => VNode) | null, draft?: object }} [more]
 */
export function showDialog(dialog, { behind = null, draft } = {}) {
  if (dialog && !history.state?.isDialog) history.pushState({ isDialog: true }, "");
  Object.assign(app, { dialog, behind });
  setDraft({ dialog: draft });
}

export const closeDialog = () => showDialog(app.behind);

/** @param {() => VNode} dialog One that nobody has asked for. It waits its turn, and takes no tap by surprise. */
export function bringUp(dialog) {
  if (app.dialog) return;
  pauseTaps();
  showDialog(dialog);
}

/** @param {string} text */
export function notify(text) {
  const notice = { text };
  app.notice = notice;
  setTimeout(() => {
    if (app.notice === notice) app.notice = null;
    app.redraw();
  }, NOTICE_LASTS);
  app.redraw();
}

/** @param {Refused} refusal Says why, and for a counter's entry in which deal. */
export function inWords({ code, values, entry }) {
  const why = t(hasText(`error.${code}`) ? `error.${code}` : "error.invalid", values);
  return entry?.number ? labelled(t(`${app.state.room.game}.number`, { n: entry.number }), why) : why;
}

/**
 * Waits for an answer. If it is a refusal, says why and gives null. So it does at once if `what` is still under way.
 * @template Answer
 * @param {string} what
 * @param {() => Promise<Answer> | undefined} ask
 * @returns {Promise<Answer | null>}
 */
export async function attempt(what, ask) {
  const { asked } = app;
  if (asked.has(what)) return null;
  asked.add(what);
  try {
    return (await ask()) ?? null;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!["stale", "removed"].includes(error.code)) notify(inWords(error));
    return null;
  } finally {
    asked.delete(what);
    noteAnswer();
  }
}

/** @type {(type: string, more?: object) => Promise<any>} */
export const send = (type, more) =>
  attempt(more ? `${type} ${JSON.stringify(more)}` : type, () => app.connection?.send({ type, ...more }));

/** @type {(type: string, more?: object) => Promise<any>} Sends what holds only in the position that is shown. */
export const answer = (type, more) =>
  attempt("answer", () => app.connection?.send({ type, step: app.state.deal.step, ...more }));

/** @param {...string} moves */
export const play = (...moves) => answer("move", { moves });

/** @param {string} path */
export function go(path) {
  history[history.state?.isDialog ? "replaceState" : "pushState"](null, "", path);
  dispatchEvent(new Event("went"));
}

/**
 * Opens a table or a counter, and goes there. `prepare` is given its name first.
 * @type {(kind: "tables" | "counters", body: object, prepare?: (room: string) => void) => Promise<void>}
 */
export async function openRoom(kind, body, prepare) {
  const opened = await attempt("room", () => request(`/${kind}`, body));
  if (!opened) return;
  remember(`token ${opened.room}`, opened.token);
  prepare?.(opened.room);
  go(`/r/${opened.room}`);
}

/** @param {string} bot */
export const botLabel = (bot) => (["easy", "medium", "hard"].includes(bot) ? t(`level.${bot}`) : bot);

/** @param {Seat | null} seat */
export const nameAt = (seat) =>
  seat?.bot ? t("bot_name", { n: seat.name.slice(seat.bot.length + 1) }) : (seat?.name ?? "");

/** @param {number} player */
export const nameOf = (player) => nameAt(app.state.room.seats[player]);

/** Whether the page keeps the score of real cards, whose rules allow more than a table's. */
export const isOnPaper = () => (app.state.room ? app.state.room.kind === "counter" : location.pathname === "/counter");
