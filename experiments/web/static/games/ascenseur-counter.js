// The counter's form for an Ascenseur round. Its entries are each bet in turn, and then a list of everyone's tricks.

import { app, enter, nameOf, showDialog } from "../app.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { button, dialog, group, range, stepper } from "../widgets.js";

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, own) => total + own, 0);

/** @param {number} round From 0. */
const firstEntryOf = (round) => round * (app.state.room.seats.length + 1);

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
  const first = firstEntryOf(due.number - 1);
  const { length } = app.state.counter.entries;
  /** @type {(player: number, turn: number) => Child} */
  const bet = (player, turn) => {
    const title = t("asc.bet_by", { name: nameOf(player) });
    const pad = () =>
      dialog(
        "bet",
        title,
        betPad(due.cards, turn === due.playing.length - 1 ? due.forbidden_bet : null, (n) =>
          enter(first + turn, 1, [n]),
        ),
      );
    return (
      turn < due.bets.length &&
      button(`change ${player}`, due.bets[turn], () => showDialog(pad), { "aria-label": `${title}: ${due.bets[turn]}` })
    );
  };
  if (due.player !== null) {
    return [
      h("h3", { "aria-live": "polite" }, t("asc.bet_by", { name: nameOf(due.player) })),
      betPad(due.cards, due.forbidden_bet, (n) => enter(length, 0, [n])),
      roundTable(due.playing, (player, turn) => [bet(player, turn)], ["asc.bet"]),
    ];
  }
  // Most bets are made, so they are where the count begins.
  if (!app.draft.tricks) app.draft.tricks = due.playing.map((_, player) => due.bets[due.playing.indexOf(player)]);
  const { tricks } = app.draft;
  return [
    roundTable(due.playing, (player, turn) => [bet(player, turn), counted(tricks, player, "asc.tricks", due.cards)]),
    trickCount(tricks, due.cards),
    button("enter", t("enter"), () => enter(length, 0, [tricks]), {
      class: "large primary",
      disabled: sum(tricks) !== due.cards,
    }),
  ];
}

/** @param {number} index */
export function correction(index) {
  const [{ room, sheet }, { draft }] = [app.state, app];
  const row = sheet.rows[index];
  if (draft.corrected?.index !== index) draft.corrected = { index, bets: [...row.bets], tricks: [...row.tricks] };
  const { bets, tricks } = draft.corrected;
  const order = room.seats.map((_, turn) => (row.dealer + 1 + turn) % room.seats.length);
  const entries = [...order.map((player) => bets[player]), tricks];
  const save = () => enter(firstEntryOf(index), entries.length, entries);
  return [
    roundTable(order, (player) => [
      counted(bets, player, "asc.bet", row.cards),
      counted(tricks, player, "asc.tricks", row.cards),
    ]),
    trickCount(tricks, row.cards),
    button("enter", t("enter"), save, { class: "large primary", disabled: sum(tricks) !== row.cards }),
  ];
}
