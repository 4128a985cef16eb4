// The counter's entries for Ascenseur besides bets and tricks: penalties, and players who leave or join.

import { app, enter, nameOf, showDialog } from "../app.js";
import { h } from "../dom.js";
import { signed, t } from "../language.js";
import { button, dialog, form, select } from "../widgets.js";

const MOST_PENALTY = 100_000;

/** @param {...object} entries */
const append = (...entries) => enter(app.state.counter.entries.length, 0, entries);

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

/** @param {Due} due */
function penaltyDialog(due) {
  app.draft.penalties ??= app.state.room.seats.map(() => 0);
  const { penalties } = app.draft;
  return dialog(
    "penalty",
    t("asc.penalty"),
    h("p", null, t("asc.penalty_about")),
    form(
      () => append(...penaltyEntries(penalties)),
      penaltyFields(due.playing, penalties),
      h("button.large.primary", { "data-id": "enter" }, t("enter")),
    ),
  );
}

/** @param {Due} due */
function playersDialog(due) {
  app.draft.newcomer ??= { name: "", after: due.dealer };
  const { newcomer } = app.draft;
  /** @type {(kind: "leaves" | "joins", player: number) => VNode} */
  const change = (kind, player) =>
    button(`${kind} ${player}`, t(`asc.${kind}`, { name: nameOf(player) }), () => append({ [kind]: nameOf(player) }));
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
      () => append({ joins: newcomer.name.trim(), after: nameOf(newcomer.after) }),
      h("label.field", null, t("asc.newcomer"), name),
      h("label.field", null, t("asc.sits_after"), after),
      h("button.large.primary", { "data-id": "join" }, t("asc.join")),
    ),
  );
}

/** @param {Due} due */
export function extras(due) {
  const penalties = Object.entries(due.penalties).map(([player, n]) => `${nameOf(Number(player))} ${signed(-n)}`);
  return [
    penalties.length > 0 && h("p", { "data-id": "penalties" }, `${t("asc.penalty")}: ${penalties.join(", ")}`),
    h(
      "div.row",
      { key: "extras" },
      button("penalty", t("asc.penalty"), () => showDialog(() => penaltyDialog(due)), { class: "quiet" }),
      button("players", t("asc.change_players"), () => showDialog(() => playersDialog(due)), {
        class: "quiet",
        disabled: due.bets.length > 0 || due.number === 1,
      }),
    ),
  ];
}
