// This browser's list of the matches and counters that it has been in, the latest first.

import { recall, remember } from "./memory.js";

const MOST_LISTED = 300;
const COUNTERS_KEPT = 5; // whole, to be opened without the server

/** @type {() => Evening[]} */
export const evenings = () => recall("rooms") ?? [];

/** @type {(name: string) => State | null} A counter as the server has last shown it. */
export const keptState = (name) => recall(`state ${name}`);

/** @type {(name: string, state: State) => void} */
export function noteEvening(name, state) {
  const { room, sheet, counter } = state;
  const isOwn = room.leads || typeof room.you === "number";
  if (!isOwn && !counter) return;
  const match = (room.match ?? 0) + Number(room.stage === "lobby");
  const [all, played] = [evenings(), sheet?.rows.length ?? 0];
  const before = all.find((own) => own.name === name && (own.match ?? match) === match);
  /** @type {Evening} */
  const evening = {
    name,
    match,
    kind: room.kind,
    game: room.game,
    seats: room.seats.flatMap((seat) => (seat ? [{ name: seat.name, bot: seat.bot }] : [])),
    totals: sheet?.totals,
    played,
    isOver: counter ? !counter.next : room.stage === "over",
    isFollowed: !isOwn,
    date: (before?.played === played && before.date) || Date.now(),
  };
  // The table may have finished a match while this browser was away.
  const others = all
    .filter((own) => own !== before)
    .map((own) => (own.name === name && !own.isOver ? { ...own, isOver: true, totals: undefined } : own));
  const listed = [evening, ...others].sort((a, b) => (b.date ?? 0) - (a.date ?? 0)).slice(0, MOST_LISTED);
  remember("rooms", listed);
  if (!counter || !isOwn) return;
  const older = listed.filter((own) => own.kind === "counter").slice(COUNTERS_KEPT);
  for (const own of older) if (!recall(`waiting ${own.name}`)) remember(`state ${own.name}`, null);
  remember(`state ${name}`, state);
}

/** @param {string} name A room that is gone. */
export function forgetRoom(name) {
  remember(
    "rooms",
    evenings().filter((own) => own.name !== name),
  );
  remember(`state ${name}`, null);
}
