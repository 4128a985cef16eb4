// A table before its match begins.

import { app, attempt, botLabel, nameOf, send, showDialog } from "../app.js";
import { newId } from "../connection.js";
import { h } from "../dom.js";
import { GAMES } from "../games/index.js";
import { t } from "../language.js";
import { button, chip, dialog, form, group, iconButton, nameField, ownName, page, select } from "../widgets.js";
import { earlierMatches } from "./archive.js";
import { invitation, privateLinkButton } from "./links.js";
import { removeButton } from "./remove.js";
import { botsFor, howToPlay, rulesInForce } from "./rules.js";
import { rulesForm, withTyped } from "./rules-form.js";
import { avatar } from "./seats.js";

/** @type {{ room: string, game: string, rules: Rules } | null} What is on its way, and what the next change builds on. */
let underWay = null;

const wanted = () => (underWay?.room === app.room ? underWay : app.state.room);

/** @type {(game: string, rules: Rules) => Promise<boolean>} */
async function configure(game, rules) {
  const own = { room: app.room, game, rules: GAMES[game].settle(rules) };
  underWay = own;
  app.redraw();
  const answer = await attempt(newId(), () => app.connection?.send({ type: "configure", game, rules: own.rules }));
  if (underWay === own) underWay = null;
  app.redraw();
  return Boolean(answer);
}

/** @param {Rules} changes */
const change = (changes) => configure(wanted().game, { ...wanted().rules, ...changes });

async function start() {
  if (!document.querySelector(".rules")?.closest("form")?.reportValidity()) return;
  const typed = withTyped(wanted().game);
  if ((!underWay && !Object.keys(typed).length) || (await change(typed))) send("start");
}

function renameDialog() {
  const rename = async () => (await send("join", { name: ownName() })) && showDialog(null);
  return dialog("rename", t("your_name"), form(rename, nameField(true), h("button.primary", null, t("save"))));
}

/** @type {(room: Room, seat: Seat | null, player: number) => VNode} */
function seatRow(room, seat, player) {
  const fill = (/** @type {string | null} */ bot) => send("fill", { player, bot: bot || null, name: seat?.name });
  if (room.leads && !(seat && !seat.bot)) {
    /** @type {[string, string][]} */
    const bots = botsFor(room.game).map((bot) => [bot, t("bot_at", { level: botLabel(bot) })]);
    const props = { "aria-label": t("seat", { n: player + 1 }), "data-id": `seat ${player}` };
    return h(
      "li",
      { key: player },
      avatar(player),
      select([["", t("free_seat")], ...bots], seat?.bot ?? "", fill, props),
    );
  }
  const name = seat?.bot ? t("bot_at", { level: botLabel(seat.bot) }) : seat ? nameOf(player) : t("free_seat");
  const mayLeave = room.seats.some((other) => other && other !== seat && !other.bot);
  const tags = [player === room.you && "you", seat?.is_host && "host", seat && !seat.is_online && "offline"];
  return h(
    "li",
    { key: player, class: !seat && "free" },
    avatar(player),
    h(
      "span.row.grow",
      null,
      h("span.name", null, name),
      tags.map((tag) => tag && h("span.tag.soft", null, t(tag))),
    ),
    player === room.you && iconButton("edit", t("your_name"), () => showDialog(renameDialog)),
    room.leads && !seat?.is_host && iconButton("close", t("remove", { name }), () => fill(null)),
    player === room.you && mayLeave && iconButton("close", t("leave"), () => send("leave"), { "data-id": "leave" }),
  );
}

/** @param {Room} room */
function nextStep(room) {
  const free = room.seats.filter((seat) => !seat).length;
  if (typeof room.you === "number" && room.seats.some((seat) => seat?.is_host && !seat.is_online))
    return [
      h("p", { role: "status" }, t("host_is_gone")),
      button("take over", t("take_over"), () => send("take_over")),
    ];
  if (!room.leads)
    return h("p", { role: "status" }, t(room.you === null && !free ? "watching_full" : "waiting_for_host"));
  return [
    free > 0 && h("p", { role: "status" }, t("free_seats", { n: free })),
    button("start", t("start"), start, { class: "large primary", disabled: free > 0 }),
  ];
}

/** @param {Room} room */
function settings({ seats }) {
  const { game, rules } = wanted();
  const switchTo = (/** @type {string} */ other) => {
    const { usual, options } = app.menu.games[other];
    const sizes = options.find(({ name }) => name === "players")?.choices ?? [];
    if (other === game) return;
    app.draft.typed = undefined;
    configure(other, { ...usual, players: Math.min(seats.length, Math.max(...sizes)) });
  };
  return [
    group(
      t("which_game"),
      Object.keys(app.menu.games).map((own) =>
        chip(`game ${own}`, t(`game.${own}`), own === game, () => switchTo(own), { class: "chip grow" }),
      ),
    ),
    form(() => {}, rulesForm(game, rules, change)),
  ];
}

export function lobby() {
  const { room } = app.state;
  const mayJoin = room.you === null && room.seats.includes(null);
  const join = h("button.large.primary", { "data-id": "join" }, t("take_seat"));
  return page(
    h(
      "h1",
      null,
      t(`game.${room.game}`),
      h("small", null, t("lobby"), " · ", t(`${room.game}.length`, { n: room.length ?? 0 })),
    ),
    mayJoin &&
      h(
        "section.panel",
        { key: "join" },
        h("h2", null, t("invited")),
        form(() => send("join", { name: ownName() }), nameField(true), join),
      ),
    h(
      "div.columns",
      null,
      h(
        "div.stack",
        null,
        room.you !== null && h("section.panel", { key: "invite" }, h("h2", null, t("invite")), invitation()),
        h(
          "section.panel.stack",
          { key: "seats" },
          h("h2", null, t("seats")),
          h(
            "ol.seat-list",
            null,
            room.seats.map((seat, player) => seatRow(room, seat, player)),
          ),
          room.leads &&
            room.seats.includes(null) &&
            button("fill", t("fill_with_bots"), () => send("fill", { bot: "medium" })),
        ),
      ),
      h(
        "section.panel.stack",
        null,
        h("h2", null, t("rules")),
        room.leads ? settings(room) : rulesInForce(room.game, room.rules),
        button("rules", t("how_to_play"), () => showDialog(() => howToPlay(room.game, room.rules)), { class: "quiet" }),
        earlierMatches(),
        privateLinkButton(),
        removeButton(),
      ),
    ),
    h("div.start-bar", null, nextStep(room)),
  );
}
