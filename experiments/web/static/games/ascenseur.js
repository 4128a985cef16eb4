// Ascenseur at the table.

import { app, isOnPaper, play } from "../app.js";
import { cardName, face, isCard, sign, suitName } from "../cards.js";
import { h } from "../dom.js";
import { signed, t, working } from "../language.js";
import { betPad, counter, roundTable } from "./ascenseur-counter.js";

/** @param {string} move */
const say = (move) => (isCard(move) ? cardName(move) : t("asc.bet_of", { n: move }));

/** @param {Rules} rules */
function largestHand(rules) {
  const share = Math.floor(((rules.deck ?? 52) * (rules.decks ?? 1)) / (rules.players ?? 4));
  const limit = app.menu.games.ascenseur.options.find(({ name }) => name === "max_cards")?.range?.[1];
  return isOnPaper() ? share : Math.min(share, limit ?? share);
}

/** @param {Deal} deal */
const contract = ({ facts }) => [
  h(
    "strong",
    null,
    facts.trump ? [sign(facts.trump), t("asc.trump", { suit: suitName(facts.trump) })] : t("asc.no trumps"),
  ),
  facts.weight ? h("span.tag", null, t(`asc.${facts.weight}`)) : h("span", null, t("asc.cards", { n: facts.cards })),
];

/** @type {(deal: Deal, player: number) => Child} */
function seatNote({ facts, seats, phase }, player) {
  const [bet, tricks] = [facts.bets[player], seats.find((seat) => seat.player === player)?.tricks ?? 0];
  if (bet === undefined) return null;
  if (phase === "bet") return h("span.tally", null, say(String(bet)));
  const about = {
    class: tricks === bet ? "made" : tricks > bet && "missed",
    role: "img",
    "aria-label": t("asc.tally", { n: tricks, bet }),
  };
  return [
    h("span.tally", about, `${bet}/${tricks}`, tricks === bet ? " ✓" : tricks > bet && " ✗"),
    player === (app.state.room.you ?? 0) && h("span.status", { "aria-hidden": true }, t("asc.bet_and_tricks")),
  ];
}

/** @param {Deal} deal */
function middle({ facts }) {
  const sum = Object.values(facts.bets).reduce((total, bet) => total + bet, 0);
  return h(
    "figure",
    null,
    facts.turned && face(facts.turned),
    h("figcaption", null, t("asc.bets_so_far", { sum, n: facts.cards })),
  );
}

/** @param {Deal} deal */
function prompt({ phase, seats, facts }) {
  if (phase === "play") return t("asc.ask.play");
  const isBlind = seats.some((seat) => seat.player === app.state.room.you && seat.cards.includes(null));
  const hook = facts.forbidden_bet !== null && t("asc.hook", { n: facts.forbidden_bet });
  return [t(isBlind ? "asc.ask.blind" : "asc.ask.bet"), hook].filter(Boolean).join(" ");
}

/** @type {(state: State, row: SheetRow) => Child} */
function result({ room, result: { workings } }, row) {
  const steps = (/** @type {number} */ player) => h("span.steps", { "data-id": "working" }, working(workings[player]));
  const { you } = room;
  return [
    typeof you === "number" && h("p.verdict", null, t(row.bets[you] === row.tricks[you] ? "asc.made" : "asc.missed")),
    roundTable([...room.seats.keys()], (player) => [row.bets[player], row.tricks[player], steps(player)], [
      "asc.bet",
      "asc.tricks",
      "score",
    ]),
  ];
}

/** @param {{ cards: number, scores: number[][] }} guide */
function guide({ cards, scores }) {
  const head = ["asc.bet", "asc.tricks", "score"].map((key) => h("th", { scope: "col" }, t(key)));
  const rows = scores.map(([bet, tricks, score]) =>
    h("tr", null, h("td", null, bet), h("td", null, tricks), h("td", null, signed(score))),
  );
  return h(
    "section",
    { "data-id": "guide" },
    h("h3", null, t("asc.examples", { n: cards })),
    h("table.plain", null, h("thead", null, h("tr", null, head)), h("tbody", null, rows)),
  );
}

/** @type {GamePages} */
export const ascenseur = {
  emblem: ["D2", "S5", "H9", "CA"],
  basics: ["players", "max_cards", "order", "scoring"],
  settle(rules) {
    const most = Math.min(rules.max_cards ?? Infinity, largestHand(rules));
    const rounds = ["up", "down"].includes(rules.order) ? most : 2 * most - 1;
    const no_trump_rounds = rules.no_trump_rounds?.filter(
      (/** @type {number} */ round) => round >= 1 && round <= rounds,
    );
    return { ...rules, max_cards: most, no_trump_rounds };
  },
  implied: (name, value) => ({ [name]: value }),
  applies: () => true,
  usual: ({ name, default: usual }, rules) =>
    name === "max_cards" ? largestHand(rules) : name === "zero_bonus" ? (rules.exact_bonus ?? 10) : usual,
  most: (option, rules) => (option.name === "max_cards" ? largestHand(rules) : (option.range?.[1] ?? 0)),
  say,
  show: say,
  isNews: () => false,
  contract,
  seatNote,
  middle,
  remark: () => null,
  prompt,
  controls: ({ phase, facts }) =>
    phase === "bet" && betPad(facts.cards, facts.forbidden_bet, (bet) => play(String(bet))),
  result,
  rowLabel: (row) => [h("span", null, t("asc.cards", { n: row.cards })), h("small", null, t(`asc.${row.weight}`))],
  cellNote(row, player) {
    const penalty = row.penalties?.[player] ? ` (${signed(row.penalties[player])})` : "";
    return typeof row.bets[player] === "number" ? `${row.bets[player]}/${row.tricks[player]}${penalty}` : penalty;
  },
  guide,
  counter,
};
