// Deleting a table or a counter, which the server otherwise keeps for good.

import { app, send, showDialog } from "../app.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { button, dialog } from "../widgets.js";

function confirmation() {
  const remove = () => {
    showDialog(null);
    send("remove");
  };
  return dialog(
    "delete",
    t(`delete.${app.state.room.kind}`),
    h("p", null, t("delete_warning")),
    button("confirm", t("delete_for_good"), remove),
  );
}

export const removeButton = () =>
  app.state.room.may_remove &&
  button("delete", t(`delete.${app.state.room.kind}`), () => showDialog(confirmation), { class: "quiet" });
