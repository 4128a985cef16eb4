// Changing a deal of a counter, taking it out, or putting a forgotten one in before it.

import { app, showDialog } from "../app.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { t } from "../language.js";
import { enter } from "../outbox.js";
import { rounds } from "../rounds.js";
import { button, dialog, iconButton } from "../widgets.js";

/** @type {(index: number, isNew?: boolean) => void} */
export const correct = (index, isNew = false) =>
  showDialog(correctionDialog, { draft: { name: "correction", corrects: index, isNew } });

export function correctionDialog() {
  const { corrects: index, isNew } = app.draft.dialog;
  const [round, { counter }] = [rounds()[index], game()];
  const title = t(isNew ? "insert_before" : "correct", { n: index + 1 });
  if (!round?.isOver) return dialog("correct", title);
  const save = (/** @type {any[]} */ entries) => {
    showDialog(null);
    enter(round.from, isNew ? 0 : round.entries.length, entries);
  };
  return dialog(
    isNew ? "insert" : "correct",
    title,
    counter.movesDeals &&
      !isNew &&
      h(
        "div.row",
        null,
        button("insert", t("insert_before", { n: index + 1 }), () => correct(index, true), { class: "quiet" }),
        button("take out", t("take_out"), () => showDialog(() => takeOutDialog(round)), { class: "quiet" }),
      ),
    counter.correction(isNew ? { ...round, entries: [], isOver: false } : round, app.draft.dialog, save),
  );
}

/** @param {Round} round */
function takeOutDialog(round) {
  const takeOut = () => {
    showDialog(null);
    enter(round.from, round.entries.length, []);
  };
  const summary = h("p", null, game().counter.summary(round));
  return dialog("take out", t("take_out"), summary, button("confirm", t("take_out"), takeOut));
}

/** @param {number} index */
export const correctButton = (index) =>
  iconButton("edit", t("correct", { n: index + 1 }), () => correct(index), { "data-id": `correct ${index + 1}` });
