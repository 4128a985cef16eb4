// The page's state, and what every screen does with it.

import { Refusal, request } from "./connection.js";
import { t } from "./language.js";
import { remember } from "./memory.js";

const NOTICE_LASTS = 7000;

export const app = {
  /** @type {Menu} */
  menu: /** @type {any} */ (null),
  /** @type {import("./connection.js").Connection | null} */
  connection: null,
  /** @type {State} The room, as the server has last shown it. */
  state: /** @type {any} */ ({}),
  /** @type {Record<string, any>} What a person has chosen and not yet sent. It is cleared when the position changes. */
  draft: {},
  /** @type {(() => VNode) | null} */
  dialog: null,
  /** @type {{ text: string, detail?: string } | null} */
  notice: null,
  /** Whether a move has been sent and not yet answered. */
  isMoving: false,
  redraw() {},
};

/** @param {Record<string, any>} choices */
export function setDraft(choices) {
  Object.assign(app.draft, choices);
  app.redraw();
}

/** @param {(() => VNode) | null} dialog */
export function showDialog(dialog) {
  app.dialog = dialog;
  app.redraw();
}

/** @type {(text: string, detail?: string) => void} */
export function notify(text, detail) {
  const notice = { text, detail };
  app.notice = notice;
  setTimeout(() => {
    if (app.notice === notice) app.notice = null;
    app.redraw();
  }, NOTICE_LASTS);
  app.redraw();
}

/**
 * Waits for an answer. If it is a refusal, says why and gives null.
 * @template Answer
 * @param {Promise<Answer> | undefined} asked
 * @returns {Promise<Answer | null>}
 */
export async function attempt(asked) {
  try {
    return (await asked) ?? null;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!["stale", "removed"].includes(error.code))
      notify(t(`error.${error.code}`), error.code === "invalid" ? error.message : undefined);
    return null;
  }
}

/** @type {(type: string, more?: object) => Promise<any>} */
export const send = (type, more) => attempt(app.connection?.send({ type, ...more }));

/** @param {...string} moves */
export async function play(...moves) {
  if (app.isMoving) return;
  app.isMoving = true;
  await send("move", { step: app.state.deal.step, moves });
  app.isMoving = false;
}

/**
 * In a counter, puts some entries in place of `count` from `at` on.
 * @type {(at: number, count: number, entries: any[]) => Promise<void>}
 */
export async function enter(at, count, entries) {
  if (await send("enter", { step: app.state.counter.step, at, count, entries })) showDialog(null);
}

/** @param {string} path */
export function go(path) {
  history.pushState(null, "", path);
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * Opens a table or a counter, and goes there.
 * @type {(kind: "tables" | "counters", body: object) => Promise<void>}
 */
export async function openRoom(kind, body) {
  const answer = await attempt(request(`/${kind}`, body));
  if (!answer) return;
  remember(`token ${answer.room}`, answer.token);
  go(`/r/${answer.room}`);
}

/** @param {string} bot */
export const botLabel = (bot) => (["easy", "medium", "hard"].includes(bot) ? t(`level.${bot}`) : bot);

/** @param {number} player */
export function nameOf(player) {
  const seat = app.state.room.seats[player];
  return seat?.bot ? t("bot_name", { n: seat.name.slice(seat.bot.length + 1) }) : (seat?.name ?? "");
}
