// The first page.

import { app, botLabel, openRoom, showDialog } from "../app.js";
import { fan } from "../cards.js";
import { h } from "../dom.js";
import { GAMES } from "../games/index.js";
import { listed, t } from "../language.js";
import { recentRooms } from "../memory.js";
import { button, group, link, nameField, ownName, page } from "../widgets.js";
import { botsFor, howToPlay } from "./rules.js";

/** @param {string} game */
function gameCard(game) {
  const open = (/** @type {string | undefined} */ bots) => openRoom("tables", { game, name: ownName(), bots });
  return h(
    "section.panel.game",
    { key: game, "aria-labelledby": game, "data-id": game },
    h(
      "div.game-head",
      null,
      h("div", null, h("h2", { id: game }, t(`game.${game}`)), h("p", null, t(`${game}.pitch`))),
      h("div.emblem", { "aria-hidden": true }, fan(GAMES[game].emblem)),
    ),
    h(
      "div.stack",
      null,
      h("h3", null, t("against_bots")),
      group(
        t("against_bots"),
        botsFor(game).map((bot) => button(`play ${bot}`, botLabel(bot), () => open(bot), { class: "primary grow" })),
      ),
      button("lobby", t("with_friends"), () => open(undefined)),
      button("rules", t("how_to_play"), () => showDialog(() => howToPlay(game)), { class: "quiet" }),
    ),
  );
}

function recent() {
  const items = recentRooms().map(({ name, kind, game, people }) =>
    h(
      "li",
      { key: name },
      link(`/r/${name}`, [
        h("strong", null, t(`game.${game}`), kind === "counter" && ` · ${t("counter")}`),
        h("span", null, listed(people)),
      ]),
    ),
  );
  return items.length > 0 && h("section.panel", null, h("h2", null, t("go_on_with")), h("ul.recent", null, items));
}

export const home = () =>
  page(
    h("div.hero", null, h("h1", null, t("welcome")), nameField()),
    h("div.columns", null, Object.keys(app.menu.games).map(gameCard)),
    h(
      "section.panel.banner",
      null,
      h("div", null, h("h2", null, t("counter")), h("p", null, t("counter_pitch"))),
      link("/counter", t("keep_score"), { class: "button", "data-id": "counter" }),
    ),
    recent(),
  );
