// Skat at the table.

import { app, nameOf, play, setDraft } from "../app.js";
import { cardName, fan, isCard } from "../cards.js";
import { h } from "../dom.js";
import { labelled, listed, t, working } from "../language.js";
import { button, select } from "../widgets.js";
import { counter } from "./skat-counter.js";
import { declarationPicker, inWords, withSign } from "./skat-declarations.js";
import { bockCause, guide } from "./skat-guide.js";

/** @type {Record<string, string>} What a pass means outside the auction. */
const PASSES = { kontra: "no_kontra", re: "no_re", offer: "no_offer", "grand hand": "no_grand" };

/** @type {(move: string, phase?: string) => string} */
function say(move, phase = "") {
  if (isCard(move)) return cardName(move);
  if (move === "??") return t("skat.laid_down");
  return inWords(move === "pass" ? (PASSES[phase] ?? move) : move);
}

/** @type {(move: string, phase: string, isPrimary: boolean) => VNode} */
const moveButton = (move, phase, isPrimary) =>
  button(`move ${move}`, say(move, phase), () => play(move), {
    class: ["large", isPrimary && "primary"],
    "data-next": isPrimary,
  });

/** @type {(bid: number, own: any) => VNode} It stands above the buttons, and so doesn't move them. */
const bidWarning = (bid, { most_worth: n }) =>
  h("p.worth", { role: "status", class: bid > n && "warning" }, bid > n && t("skat.above_worth", { bid, n }));

/** @param {Deal} deal */
function bidding({ legal, phase, own }) {
  const bids = legal.filter((move) => move !== "pass");
  const bid = app.draft.bid ?? bids[0];
  /** @type {[string, string][]} */
  const options = bids.map((value, at) => [value, at ? value : t("skat.higher")]);
  const jump = select(options, bid, (value) => setDraft({ bid: value }), {
    "aria-label": t("skat.jump"),
    title: t("skat.jump"),
    "data-id": "jump",
  });
  const props = { class: "large primary", "data-next": true };
  return [
    bidWarning(Number(bid), own),
    h(
      "div.row.even",
      null,
      moveButton("pass", phase, false),
      bid && button("bid", t("skat.bid", { n: bid }), () => play(bid), props),
      bids.length > 1 && jump,
    ),
  ];
}

/** @param {Deal} deal */
function declaring({ own, facts, phase }) {
  /** @type {Declaration | undefined} */
  const chosen = own.declarations.find((/** @type {Declaration} */ game) => game.move === app.draft.game);
  const matadors =
    chosen?.matadors && t(chosen.matadors > 0 ? "skat.with" : "skat.without", { n: Math.abs(chosen.matadors) });
  const worth = chosen && [matadors, t("skat.worth", { n: chosen.value ?? 0 })].filter(Boolean).join(", ");
  return [
    h(
      "p.worth",
      { role: "status", class: chosen?.is_overbid && "warning" },
      chosen && `${labelled(say(chosen.move), worth ?? "")}. `,
      chosen?.is_overbid && t("skat.overbid", { n: facts.bid }),
      Boolean(matadors) && phase === "pickup" && ` ${t("skat.may_change")}`,
    ),
    declarationPicker(own.declarations, chosen, (game) => setDraft({ game: game.move })),
    h(
      "div.row.even",
      null,
      phase === "pickup" && button("back", t("back"), () => setDraft({ isHand: false, game: null })),
      button("declare", t("skat.declare"), () => chosen && play(chosen.move), {
        class: "large primary",
        disabled: !chosen,
      }),
    ),
  ];
}

/** @param {Deal} deal */
function controls(deal) {
  const { legal, phase, own } = deal;
  if (phase === "bid") return bidding(deal);
  if (phase === "declare" || app.draft.isHand) return declaring(deal);
  if (phase === "pickup") {
    const takes = legal.filter((move) => move === "pickup" || move === "rum");
    const hand = button("hand", t("skat.play_hand"), () => setDraft({ isHand: true }), { class: "large" });
    return h(
      "div.row.even",
      null,
      takes.map((move) => moveButton(move, phase, move === "pickup")),
      hand,
    );
  }
  if (own.to_pick) {
    const picked = app.draft.picked ?? [];
    const label = `${t(`skat.confirm.${phase}`)} (${picked.length}/${own.to_pick})`;
    return button("confirm", label, () => play(...picked), {
      class: "large primary",
      disabled: picked.length !== own.to_pick,
    });
  }
  if (phase === "play") return null;
  const moves = legal.map((move, at) => moveButton(move, phase, at === (phase === "hold" ? 1 : 0)));
  return [phase === "hold" && bidWarning(deal.facts.bid, own), h("div.row.even", null, moves)];
}

/** @param {Deal} deal */
function prompt({ phase, facts, own, calls }) {
  if (phase === "discard" && facts.is_schieberamsch) return t("skat.ask.pass_on");
  if (phase === "bid" && calls.length === 2 && !facts.bid) return t("skat.ask.last_chance");
  return t(`skat.ask.${phase}`, { n: own.to_pick || facts.bid });
}

/** @param {Deal} deal */
function contract({ facts, phase }) {
  const game = facts.declaration ?? (facts.kind === "ramsch" && !facts.is_schieberamsch && "ramsch");
  const marks = [
    [null, "kontra", "re"][facts.kontras],
    facts.is_bock && "bock",
    facts.is_schieberamsch && "schieberamsch",
  ];
  const stage = facts.is_schieberamsch ? null : phase === "over" ? "passed" : facts.declarer === null && "auction";
  return [
    (game || stage) && h("strong", null, game ? withSign(game) : t(`skat.${stage}`)),
    facts.bid > 0 && h("span", null, t("skat.bid_at", { n: facts.bid })),
    marks.map((mark) => mark && h("span.tag", null, t(`skat.${mark}`))),
  ];
}

/** @type {(deal: Deal, player: number) => Child} */
function seatNote(deal, player) {
  const at = deal.seats.findIndex((seat) => seat.player === player);
  const isPlayed = deal.facts.kind && (deal.phase === "play" || deal.phase === "over");
  const points =
    isPlayed && player === app.state.room.you && !["null", "revolution"].includes(deal.facts.kind) && deal.own.points;
  return [
    deal.facts.declarer === player && h("span.tag", null, t("skat.declarer")),
    deal.facts.declarer === player &&
      deal.facts.is_open &&
      h("span.tag", { "data-id": "open" }, t(player === app.state.room.you ? "skat.yours_are_open" : "skat.ouvert")),
    isPlayed
      ? h("span", null, t("tricks", { n: deal.seats[at].tricks }))
      : deal.facts.declarer !== player && h("span", null, t(`skat.seat${at}`)),
    points > 0 && h("span", null, t("skat.points", { n: points })),
  ];
}

/** @param {Deal} deal */
function middle({ facts, own, phase }) {
  /** @type {(cards: (string | null)[], caption: string) => VNode} */
  const pile = (cards, caption) => h("figure", { key: caption }, fan(cards), h("figcaption", null, t(caption)));
  if (phase === "discard" || phase === "pool") return null; // the two cards are in somebody's hand
  // In a Schieberamsch the next player may have changed the cards that one has passed on.
  if (own.laid_down?.length === 2)
    return pile(own.laid_down, facts.is_schieberamsch ? "skat.passed_on" : "skat.discards");
  return facts.shown_skat.length ? pile(facts.shown_skat, "skat.shown") : pile([null, null], "skat.skat");
}

/** @param {Deal} deal */
function remark({ facts, number }) {
  const cause = bockCause(number - 1, facts.bock_rounds);
  return cause && h("p.remark", { "data-id": "remark" }, cause);
}

/** @type {(row: SheetRow) => string} */
function verdict(row) {
  const [name, score] = [listed(row.players.map(nameOf)), row.scores[row.players[0]]];
  if (row.game === "passed") return t("skat.all_passed");
  if (row.game === "ramsch")
    return t(score > 0 ? "skat.swept" : score ? "skat.ramsch_lost" : "skat.ramsch_tied", {
      name,
      n: row.players.length,
    });
  return t(score > 0 ? "skat.won_by" : "skat.lost_by", { name, game: say(row.game) });
}

/** @type {(state: State, row: SheetRow) => Child} */
function result({ result: { dealt_skat, discards, points } }, row) {
  /** @type {(cards: string[], caption: string) => Child} */
  const pile = (cards, caption) => cards.length > 0 && h("figure", null, fan(cards), h("figcaption", null, t(caption)));
  const counted = Object.entries(points).map(([player, n]) => labelled(nameOf(Number(player)), Number(n)));
  return [
    h("p.verdict", null, verdict(row)),
    row.points !== null &&
      h(
        "p",
        null,
        row.game === "ramsch"
          ? [t("skat.card_points"), ...counted].join(" · ")
          : t("skat.against", { n: row.points, rest: 120 - row.points }),
      ),
    row.working.length > 0 && h("p.working", { "data-id": "working" }, working(row.working)),
    h("div.row.piles", null, pile(dealt_skat, "skat.as_dealt"), pile(discards, "skat.discards")),
  ];
}

/** @type {GamePages} */
export const skat = {
  emblem: ["CJ", "SJ", "HJ", "DJ"],
  basics: ["players", "scoring", "length", "limit"],
  settle(rules) {
    const settled = { ...rules };
    if (!settled.bock) delete settled.bock_ramsch;
    if (!settled.ramsch && !settled.bock_ramsch) delete settled.durchmarsch;
    delete settled[settled.scoring === "bierlachs" ? "length" : "limit"];
    return settled;
  },
  implied: (name, value, rules) => ({
    [name]: value,
    ...(name === "bock_ramsch" && value && { bock: true }),
    ...(name === "durchmarsch" && value && !rules.bock_ramsch && { ramsch: true }),
  }),
  applies: (name, rules) => name !== (rules.scoring === "bierlachs" ? "length" : "limit"),
  usual: (option, rules) => (option.name === "length" ? 12 * (rules.players ?? 3) : option.default),
  most: (option) => option.range?.[1] ?? 0,
  say,
  show: (move) => (isCard(move) || move === "??" ? say(move) : withSign(move)),
  isNews: (move, { facts }) => !facts.declaration || ["kontra", "re", "offer", "accept", "refuse"].includes(move),
  contract,
  seatNote,
  middle,
  remark,
  prompt,
  controls,
  result,
  rowLabel: (row) => [
    h("span", null, withSign(row.game), row.round && h("span.tag", null, t(`skat.${row.round}`))),
    h("small", null, working(row.working)),
  ],
  cellNote: () => null,
  guide,
  counter,
};
