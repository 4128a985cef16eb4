// A hint, for one person among bots.

import { app, send } from "../app.js";
import { isCard } from "../cards.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { percent, roughly, t } from "../language.js";

/** @param {string[]} moves One move, or the cards to lay down together and perhaps the move that follows. */
function inWords(moves) {
  const words = moves.map((move) => game().say(move, app.state.deal.phase));
  if (moves.length === 1) return words[0];
  const cards = words.filter((_, at) => isCard(moves[at])).join(" + ");
  return isCard(moves.at(-1) ?? "") ? cards : t("hint.then", { cards, move: words.at(-1) ?? "" });
}

export function hintText() {
  if (app.asked.has("hint")) return t("thinking");
  if (!app.draft.hint) return null;
  const { aim, best, success, second, second_success, cost, takes, ruffed, limit } = app.draft.hint;
  const other = second && { move: inWords(second), share: percent(second_success), n: roughly(cost ?? 0) };
  const sentences = [
    t(`hint.${aim}`, { share: percent(success) }),
    other && t(cost === null ? "hint.close" : "hint.costs", other),
    takes !== null && t("hint.takes", { share: percent(takes) }),
    ruffed !== null && t("hint.ruffed", { share: percent(ruffed) }),
    limit > 0 && t("hint.limit", { n: limit }),
  ];
  return [h("strong", null, inWords(best), ". "), sentences.filter(Boolean).join(" ")];
}

export async function askHint() {
  const [{ draft }, asked] = [app, send("hint")];
  app.redraw();
  draft.hint = (await asked) ?? draft.hint;
  app.redraw();
}
