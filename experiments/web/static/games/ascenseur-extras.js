// The counter's entries for Ascenseur besides bets and tricks: penalties, and players who leave or join.

import { app, nameOf, showDialog } from "../app.js";
import { h } from "../dom.js";
import { labelled, signed, t } from "../language.js";
import { append } from "../outbox.js";
import { button, dialog, form, select } from "../widgets.js";

const MOST_PENALTY = 100_000;

/** @param {any} entry */
export const changesSeating = (entry) => [entry.leaves, entry.joins].some((name) => typeof name === "string");

/** @type {(round: Round) => number[]} By player. */
export const penaltiesIn = (round) =>
  app.state.room.seats.map((_, player) =>
    round.entries.reduce((sum, entry) => sum + (Number(entry.penalty?.[nameOf(player)]) || 0), 0),
  );

/** @type {(round: Round) => string[]} */
function toldPenalties(round) {
  const told = penaltiesIn(round).flatMap((points, player) => (points ? [`${nameOf(player)} ${signed(-points)}`] : []));
  return told.length ? [labelled(t("asc.penalty"), told.join(", "))] : [];
}

/** @type {(round: Round) => string[]} */
export const toldExtras = (round) => [
  ...round.entries
    .filter(changesSeating)
    .map(({ leaves, joins }) => t(leaves ? "asc.leaves" : "asc.comes", { name: leaves ?? joins })),
  ...toldPenalties(round),
];

/** @param {...object} entries */
function save(...entries) {
  Object.assign(app.draft, { penalties: undefined, newcomer: undefined });
  showDialog(null);
  append(...entries);
}

/** @param {number[]} points By player. */
export function penaltyEntries(points) {
  const named = points.flatMap((own, player) => (own ? [[nameOf(player), own]] : []));
  return named.length ? [{ penalty: Object.fromEntries(named) }] : [];
}

/** @type {(players: number[], points: number[]) => VNode[]} Changes `points` in place. */
export const penaltyFields = (players, points) =>
  players.map((player) =>
    h(
      "label.field.inline",
      { key: player },
      nameOf(player),
      h("input", {
        type: "number",
        inputmode: "numeric",
        min: 0,
        max: MOST_PENALTY,
        placeholder: "0",
        name: `penalty${player}`,
        value: String(points[player] || ""),
        oninput: (/** @type {any} */ event) => {
          points[player] = Number(event.target.value);
        },
      }),
    ),
  );

/** @param {Round} due */
function penaltyDialog(due) {
  app.draft.penalties ??= app.state.room.seats.map(() => 0);
  const { penalties } = app.draft;
  return dialog(
    "penalty",
    t("asc.penalty"),
    h("p", null, t("asc.penalty_about")),
    form(
      () => save(...penaltyEntries(penalties)),
      penaltyFields(due.playing, penalties),
      h("button.large.primary", { "data-id": "enter" }, t("enter")),
    ),
  );
}

/** @param {Round} due */
function playersDialog(due) {
  app.draft.newcomer ??= { name: "", after: due.dealer };
  const { newcomer } = app.draft;
  /** @type {(kind: "leaves" | "joins", player: number) => VNode} */
  const change = (kind, player) =>
    button(`${kind} ${player}`, t(`asc.${kind}`, { name: nameOf(player) }), () => save({ [kind]: nameOf(player) }));
  const name = h("input", {
    name: "newcomer",
    required: true,
    maxlength: app.menu.longest_name,
    autocomplete: "off",
    value: newcomer.name,
    oninput: (/** @type {any} */ event) => Object.assign(newcomer, { name: event.target.value }),
  });
  const after = select(
    due.playing.map((player) => [player, nameOf(player)]),
    newcomer.after,
    (player) => Object.assign(newcomer, { after: Number(player) }),
    { name: "after" },
  );
  return dialog(
    "players",
    t("asc.change_players"),
    due.playing.map((player) => change("leaves", player)),
    due.sitting_out.map((player) => change("joins", player)),
    form(
      () => save({ joins: newcomer.name.trim(), after: nameOf(newcomer.after) }),
      h("label.field", null, t("asc.newcomer"), name),
      h("label.field", null, t("asc.sits_after"), after),
      h("button.large.primary", { "data-id": "join" }, t("asc.join")),
    ),
  );
}

/** @param {Round} due */
export function extras(due) {
  const hasBets = due.entries.some((entry) => typeof entry === "number");
  return [
    toldPenalties(due).map((text) => h("p", { "data-id": "penalties" }, text)),
    h(
      "div.row",
      { key: "extras" },
      button("penalty", t("asc.penalty"), () => showDialog(() => penaltyDialog(due)), { class: "quiet" }),
      button("players", t("asc.change_players"), () => showDialog(() => playersDialog(due)), {
        class: "quiet",
        disabled: hasBets || due.index === 0,
      }),
    ),
  ];
}
