// The counter's form for an Ascenseur round. Its entries are each bet in turn, and then a list of everyone's tricks.

import { app, nameOf, showDialog } from "../app.js";
import { h } from "../dom.js";
import { labelled, t } from "../language.js";
import { append, enter, outbox } from "../outbox.js";
import { button, dialog, group, range, stepper } from "../widgets.js";
import { changesSeating, extras, penaltiesIn, penaltyEntries, penaltyFields, toldExtras } from "./ascenseur-extras.js";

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
    "p.check",
    { role: "status", class: sum(tricks) !== cards && "warning" },
    t(`asc.tricks${Math.sign(sum(tricks) - cards)}`, { n: Math.abs(sum(tricks) - cards) }),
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

/**
 * Changes `values` in place.
 * @type {(values: number[], player: number, what: string, most: number, then?: () => void) => VNode}
 */
const counted = (values, player, what, most, then) =>
  stepper(`${t(what)}, ${nameOf(player)}`, values[player], most, (value) => {
    values[player] = value;
    then?.();
    app.redraw();
  });

/** @type {(round: Round) => number[]} In their order. */
const betsOf = (round) => round.entries.filter((entry) => typeof entry === "number");

/** @type {(round: Round, bets: number[]) => number | null} What the hook denies the player who follows these bets. */
const forbiddenAfter = (round, bets) =>
  bets.length === round.playing.length - 1 ? (round.forbidden[sum(bets)] ?? null) : null;

/** @type {(due: Round, player: number, turn: number) => VNode} A bet that has been made, as a button to change it. */
function madeBet(due, player, turn) {
  const [bets, title] = [betsOf(due), t("asc.bet_by", { name: nameOf(player) })];
  const places = due.entries.flatMap((entry, at) => (typeof entry === "number" ? [due.from + at] : []));
  const change = (/** @type {number} */ bet) => {
    showDialog(null);
    const changed = bets.map((own, at) => (at === turn ? bet : own));
    // If the hook now forbids the dealer's bet, that is asked for again.
    if (forbiddenAfter(due, changed.slice(0, -1)) === changed.at(-1)) enter(places[bets.length - 1], 1, []);
    enter(places[turn], 1, [bet]);
  };
  const pad = () => dialog("bet", title, betPad(due.cards, forbiddenAfter(due, bets.slice(0, turn)), change));
  const isMade = turn < bets.length;
  const props = { "aria-label": labelled(title, bets[turn] ?? "–"), disabled: !isMade };
  return button(`change ${player}`, bets[turn] ?? "–", () => showDialog(pad), props);
}

/** @param {Round} due */
function entryForm(due) {
  const bets = betsOf(due);
  if (bets.length < due.playing.length) {
    const name = nameOf(due.playing[bets.length]);
    return [
      h("h3.two-lines", { "aria-live": "polite" }, t("asc.bet_by", { name })),
      betPad(due.cards, forbiddenAfter(due, bets), append),
      roundTable(due.playing, (player, turn) => [madeBet(due, player, turn)], ["asc.bet"]),
      extras(due),
    ];
  }
  // Most bets are made, so they are where the count begins.
  const kept = app.draft.tricks?.index === due.index && app.draft.tricks.counts.length === app.state.room.seats.length;
  /** @type {number[]} */
  const tricks = kept
    ? app.draft.tricks.counts
    : app.state.room.seats.map((_, player) => bets[due.playing.indexOf(player)] ?? 0);
  const keep = () => Object.assign(app.draft, { tricks: { index: due.index, counts: tricks } });
  const save = () => {
    app.draft.tricks = undefined;
    append(tricks.map((taken, player) => (due.playing.includes(player) ? taken : 0)));
    scrollTo(0, 0);
  };
  const taken = due.playing.map((player) => tricks[player]);
  return [
    roundTable(due.playing, (player, turn) => [
      madeBet(due, player, turn),
      counted(tricks, player, "asc.tricks", due.cards, keep),
    ]),
    trickCount(taken, due.cards),
    button("enter", t("enter"), save, { class: "large primary", disabled: sum(taken) !== due.cards }),
    extras(due),
  ];
}

/** @type {CounterPages["correction"]} */
function correction(round, draft, save) {
  const everyone = [...app.state.room.seats.keys()];
  draft.bets ??= everyone.map((player) => betsOf(round)[round.playing.indexOf(player)] ?? 0);
  draft.tricks ??= round.entries.at(-1).map((/** @type {number | null} */ taken) => taken ?? 0);
  draft.penalties ??= penaltiesIn(round);
  const { bets, tricks, penalties } = draft;
  const calls = round.playing.map((player) => bets[player]);
  const isHooked = forbiddenAfter(round, calls.slice(0, -1)) === calls.at(-1);
  const saveAll = () => save([...round.entries.filter(changesSeating), ...penaltyEntries(penalties), ...calls, tricks]);
  return [
    roundTable(round.playing, (player) => [
      counted(bets, player, "asc.bet", round.cards),
      counted(tricks, player, "asc.tricks", round.cards),
    ]),
    isHooked ? h("p.check.warning", { role: "status" }, t("asc.bets_add_up")) : trickCount(tricks, round.cards),
    h("details", null, h("summary", null, t("asc.penalty")), penaltyFields(round.playing, penalties)),
    button("enter", t("enter"), saveAll, { class: "large primary", disabled: isHooked || sum(tricks) !== round.cards }),
  ];
}

/** @param {Round} round Each bet so far, with its tricks once they are known. */
function summary(round) {
  const tricks = round.isOver && round.entries.at(-1);
  const calls = betsOf(round).map((bet, turn) => {
    const player = round.playing[turn];
    return `${nameOf(player)}\u00a0${bet}${tricks ? `/${tricks[player]}` : ""}`;
  });
  return [...toldExtras(round), ...calls].join(", ");
}

/** @type {CounterPages} */
export const counter = {
  endsRound: Array.isArray,
  changesSeating,
  movesDeals: false,
  heading(due) {
    const marks = [...due.special, !outbox() && app.state.counter.next?.weight].filter(Boolean);
    return [
      t("ascenseur.upcoming", { number: due.index + 1, n: due.cards }),
      h(
        "span.marks",
        null,
        marks.map((mark) => h("span.tag", null, t(`asc.${mark}`))),
      ),
    ];
  },
  entryForm,
  forFollowers: (due) => due.entries.length > 0 && h("p", null, labelled(t("ascenseur.calls"), summary(due))),
  correction,
  summary,
};
