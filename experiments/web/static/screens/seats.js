// The felt: who sits where, and the cards between them.

import { app, botLabel, nameOf } from "../app.js";
import { cardName, face, fan, isCard } from "../cards.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { labelled, number, t } from "../language.js";

/** By the number of other players: where each sits, clockwise from one's left. table.css has these areas. */
const PLACES = [
  [],
  ["top"],
  ["top-left", "top-right"],
  ["left", "top", "right"],
  ["left", "top-left", "top-right", "right"],
  ["left", "top-left", "top", "top-right", "right"],
  ["near-left", "left", "top-left", "top-right", "right", "near-right"],
];

/** @param {number} player */
export function avatar(player) {
  const seat = app.state.room.seats[player];
  const robot = h(
    "svg.icon",
    { viewBox: "0 0 24 24" },
    h("path", { d: "M5 9h14v10H5zM12 9V5M9.500 13v1.500M14.500 13v1.500" }),
  );
  const letter = seat && [...seat.name][0].toUpperCase();
  return h(
    "span.avatar",
    { class: seat ? `hue${player % 7}` : "empty", "aria-hidden": true },
    seat?.bot ? robot : letter,
  );
}

/** The player at the bottom: oneself, or for a spectator the first. */
const nearest = () => app.state.room.you ?? 0;

/** @param {number} player */
function stepsLeft(player) {
  const { length } = app.state.room.seats;
  return (player - nearest() + length) % length;
}

/** @param {number} player The direction from the middle of the table in which they sit. */
function direction(player) {
  const angle = (2 * Math.PI * stepsLeft(player)) / app.state.room.seats.length;
  return [-Math.sin(angle), Math.cos(angle)].map((part) => part.toFixed(3));
}

/** @type {(deal: Deal, player: number) => Child} What a player has last said, until the first trick is over. */
function bubble(deal, player) {
  const at = deal.calls.map(([own]) => own).lastIndexOf(player);
  const move = deal.calls[at]?.[1];
  if (!move || isCard(move) || deal.last_trick || deal.to_move === player || !game().isNews(move, deal)) return null;
  return h("span.bubble", { key: at }, game().show(move));
}

/** @type {(deal: Deal, player: number) => VNode} */
export function plate(deal, player) {
  const { room, sheet } = app.state;
  const [seat, held] = [room.seats[player], deal.seats.find((own) => own.player === player)];
  const isPlayedFor = deal.played_for?.includes(player);
  const status = isPlayedFor
    ? t("bot_plays")
    : seat?.bot
      ? room.seats.length < 6 && botLabel(seat.bot)
      : !seat?.is_online && t("offline");
  const place = PLACES[room.seats.length - 1][stepsLeft(player) - 1];
  const hidden = player === room.you ? [] : (held?.cards.filter((card) => !card) ?? []);
  const backs = hidden.map((_, at) => h("i", { style: { "--at": at } }));
  const isOnForehead = held?.cards.length === 1 && held.cards[0] && player !== room.you;
  return h(
    "div.plate",
    {
      key: player,
      class: [deal.to_move === player && "to-move", !held && "sits-out"],
      style: { "--place": place },
      role: "group",
      "aria-label": nameOf(player),
      "aria-current": deal.to_move === player,
      "data-id": `plate ${player}`,
    },
    h(
      "div.portrait",
      null,
      backs.length > 0 && h("span.backs", { "aria-hidden": true, style: { "--count": backs.length } }, backs),
      avatar(player),
      deal.dealer === player &&
        h("span.dealer", { role: "img", "aria-label": t("dealer"), title: t("dealer") }, t("dealer_letter")),
      isOnForehead && face(held.cards[0], { class: "forehead" }),
    ),
    h(
      "div.who",
      null,
      h("span.name", null, nameOf(player)),
      h("span.total", { title: t("total") }, number(sheet.totals[player])),
    ),
    h(
      "div.notes",
      null,
      held ? game().seatNote(deal, player) : h("span", null, t("sits_out")),
      status && h("span.status", null, status),
    ),
    bubble(deal, player),
  );
}

/**
 * The trick, each card in front of its player. A full one lies for a moment, and then goes to its winner.
 * @param {Deal} deal
 */
function trick(deal) {
  const taken = deal.trick.length ? null : deal.last_trick;
  const [toX, toY] = taken ? direction(taken.winner) : [];
  const cards = (taken?.cards ?? deal.trick).map(([player, card]) => {
    const [x, y] = direction(player);
    const label = labelled(nameOf(player), cardName(card));
    return face(card, {
      key: card,
      // Those to the right and below lie on top, so that no card's corner is covered.
      style: { "--x": x, "--y": y, "z-index": Math.round(30 + 20 * Number(x) + 10 * Number(y)) },
      class: player === taken?.winner && "wins",
      "aria-label": label,
    });
  });
  const style = { "--to-x": toX, "--to-y": toY, "--crowd": deal.seats.length };
  return h(
    "div.trick",
    {
      key: cards[0]?.props.key,
      class: taken && "taken",
      style,
      role: "group",
      "aria-label": t(taken ? "last_trick" : "trick"),
      "data-id": "trick",
    },
    cards,
  );
}

/** @param {Deal} deal */
export function felt(deal) {
  const { room } = app.state;
  const others = room.seats
    .map((_, player) => player)
    .filter(stepsLeft)
    .sort((a, b) => stepsLeft(a) - stepsLeft(b));
  const open = deal.seats.filter(
    ({ player, cards }) => player !== room.you && cards.length > 1 && cards[0] && deal.phase !== "over",
  );
  const isPlaying = deal.trick.length > 0 || deal.last_trick;
  return [
    open.map(({ player, cards }) =>
      h(
        "figure.open-hand",
        { key: player },
        fan(cards),
        h("figcaption.tag", null, t("open_hand", { name: nameOf(player) })),
      ),
    ),
    h(
      "div.felt",
      { class: `seats${room.seats.length}` },
      others.map((player) => plate(deal, player)),
      h("div.middle", null, isPlaying ? trick(deal) : game().middle(deal)),
    ),
  ];
}
