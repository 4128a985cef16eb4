// The form that opens a score counter.

import { app, openRoom, setDraft } from "../app.js";
import { h } from "../dom.js";
import { GAMES } from "../games/index.js";
import { t } from "../language.js";
import { chip, form, group, page } from "../widgets.js";
import { rulesForm, withTyped } from "./rules-form.js";

/** @param {any} event Enter goes on to the next name, and doesn't start with those typed so far. */
function onkeydown(event) {
  if (event.key !== "Enter" || !event.target.value || !event.target.nextElementSibling) return;
  event.preventDefault();
  event.target.nextElementSibling.focus();
}

export function newCounter() {
  const { game: name = "ascenseur", rules: byGame = {} } = app.draft;
  app.draft.names ??= Array(4).fill("");
  /** @type {[string[], Rules]} The rules are as they were asked for, so that the others still follow the names. */
  const [names, rules] = [app.draft.names, byGame[name] ?? {}];
  const [fewest, most] = app.menu.games[name].on_paper;
  const filled = names.slice(0, most).flatMap((own) => (own.trim() ? [own.trim()] : []));
  const settled = (/** @type {Rules} */ own) =>
    GAMES[name].settle({ ...own, players: Math.max(filled.length, fewest) });
  const field = (/** @type {string} */ value, /** @type {number} */ at) =>
    h("input", {
      key: at,
      value,
      name: `player${at}`,
      required: at < fewest,
      maxlength: app.menu.longest_name,
      autocomplete: "off",
      enterkeyhint: "next",
      placeholder: t("player_n", { n: at + 1 }),
      "aria-label": t("player_n", { n: at + 1 }),
      onkeydown,
      oninput: (/** @type {any} */ event) => {
        names[at] = event.target.value;
        if (names.every(Boolean) && names.length < most) names.push("");
        app.redraw();
      },
    });
  const change = (/** @type {Rules} */ changes) => setDraft({ rules: { ...byGame, [name]: { ...rules, ...changes } } });
  return page(
    h("h1", null, t("counter"), h("small", null, t("counter_pitch"))),
    form(
      () => openRoom("counters", { game: name, names: filled, rules: settled({ ...rules, ...withTyped(name) }) }),
      group(
        t("which_game"),
        Object.keys(GAMES).map((own) =>
          chip(`game ${own}`, t(`game.${own}`), own === name, () => setDraft({ game: own, typed: undefined }), {
            class: "chip grow",
          }),
        ),
      ),
      h(
        "div.columns",
        null,
        h(
          "section.panel.stack",
          { key: "names" },
          h("h2", null, t("players")),
          h("p", null, t("names_order", { n: fewest })),
          names.slice(0, most).map(field),
        ),
        h("section.panel.stack", { key: "rules" }, h("h2", null, t("rules")), rulesForm(name, settled(rules), change)),
      ),
      h("button.large.primary", { "data-id": "start" }, t("keep_score")),
    ),
  );
}
