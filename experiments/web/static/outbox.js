// A counter's entries that the server doesn't have yet. They are kept on the device before they are shown.
//
// What is kept is the list as it should be, beside the server's list from which it was made. Their difference is sent,
// one command at a time. That command is kept too, so that after a reload it is repeated under its id and counts once.

import { app } from "./app.js";
import { newId, Refusal } from "./connection.js";
import { isSaved, recall, remember } from "./memory.js";

const TRY_AGAIN_AFTER = 1000; // milliseconds
const PASSING = ["rate", "busy", "storage", "crowded", "not_host", "not_found", "removed"]; // no fault of the entry's

const key = () => `waiting ${app.room}`;

/** @type {(a: any, b: any) => boolean} */
export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @type {(list: any[], change: Change) => any[]} */
const changed = (list, { at, count, entries }) => [...list.slice(0, at), ...entries, ...list.slice(at + count)];

/** @type {(from: any[], to: any[]) => Change} */
function difference(from, to) {
  const most = Math.min(from.length, to.length);
  let [at, end] = [0, 0];
  while (at < most && isSame(from[at], to[at])) at++;
  while (at + end < most && isSame(from.at(-1 - end), to.at(-1 - end))) end++;
  return { at, count: from.length - at - end, entries: to.slice(at, to.length - end) };
}

/** @type {() => Outbox | null} Another tab may have changed it. */
export const outbox = () => recall(key());

/** @param {Outbox} box */
const keep = (box) => remember(key(), box.sent || !isSame(box.base, box.entries) ? box : null);

/** @type {() => any[]} All entries, with those that wait. */
export const entries = () => outbox()?.entries ?? app.state.counter.entries;

/** @type {(box: Outbox) => Change} */
export const waiting = (box) => difference(box.base, box.entries);

export const isKeptSafely = () => isSaved(key());

/** @param {Outbox} box Tells whether another device has changed the sheet since these entries were made. */
export const isOvertaken = (box) => !box.sent && box.step !== app.state.counter.step;

/** @type {(at: number, count: number, entries: any[]) => void} Puts some entries in place of `count` from `at` on. */
export function enter(at, count, entries) {
  const { step, entries: base } = app.state.counter;
  const box = outbox() ?? { version: 1, step, base, entries: base };
  keep({ ...box, entries: changed(box.entries, { at, count, entries }), isChanged: true });
  flush();
  app.redraw();
}

/** @param {...any} added */
export const append = (...added) => enter(entries().length, 0, added);

export function discard() {
  remember(key(), null);
  app.redraw();
}

/** Makes the waiting change to the sheet as it is now. What was only added goes to its end. */
export function enterAnyway() {
  const box = outbox();
  if (!box) return;
  const change = waiting(box);
  remember(key(), null);
  if (change.at === box.base.length) append(...change.entries);
  else enter(change.at, change.count, change.entries);
}

/** @type {(box: Outbox) => Outbox["sent"]} Until a refused entry is corrected, only those before it can go. */
function nextCommand(box) {
  const change = waiting(box);
  if (!box.refusal || box.isChanged) return { id: newId(), change, isAll: true };
  const good = change.at === box.base.length ? (box.refusal.entry?.index ?? 0) - change.at : 0;
  return good > 0 ? { id: newId(), change: { ...change, entries: change.entries.slice(0, good) } } : undefined;
}

/** @type {(box: Outbox, refusal: Refusal | null) => Outbox} */
function answered({ sent, ...box }, refusal) {
  const [{ counter }, expected] = [app.state, sent ? changed(box.base, sent.change) : []];
  if (refusal?.code === "stale" && !isSame(counter.entries, expected)) return box;
  if (refusal && refusal.code !== "stale") return { ...box, refusal: { ...refusal } };
  // Behind a correction the server may have added to the entries, so that they stay as they were played.
  const isUpToDate = Boolean(refusal) || counter.step === box.step + 1;
  const [step, base] = isUpToDate ? [counter.step, counter.entries] : [box.step + 1, expected];
  const rest = changed(base, difference(expected, box.entries));
  return { ...box, step, base, entries: rest, refusal: sent?.isAll ? undefined : box.refusal };
}

/** Sends what waits, if it can be sent. */
export async function flush() {
  const [box, { connection, asked }] = [outbox(), app];
  if (!box || !connection?.isOnline || !app.state.room?.leads || asked.has("entries") || isOvertaken(box)) return;
  const sent = box.sent ?? nextCommand(box);
  if (!sent) return;
  if (!box.sent) keep({ ...box, sent, isChanged: false });
  asked.add("entries");
  /** @type {Refusal | null} */
  const refusal = await connection.send({ type: "enter", step: box.step, ...sent.change }, sent.id).then(
    () => null,
    (error) => (error instanceof Refusal ? error : Promise.reject(error)),
  );
  asked.delete("entries");
  if (refusal && PASSING.includes(refusal.code)) return void setTimeout(flush, TRY_AGAIN_AFTER);
  const now = outbox();
  if (now?.sent?.id === sent.id) keep(answered(now, refusal));
  flush();
  dispatchEvent(new Event("outbox"));
}
