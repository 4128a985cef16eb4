// A counter's entries that the server doesn't have yet. They are kept on the device before they are shown.
//
// What is kept is the list as it should be, beside the server's list from which it was made. The changes are sent
// in one command at a time. That command is kept too, so that after a reload it is repeated under its id and counts once.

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

/** @type {(box: Outbox) => Change[]} What turns the server's list into this device's. */
export function waiting({ base, entries, origins }) {
  const changes = [];
  let [at, added] = [0, /** @type {any[]} */ ([])];
  for (const [place, origin] of [...origins, base.length].entries()) {
    if (typeof origin === "string") added.push(entries[place]);
    else {
      if (origin > at || added.length) changes.push({ at, count: origin - at, entries: added });
      [at, added] = [origin + 1, []];
    }
  }
  return changes;
}

/** @type {() => Outbox | null} Another tab may have changed it. */
export const outbox = () => recall(key());

/** @param {Outbox} box */
const keep = (box) => remember(key(), box.sent || !isSame(box.base, box.entries) ? box : null);

/** @type {() => any[]} All entries, with those that wait. */
export const entries = () => outbox()?.entries ?? app.state.counter.entries;

export const isKeptSafely = () => isSaved(key());

/** @param {Outbox} box Tells whether another device has changed the sheet since these entries were made. */
export const isOvertaken = (box) => !box.sent && box.step !== app.state.counter.step;

/** @type {(at: number, count: number, entries: any[]) => void} Puts some entries in place of `count` from `at` on. */
export function enter(at, count, entries) {
  const { step, entries: base } = app.state.counter;
  const box = outbox() ?? { version: 1, step, base, entries: base, origins: [...base.keys()] };
  const origins = changed(box.origins, { at, count, entries: entries.map(newId) });
  keep({ ...box, entries: changed(box.entries, { at, count, entries }), origins, isChanged: true });
  flush();
  app.redraw();
}

/** @param {...any} added */
export const append = (...added) => enter(entries().length, 0, added);

export function discard() {
  remember(key(), null);
  app.redraw();
}

/** @param {string} room A new counter, which is to get all entries of this one. */
export function moveTo(room) {
  const { entries = [] } = outbox() ?? {};
  remember(`waiting ${room}`, { version: 1, step: 0, base: [], entries, origins: entries.map(newId) });
  remember(key(), null);
}

/** Makes the waiting changes to the sheet as it is now. What was only added at the end goes to its new end. */
export function enterAnyway() {
  const box = outbox();
  remember(key(), null);
  for (const { at, count, entries } of box ? waiting(box).reverse() : []) {
    if (at === box?.base.length) append(...entries);
    else enter(at, count, entries);
  }
}

/** @type {(box: Outbox) => Outbox["sent"]} Until a refused entry at the end is corrected, only those before it can go. */
function nextCommand(box) {
  let { origins } = box;
  if (box.refusal && !box.isChanged) {
    const index = box.refusal.entry?.index ?? 0;
    if (!box.refusal.entry || origins.slice(index).some((origin) => typeof origin === "number")) return undefined;
    origins = origins.slice(0, index);
  }
  const changes = waiting({ ...box, origins });
  // A refused entry that replaces one of the server's must not take that along.
  const dropsOne = origins !== box.origins && changes.some(({ at, count }) => count && at + count === box.base.length);
  return changes.length && !dropsOne ? { id: newId(), changes, origins } : undefined;
}

/** @type {(box: Outbox, sent: NonNullable<Outbox["sent"]>, refusal: Refusal | null) => Outbox} */
function answered(box, sent, refusal) {
  const [{ counter }, expected] = [app.state, sent.changes.reduceRight(changed, box.base)];
  if (refusal?.code === "stale" && !isSame(counter.entries, expected)) return box;
  if (refusal && refusal.code !== "stale") return { ...box, refusal: { ...refusal } };
  // Behind a correction the server may have added to the entries, so that they stay as they were played.
  const isUpToDate = Boolean(refusal) || counter.step === box.step + 1;
  const [step, base] = isUpToDate ? [counter.step, counter.entries] : [box.step + 1, expected];
  const places = new Map(sent.origins.map((origin, place) => [origin, place]));
  const origins = box.origins.map((origin) => places.get(origin) ?? origin);
  const entries = origins.map((origin, at) => (typeof origin === "number" ? base[origin] : box.entries[at]));
  return { ...box, step, base, entries, origins };
}

/** Sends what waits, if it can be sent. */
export async function flush() {
  const [box, { connection, asked }] = [outbox(), app];
  if (!box || !connection?.isOnline || !app.state.room?.leads || asked.has("entries") || isOvertaken(box)) return;
  const sent = box.sent ?? nextCommand(box);
  if (!sent) return;
  if (!box.sent) keep({ ...box, sent, refusal: box.isChanged ? undefined : box.refusal, isChanged: false });
  asked.add("entries");
  /** @type {Refusal | null} */
  const refusal = await connection.send({ type: "enter", step: box.step, changes: sent.changes }, sent.id).then(
    () => null,
    (error) => (error instanceof Refusal ? error : Promise.reject(error)),
  );
  asked.delete("entries");
  if (refusal && PASSING.includes(refusal.code)) return void setTimeout(flush, TRY_AGAIN_AFTER);
  const now = outbox();
  if (now?.sent?.id === sent.id) keep(answered({ ...now, sent: undefined }, sent, refusal));
  flush();
  dispatchEvent(new Event("outbox"));
}
