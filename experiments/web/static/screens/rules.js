// The rules: explained.

import { app, isOnPaper } from "../app.js";
import { h } from "../dom.js";
import { GAMES } from "../games/index.js";
import { hasText, labelled, t } from "../language.js";
import { dialog, range } from "../widgets.js";

/** @param {string} game */
export const botsFor = (game) => Object.keys(app.menu.bots).filter((bot) => app.menu.bots[bot].includes(game));

/** @type {(game: string, option: RuleOption, rules: Rules) => any} */
export const settingOf = (game, option, rules) => rules[option.name] ?? GAMES[game].usual(option, rules);

/** @type {(value: any) => string} */
export const valueLabel = (value) => (hasText(`value.${value}`) ? t(`value.${value}`) : String(value));

/** @type {(option: RuleOption, value: any) => string} What the chosen value means, or else what the option does. */
export const about = ({ name }, value) =>
  t(hasText(`value.${value}.about`) ? `value.${value}.about` : `rule.${name}.about`);

/** @type {(game: string, rules?: Rules) => RuleOption[]} With `rules`, only those that have a meaning under them. */
export function optionsOf(game, rules) {
  const all = app.menu.games[game][isOnPaper() ? "paper_options" : "options"];
  return all.filter(({ name }) => !rules || GAMES[game].applies(name, rules));
}

/** @type {(game: string, rules: Rules) => RuleOption[]} The house rules that are in force. */
export const changedOptions = (game, rules) =>
  optionsOf(game, rules).filter(
    (option) =>
      !GAMES[game].basics.includes(option.name) &&
      String(settingOf(game, option, rules)) !== String(GAMES[game].usual(option, rules)),
  );

/** @type {(game: string, option: RuleOption, rules: Rules) => VNode} */
function explained(game, option, rules) {
  const value = settingOf(game, option, rules);
  const title = value === true ? t(`rule.${option.name}`) : labelled(t(`rule.${option.name}`), valueLabel(value));
  return h("li", { key: option.name }, h("strong", null, title), h("small", null, about(option, value)));
}

/** @type {(game: string, rules: Rules) => VNode} For those who can't change them. */
export function rulesInForce(game, rules) {
  const basics = optionsOf(game, rules).filter(({ name }) => GAMES[game].basics.includes(name));
  return h(
    "ul.rule-list",
    null,
    [...basics, ...changedOptions(game, rules)].map((option) => explained(game, option, rules)),
  );
}

/** @type {(game: string, rules?: Rules) => VNode} */
export function howToPlay(game, rules) {
  const sections = range(1, 9).filter((n) => hasText(`${game}.how${n}`));
  return dialog(
    "rules",
    labelled(t(`game.${game}`), t("how_to_play")),
    rules && h("section", null, h("h3", null, t("at_this_table")), rulesInForce(game, rules)),
    sections.map((n) =>
      h("section", null, h("h3", null, t(`${game}.how${n}.title`)), h("p", null, t(`${game}.how${n}`))),
    ),
    GAMES[game].guide((rules ? app.state.room : app.menu.games[game]).guide),
  );
}
