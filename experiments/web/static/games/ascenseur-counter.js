// The counter's form for an Ascenseur round. Its entries are each bet in turn, and then a list of everyone's tricks.

import { app, enter, nameOf, showDialog } from "../app.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { button, dialog, group, range, stepper } from "../widgets.js";
import { extras, penaltyEntries, penaltyFields } from "./ascenseur-extras.js";

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, own) => total + own, 0);

/**
 * A button for each bet. The one that the hook forbids is greyed out.
 * @type {(cards: number, forbidden: number | null, choose: (bet: number) => void) => VNode}
 */
export const betPad = (cards, forbidden, choose) =>
  group(
    t("asc.bet"),
    range(0, cards).map((bet) =>
      bet === forbidden
        ? button(`bet ${bet}`, bet, () => {}, {
            class: "number forbidden",
            "aria-disabled": true,
            "aria-label": t("asc.forbidden", { n: bet }),
          })
        : button(`bet ${bet}`, bet, () => choose(bet), { class: "number", "data-next": true }),
    ),
  );

/** @type {(tricks: number[], cards: number) => VNode} */
const trickCount = (tricks, cards) =>
  h(
    "p",
    { role: "status", class: sum(tricks) !== cards && "warning" },
    t("asc.tricks_add_up", { sum: sum(tricks), n: cards }),
  );

/**
 * A row for each of some players.
 * @type {(players: number[], cells: (player: number, turn: number) => Child[], columns?: string[]) => VNode}
 */
export function roundTable(players, cells, columns = ["asc.bet", "asc.tricks"]) {
  const head = ["player", ...columns].map((key) => h("th", { scope: "col" }, t(key)));
  const rows = players.map((player, turn) => {
    const own = cells(player, turn).map((cell) => h("td", null, cell));
    const name = h("th", { scope: "row" }, nameOf(player));
    return h("tr", { key: player, class: player === app.state.room.you && "own" }, name, own);
  });
  return h("table.plain", null, h("thead", null, h("tr", null, head)), h("tbody", null, rows));
}

/** @type {(values: number[], player: number, what: string, most: number) => VNode} Changes `values` in place. */
const counted = (values, player, what, most) =>
  stepper(`${t(what)}, ${nameOf(player)}`, values[player], most, (value) => {
    values[player] = value;
    app.redraw();
  });

/** @param {Due} due */
export function entryForm(due) {
  const { entries } = app.state.counter;
  const places = range(due.first, entries.length - 1).filter((at) => typeof entries[at] === "number");
  /** @type {(player: number, turn: number) => Child} */
  const bet = (player, turn) => {
    const title = t("asc.bet_by", { name: nameOf(player) });
    const forbidden = turn === due.playing.length - 1 ? due.forbidden_bet : null;
    const pad = () =>
      dialog(
        "bet",
        title,
        betPad(due.cards, forbidden, (n) => enter(places[turn], 1, [n])),
      );
    return (
      turn < due.bets.length &&
      button(`change ${player}`, due.bets[turn], () => showDialog(pad), { "aria-label": `${title}: ${due.bets[turn]}` })
    );
  };
  if (due.player !== null) {
    return [
      h("h3", { "aria-live": "polite" }, t("asc.bet_by", { name: nameOf(due.player) })),
      betPad(due.cards, due.forbidden_bet, (n) => enter(entries.length, 0, [n])),
      roundTable(due.playing, (player, turn) => [bet(player, turn)], ["asc.bet"]),
      extras(due),
    ];
  }
  // Most bets are made, so they are where the count begins.
  app.draft.tricks ??= app.state.room.seats.map((_, player) => due.bets[due.playing.indexOf(player)] ?? 0);
  const { tricks } = app.draft;
  return [
    roundTable(due.playing, (player, turn) => [bet(player, turn), counted(tricks, player, "asc.tricks", due.cards)]),
    trickCount(tricks, due.cards),
    button("enter", t("enter"), () => enter(entries.length, 0, [tricks]), {
      class: "large primary",
      disabled: sum(tricks) !== due.cards,
    }),
    extras(due),
  ];
}

/** @param {number} index */
export function correction(index) {
  const [{ counter, sheet }, { draft }] = [app.state, app];
  const row = sheet.rows[index];
  if (draft.corrected?.index !== index) {
    const penalties = row.bets.map((/** @type {any} */ _, /** @type {number} */ at) => -(row.penalties?.[at] ?? 0));
    const tricks = row.tricks.map((/** @type {number | null} */ taken) => taken ?? 0);
    draft.corrected = { index, bets: [...row.bets], tricks, penalties };
  }
  const [{ bets, tricks, penalties }, [from, to]] = [draft.corrected, row.entries];
  const save = () => {
    const changes = counter.entries.slice(from, to).filter((entry) => entry.leaves || entry.joins);
    const calls = row.order.map((/** @type {number} */ player) => bets[player]);
    enter(from, to - from, [...changes, ...penaltyEntries(penalties), ...calls, tricks]);
  };
  return [
    roundTable(row.order, (player) => [
      counted(bets, player, "asc.bet", row.cards),
      counted(tricks, player, "asc.tricks", row.cards),
    ]),
    trickCount(tricks, row.cards),
    h("details", null, h("summary", null, t("asc.penalty")), penaltyFields(row.order, penalties)),
    button("enter", t("enter"), save, { class: "large primary", disabled: sum(tricks) !== row.cards }),
  ];
}
