// The table's menu, and the dialogs that it leads to.

import { app, nameOf, send, showDialog } from "../app.js";
import { fan } from "../cards.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { signed, t } from "../language.js";
import { button, dialog, languageSwitch, link } from "../widgets.js";
import { earlierMatches } from "./archive.js";
import { invitation, privateLinkButton } from "./links.js";
import { preferencesButton } from "./preferences.js";
import { removeButton } from "./remove.js";
import { howToPlay } from "./rules.js";

export function historyDialog() {
  const { calls, last_trick: last } = app.state.deal;
  const told = calls.map(([player, move]) => h("li", null, h("strong", null, nameOf(player)), " ", game().show(move)));
  return dialog(
    "history",
    t("so_far"),
    game().remark(app.state.deal),
    last &&
      h(
        "section",
        null,
        h("h3", null, t("last_trick")),
        h(
          "div.row.piles",
          null,
          last.cards.map(([player, card]) => h("figure", null, fan([card]), h("figcaption", null, nameOf(player)))),
        ),
        h("p", null, t("takes_trick", { name: nameOf(last.winner) })),
      ),
    h(
      "section",
      null,
      h("h3", null, t(`${app.state.room.game}.calls`)),
      told.length ? h("ol.calls", null, told) : h("p", null, t("nothing_yet")),
    ),
  );
}

/** @type {(id: string, label: string, type: string, more?: object) => VNode} */
const command = (id, label, type, more) =>
  button(id, label, () => {
    showDialog(null);
    send(type, more);
  });

async function offerToGiveUp() {
  const cost = await send("cost");
  if (!cost) return;
  const warning = t(cost.is_certain ? "give_up_cost" : "give_up_likely_cost", { score: signed(cost.score) });
  showDialog(() => dialog("give up", t("give_up"), h("p", null, warning), command("confirm", t("give_up"), "give_up")));
}

/** @type {(player: number) => VNode} */
export const handOver = (player) =>
  command(`hand over ${player}`, t("hand_over", { name: nameOf(player) }), "hand_over", { player });

export function menuDialog() {
  const { room, deal, result } = app.state;
  const isPlaying =
    !result &&
    !deal.is_lost &&
    deal.seats.some(({ player }) => player === room.you && !deal.played_for?.includes(player));
  const others = room.seats.flatMap((seat, player) =>
    seat?.bot || seat?.is_away || player === room.you ? [] : [player],
  );
  return dialog(
    "menu",
    t("menu"),
    button("history", t("so_far"), () => showDialog(historyDialog)),
    button("rules", t("how_to_play"), () => showDialog(() => howToPlay(room.game, room.rules))),
    isPlaying && command("play out", t("play_out"), "play_out"),
    isPlaying && deal.own.may_give_up && button("give up", t("give_up"), offerToGiveUp),
    room.leads && room.stage === "playing" && others.map(handOver),
    button("invite", t("invite_to_watch"), () =>
      showDialog(() => dialog("invite", t("invite_to_watch"), invitation())),
    ),
    privateLinkButton(),
    preferencesButton(),
    earlierMatches(),
    removeButton(),
    h("div.row", null, languageSwitch(), link("/", t("home"), { class: "button grow" })),
  );
}
