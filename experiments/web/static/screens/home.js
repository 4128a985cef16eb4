// The first page.

import { app, botLabel, nameAt, openRoom, showDialog } from "../app.js";
import { fan } from "../cards.js";
import { h } from "../dom.js";
import { evenings } from "../evenings.js";
import { GAMES } from "../games/index.js";
import { language, number, t } from "../language.js";
import { recall } from "../memory.js";
import { button, group, link, nameField, ownName, page } from "../widgets.js";
import { linkForm } from "./links.js";
import { botsFor, howToPlay } from "./rules.js";

const SHOWN_AT_FIRST = 3; // of the open evenings, and of the finished ones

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

/** @param {Evening} evening */
function eveningRow({ name, match, kind, game, seats, people, totals, played, isOver, date }) {
  const names = seats?.map(nameAt) ?? people ?? [];
  const order = [...names.keys()].sort((a, b) => (totals ? totals[b] - totals[a] : 0));
  const standing = order.map((at) => (totals && played ? `${names[at]}\u00a0${number(totals[at])}` : names[at]));
  const progress = isOver ? t("finished") : played ? t(`${game}.length`, { n: played }) : t("not_begun");
  const day = date && new Date(date).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
  return h(
    "li",
    { key: `${name} ${match}` },
    link(`/r/${name}${isOver && match ? `/matches/${match}` : ""}`, [
      h(
        "span.row",
        null,
        h("strong", null, t(`game.${game}`), kind === "counter" && ` · ${t("counter")}`),
        (date || isOver) && h("span.tag", { class: isOver && "soft" }, progress),
        recall(`waiting ${name}`) && h("span.tag", null, t("not_sent")),
        h("small", null, day),
      ),
      h("span", null, standing.join(" · ")),
    ]),
  );
}

/** The open ones come first. */
function eveningList() {
  const all = evenings();
  const [open, finished] = [false, true].map((isOver) => all.filter((own) => Boolean(own.isOver) === isOver));
  const shown = [...open.slice(0, SHOWN_AT_FIRST), ...finished.slice(0, SHOWN_AT_FIRST)];
  const rest = [...open, ...finished].filter((own) => !shown.includes(own));
  return (
    all.length > 0 &&
    h(
      "section.panel",
      { key: "evenings" },
      h("h2", null, t("your_evenings")),
      h("ul.recent", null, shown.map(eveningRow)),
      rest.length > 0 &&
        h("details", null, h("summary", null, t("show_earlier")), h("ul.recent", null, rest.map(eveningRow))),
    )
  );
}

export const home = () =>
  page(
    h("div.hero", null, h("h1", null, t("welcome")), nameField()),
    eveningList(),
    h("div.columns", null, Object.keys(app.menu.games).map(gameCard)),
    h(
      "section.panel.banner",
      { key: "counter" },
      h("div", null, h("h2", null, t("counter")), h("p", null, t("counter_pitch"))),
      link("/counter", t("keep_score"), { class: "button", "data-id": "counter" }),
    ),
    linkForm(),
  );
