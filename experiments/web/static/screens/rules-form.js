// The rules as a form. What is typed into a field is kept in the draft until it is valid and has been taken.

import { app } from "../app.js";
import { h } from "../dom.js";
import { GAMES } from "../games/index.js";
import { t } from "../language.js";
import { select } from "../widgets.js";
import { about, changedOptions, optionsOf, settingOf, valueLabel } from "./rules.js";

/** @type {(option: RuleOption, text: string) => any} */
function parsed(option, text) {
  if (option.range) return Number(text);
  return option.longest ? text.trim() || undefined : (text.match(/\d+/g)?.map(Number) ?? []);
}

/**
 * Takes the valid values that have been typed out of the draft. On a phone, a tap on a switch doesn't leave the field.
 * @type {(game: string) => Rules}
 */
export function withTyped(game) {
  const typed = app.draft.typed ?? {};
  const valid = optionsOf(game).filter(({ name }) => name in typed && document.querySelector(`#rule-${name}:valid`));
  const changes = Object.fromEntries(valid.map((option) => [option.name, parsed(option, typed[option.name])]));
  for (const { name } of valid) delete typed[name];
  return changes;
}

/** @type {(game: string, option: RuleOption, rules: Rules, change: (changes: Rules) => void) => VNode} */
function control(game, option, rules, change) {
  const [value, { name, choices }] = [settingOf(game, option, rules), option];
  const props = { name, id: `rule-${name}`, "aria-describedby": `about-${name}` };
  const set = (/** @type {any} */ chosen) =>
    change({ ...withTyped(game), ...GAMES[game].implied(name, chosen, rules) });
  /** @type {(text: string, more: object) => VNode} */
  const field = (text, more) =>
    h("input", {
      ...props,
      ...more,
      value: app.draft.typed?.[name] ?? text,
      oninput: (/** @type {any} */ event) =>
        Object.assign(app.draft, { typed: { ...app.draft.typed, [name]: event.target.value } }),
      onchange: (/** @type {any} */ event) => event.target.validity.valid && change(withTyped(game)),
      oninvalid: (/** @type {any} */ event) => event.target.closest("details")?.setAttribute("open", ""),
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
    return field(String(value), { type: "number", inputmode: "numeric", required: true, ...limits });
  }
  if (option.longest) {
    const plain = { autocapitalize: "off", spellcheck: "false" };
    return field(value ?? "", { class: "formula", placeholder: "–", maxlength: option.longest, ...plain });
  }
  if (Array.isArray(value)) return field(value.join(", "), { placeholder: "–", pattern: "[0-9,; ]*" });
  const onchange = (/** @type {any} */ event) => set(event.target.checked);
  return h("input", { ...props, type: "checkbox", role: "switch", checked: value, onchange });
}

/**
 * A control for every option, each with its line of explanation.
 * @param {string} game
 * @param {Rules} rules
 * @param {(changes: Rules) => void} change
 */
export function rulesForm(game, rules, change) {
  const row = (/** @type {RuleOption} */ option) =>
    h(
      "div.rule",
      { key: option.name },
      h("label", { for: `rule-${option.name}` }, t(`rule.${option.name}`)),
      control(game, option, rules, change),
      h("small", { id: `about-${option.name}` }, about(option, settingOf(game, option, rules))),
    );
  const shown = optionsOf(game, rules);
  const basics = GAMES[game].basics.flatMap((name) => shown.filter((option) => option.name === name));
  const { length } = changedOptions(game, rules);
  return h(
    "div.rules",
    { key: game },
    basics.map(row),
    h(
      "details",
      null,
      h("summary", { "data-id": "house rules" }, t(`${game}.house_rules`), length > 0 && h("span.tag", null, length)),
      shown.filter((option) => !basics.includes(option)).map(row),
    ),
  );
}
