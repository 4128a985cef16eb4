// A counter's entries, with those that wait, as the deals that they belong to.
// The server has said in advance how each deal begins, so no rule of a game is needed here.

import { app } from "./app.js";
import { game } from "./games/index.js";
import { entries, isSame, outbox, waiting } from "./outbox.js";

/**
 * Returns the finished deals and then the one that is due, which may be past the end of the match.
 * @returns {Round[]}
 */
export function rounds() {
  const [all, box, { plan, sheet }] = [entries(), outbox(), app.state];
  const [origins, firstChange] = [box?.origins ?? [...all.keys()], (box && waiting(box)[0]?.at) ?? Infinity];
  const ends = all.flatMap((entry, at) => (game().counter.endsRound(entry) ? [at + 1] : []));
  return [...ends, all.length].map((to, index) => {
    const from = ends[index - 1] ?? 0;
    return {
      ...plan.rounds[index % plan.rounds.length],
      index,
      from,
      entries: all.slice(from, to),
      isOver: index < ends.length,
      isSettled: from <= firstChange && index <= sheet.rows.length,
      isWaiting: origins.slice(from, to).some((origin) => typeof origin === "string"),
      isOnSheet: index < ends.length && origins.slice(from, to).every((origin, at) => origin === from + at),
    };
  });
}

/** Tells whether the plan is out of date, because a change of the players is waiting. */
export function needsServer() {
  const changes = (/** @type {any[]} */ list) => list.filter(game().counter.changesSeating);
  return !isSame(changes(entries()), changes(app.state.counter.entries));
}

/** @param {Round} due */
export function isMatchOver(due) {
  const { counter, plan } = app.state;
  return outbox() ? counter.is_ended || due.index >= plan.length : !counter.next;
}
