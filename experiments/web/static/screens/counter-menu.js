// A counter's menu: its names, its rules and its end. These are changed on the server, so they need the line.

import { app, nameOf, send, showDialog } from "../app.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { t } from "../language.js";
import { enter, outbox } from "../outbox.js";
import { button, dialog, form, link } from "../widgets.js";
import { preferencesButton } from "./preferences.js";
import { removeButton } from "./remove.js";
import { howToPlay } from "./rules.js";
import { rulesForm, withTyped } from "./rules-form.js";

export function namesDialog() {
  const { names } = app.draft.dialog;
  const save = async () => {
    for (const [player, name] of names.entries())
      if (name.trim() !== nameOf(player) && !(await send("rename", { player, name }))) return;
    showDialog(null);
  };
  const field = (/** @type {string} */ value, /** @type {number} */ at) =>
    h("input", {
      key: at,
      value,
      name: `player${at}`,
      required: true,
      maxlength: app.menu.longest_name,
      autocomplete: "off",
      "aria-label": t("player_n", { n: at + 1 }),
      oninput: (/** @type {any} */ event) => names.splice(at, 1, event.target.value),
    });
  return dialog(
    "names",
    t("rename"),
    form(save, names.map(field), h("button.primary", { "data-id": "save" }, t("save"))),
  );
}

export function rulesDialog() {
  const [{ room }, { changes }] = [app.state, app.draft.dialog];
  const change = (/** @type {Rules} */ more) => {
    Object.assign(changes, more);
    app.redraw();
  };
  const rules = () => game().settle({ ...room.rules, ...changes });
  const save = async () => {
    change(withTyped(room.game));
    if (!(await send("configure", { game: room.game, rules: rules() }))) return;
    showDialog(null);
    if (outbox()) enter(0, 0, []); // what was refused may be allowed now
  };
  return dialog(
    "change rules",
    t("change_rules"),
    h("p", null, t("change_rules_about")),
    form(save, rulesForm(room.game, rules(), change), h("button.primary", { "data-id": "save" }, t("save"))),
  );
}

export function goOnButton() {
  const { room, counter } = app.state;
  return room.leads && counter.is_ended && button("go on", t("go_on"), () => send("go_on"));
}

export function counterMenu() {
  const { room, counter } = app.state;
  const disabled = !app.connection?.isOnline || app.connection.isCutOff;
  const onceSent = { disabled: disabled || Boolean(outbox()) };
  const rename = () =>
    showDialog(namesDialog, { draft: { name: "names", names: room.seats.map((_, player) => nameOf(player)) } });
  const changeRules = () => {
    app.draft.typed = undefined;
    showDialog(rulesDialog, { draft: { name: "rules", changes: {} } });
  };
  const end = () => {
    showDialog(null);
    send("end");
  };
  return dialog(
    "menu",
    t("menu"),
    button("rules", t("how_to_play"), () => showDialog(() => howToPlay(room.game, room.rules))),
    room.leads && [
      button("rename", t("rename"), rename, onceSent),
      button("change rules", t("change_rules"), changeRules, { disabled }),
      counter.next && button("end", t("end_early"), end, onceSent),
      disabled && h("small", null, t("menu_needs_server")),
    ],
    preferencesButton(),
    link("/", t("home"), { class: "button" }),
    removeButton(),
  );
}
