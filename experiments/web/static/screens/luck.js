// What each player's cards were worth in a finished match, and what they made of them.

import { app, nameOf } from "../app.js";
import { Refusal, request } from "../connection.js";
import { h } from "../dom.js";
import { signed, t } from "../language.js";
import { button } from "../widgets.js";

/** @type {{ path: string, luck?: Luck | null }} The match last asked about. Its luck is null if the request failed. */
let asked = { path: "" };

/** @param {string} path */
async function ask(path) {
  /** @type {typeof asked} */
  const own = { path };
  asked = own;
  try {
    own.luck = await request(path);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    own.luck = null;
  }
  app.redraw();
}

/** @type {(share: Luck["shares"][0], margin: number) => string} */
function inWords({ cards, play }, margin) {
  const way = (/** @type {number} */ points) => (points > 0 ? "more" : points < 0 ? "less" : "level");
  return [
    t(`luck.cards.${way(cards)}`, { n: Math.abs(cards) }),
    t(`luck.play.${way(play)}`, { n: Math.abs(play) }),
    play ? t(Math.abs(play) > margin ? "luck.clear" : "luck.unclear") : "",
  ].join(" ");
}

/** @param {Luck} luck */
function summary({ shares, margin, aided }) {
  const you = app.state.room.you ?? -1;
  const head = ["luck.cards", "luck.play"].map((key) => h("th", { scope: "col" }, t(key)));
  const rows = shares.map(({ cards, play }, player) =>
    h(
      "tr",
      { key: player, class: player === you && "own" },
      h("th", { scope: "row" }, nameOf(player)),
      h("td", null, signed(cards)),
      h("td", null, signed(play)),
    ),
  );
  const notes = [t("luck.about"), t("luck.margin", { n: margin }), aided ? t("luck.aided", { n: aided }) : ""];
  return [
    you in shares && h("p", { "data-id": "own luck" }, inWords(shares[you], margin)),
    h("table.plain", null, h("thead", null, h("tr", null, h("td"), head)), h("tbody", null, rows)),
    h("small", null, notes.join(" ")),
  ];
}

/** @param {"h2" | "h3"} heading The first drawing for a match asks the server. */
export function luckSection(heading) {
  const path = `/r/${app.room}/matches/${app.state.room.match}/luck`;
  if (asked.path !== path) ask(path);
  const { luck } = asked;
  const retry = () => {
    ask(path);
    app.redraw();
  };
  return h(
    "section.stack",
    { key: "luck", "data-id": "luck" },
    h(heading, null, t("luck.title")),
    luck ? summary(luck) : luck === null ? button("luck again", t("luck.again"), retry) : h("p", null, t("luck.wait")),
  );
}
