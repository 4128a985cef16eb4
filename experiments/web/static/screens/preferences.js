// How a person likes their cards.

import { app, showDialog } from "../app.js";
import { CHOICES, fan, prefer, preferences, sorted } from "../cards.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { button, chip, dialog, question } from "../widgets.js";

const SAMPLE = ["CJ", "HJ", "CA", "CT", "SK", "SQ", "HA", "D9"];

function preferencesDialog() {
  /** @type {(name: string, choice: string) => VNode} */
  const option = (name, choice) =>
    chip(`${name} ${choice}`, t(`cards.${choice}`), preferences[name] === choice, () => {
      prefer(name, choice);
      app.redraw();
    });
  return dialog(
    "cards",
    t("your_cards"),
    h("div.row.piles", null, fan(sorted(SAMPLE, SAMPLE.slice(0, 2)))),
    Object.entries(CHOICES).map(([name, choices]) =>
      question(
        t(`cards.${name}`),
        choices.map((choice) => option(name, choice)),
      ),
    ),
  );
}

export const preferencesButton = () => button("cards", t("your_cards"), () => showDialog(preferencesDialog));
