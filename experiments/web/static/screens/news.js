// Tells a screen reader what happens at the table.

import { app, nameOf } from "../app.js";
import { game } from "../games/index.js";
import { labelled, t } from "../language.js";

const LINES_KEPT = 20;

/** @type {(news: News[], before: Partial<State>) => void} */
export function announce(news, before) {
  const { deal } = app.state;
  const lines = news.map(({ kind, player, move }) => {
    const name = nameOf(player);
    if (kind === "move") return labelled(name, game().say(move ?? "??", before.deal?.phase));
    return t(kind === "trick" ? "takes_trick" : `news.${kind}`, { name });
  });
  if (deal?.legal.length && (deal.step !== before.deal?.step || !before.deal.legal.length))
    lines.push(game().prompt(deal));
  const log = /** @type {Element} */ (document.querySelector("#news"));
  for (const line of lines) log.appendChild(document.createElement("p")).textContent = line;
  while (log.childElementCount > LINES_KEPT) log.firstElementChild?.remove();
}
