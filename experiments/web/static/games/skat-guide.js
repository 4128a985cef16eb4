// What the pages explain about Skat's scores: the values of the games, a worked score, and why a deal is Bock.

import { app } from "../app.js";
import { h } from "../dom.js";
import { t, working } from "../language.js";
import { inWords, withSign } from "./skat-declarations.js";

/** @param {{ multipliers: number[], values: Record<string, number[]>, nulls: object, won: Step[], lost: Step[] }} guide */
export function guide({ multipliers, values, nulls, won, lost }) {
  const head = multipliers.map((times) => h("th", { scope: "col" }, `×\u00a0${times}`));
  const rows = Object.entries(values).map(([kind, own]) =>
    h(
      "tr",
      null,
      h("th", { scope: "row" }, withSign(kind)),
      own.map((value) => h("td", null, value)),
    ),
  );
  const fixed = Object.entries(nulls).map(([game, value]) => `${inWords(game)}\u00a0${value}`);
  return [
    h(
      "section",
      { "data-id": "guide" },
      h("h3", null, t("skat.bid_values")),
      h("p", null, t("skat.bid_values_about")),
      h("table.plain", null, h("thead", null, h("tr", null, h("td"), head)), h("tbody", null, rows)),
      h("p", null, fixed.join(" · ")),
    ),
    h(
      "section.stack",
      { "data-id": "example" },
      h("h3", null, t("skat.example")),
      h("p", null, t("skat.example_won")),
      h("p.working", null, working(won)),
      h("p", null, t("skat.example_lost")),
      h("p.working", null, working(lost)),
    ),
  ];
}

/**
 * Names the deal that has caused a Bock or Schieberamsch round.
 * @param {number} index Of a deal in that round.
 * @param {number} owed The Bock rounds that are still to be finished at that deal.
 */
export function bockCause(index, owed) {
  const earlier = app.state.sheet.rows.slice(0, index);
  const causes = earlier.flatMap((row, at) => (row.starts_bock ? [[row.starts_bock, at + 1]] : []));
  const [cause, n] = (owed > 0 && causes.at(-owed)) || [];
  return cause ? t(`skat.bock_for.${cause}`, { n }) : "";
}
