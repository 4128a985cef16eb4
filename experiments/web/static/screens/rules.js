// The rules: explained, and as a form.

import { app } from "../app.js";
import { h } from "../dom.js";
import { GAMES } from "../games/index.js";
import { hasText, t } from "../language.js";
import { dialog, range, select } from "../widgets.js";

/** @param {string} game */
export const botsFor = (game) => Object.keys(app.menu.bots).filter((bot) => app.menu.bots[bot].includes(game));

/** @type {(game: string, option: RuleOption, rules: Rules) => any} */
const settingOf = (game, option, rules) => rules[option.name] ?? GAMES[game].usual(option, rules);

/** @type {(value: any) => string} */
const valueLabel = (value) => (hasText(`value.${value}`) ? t(`value.${value}`) : String(value));

/** @type {(option: RuleOption, value: any) => string} What the chosen value means, or else what the option does. */
const about = ({ name }, value) => t(hasText(`value.${value}.about`) ? `value.${value}.about` : `rule.${name}.about`);

/** @param {string} game */
function optionsOf(game) {
  const isOnPaper = app.state.room ? app.state.room.kind === "counter" : location.pathname === "/counter";
  return app.menu.games[game][isOnPaper ? "paper_options" : "options"];
}

/** @type {(game: string, rules: Rules) => RuleOption[]} The house rules that are in force. */
const changedOptions = (game, rules) =>
  optionsOf(game).filter(
    (option) =>
      !GAMES[game].basics.includes(option.name) &&
      String(settingOf(game, option, rules)) !== String(GAMES[game].usual(option, rules)),
  );

/** @type {(game: string, option: RuleOption, rules: Rules) => VNode} */
function explained(game, option, rules) {
  const value = settingOf(game, option, rules);
  const title = [t(`rule.${option.name}`), value !== true && valueLabel(value)].filter(Boolean).join(": ");
  return h("li", { key: option.name }, h("strong", null, title), h("small", null, about(option, value)));
}

/** @type {(game: string, rules: Rules) => VNode} For those who can't change them. */
export function rulesInForce(game, rules) {
  const basics = optionsOf(game).filter(({ name }) => GAMES[game].basics.includes(name));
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
    `${t(`game.${game}`)}: ${t("how_to_play")}`,
    rules && h("section", null, h("h3", null, t("at_this_table")), rulesInForce(game, rules)),
    sections.map((n) =>
      h("section", null, h("h3", null, t(`${game}.how${n}.title`)), h("p", null, t(`${game}.how${n}`))),
    ),
  );
}

/** @type {(game: string, option: RuleOption, rules: Rules, set: (value: any) => void) => VNode} */
function control(game, option, rules, set) {
  const [value, { choices }] = [settingOf(game, option, rules), option];
  const props = { name: option.name, id: `rule-${option.name}`, "aria-describedby": `about-${option.name}` };
  /** @type {(more: object, read: (input: HTMLInputElement) => any) => VNode} */
  const input = (more, read) =>
    h("input", {
      ...props,
      ...more,
      onchange: (/** @type {any} */ event) => event.target.reportValidity() && set(read(event.target)),
    });
  if (choices) {
    return select(
      choices.map((own) => [own, valueLabel(own)]),
      value,
      (text) => set(choices.find((own) => String(own) === text)),
      props,
    );
  }
  if (option.range) {
    const limits = { min: option.range[0], max: GAMES[game].most(option, rules) };
    return input({ type: "number", inputmode: "numeric", required: true, value: String(value), ...limits }, (own) =>
      Number(own.value),
    );
  }
  if (option.longest) {
    const text = { value: value ?? "", placeholder: "–", maxlength: option.longest, autocapitalize: "off" };
    return input({ ...text, class: "formula", spellcheck: "false" }, (own) => own.value.trim() || undefined);
  }
  if (Array.isArray(value))
    return input({ value: value.join(", "), placeholder: "–" }, (own) => own.value.match(/\d+/g)?.map(Number) ?? []);
  return input({ type: "checkbox", role: "switch", checked: value }, (own) => own.checked);
}

/**
 * A control for every option, each with its line of explanation.
 * @param {string} game
 * @param {Rules} rules
 * @param {(rules: Rules) => void} change
 */
export function rulesForm(game, rules, change) {
  const row = (/** @type {RuleOption} */ option) =>
    h(
      "div.rule",
      { key: option.name },
      h("label", { for: `rule-${option.name}` }, t(`rule.${option.name}`)),
      control(game, option, rules, (value) =>
        change(GAMES[game].settle({ ...rules, [option.name]: value }, option.name)),
      ),
      h("small", { id: `about-${option.name}` }, about(option, settingOf(game, option, rules))),
    );
  const [basics, others] = [true, false].map((isBasic) =>
    optionsOf(game).filter(({ name }) => GAMES[game].basics.includes(name) === isBasic),
  );
  const { length } = changedOptions(game, rules);
  return h(
    "div.rules",
    { key: game },
    basics.map(row),
    h(
      "details",
      null,
      h("summary", { "data-id": "house rules" }, t(`${game}.house_rules`), length > 0 && h("span.tag", null, length)),
      others.map(row),
    ),
  );
}
