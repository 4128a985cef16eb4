// The score counter, for real cards.

import { app, enter, nameOf, openRoom, setDraft, showDialog } from "../app.js";
import { h } from "../dom.js";
import { GAMES, game } from "../games/index.js";
import { listed, t } from "../language.js";
import { button, chip, dialog, download, form, group, icon, iconButton, invitation, page } from "../widgets.js";
import { removeButton } from "./remove.js";
import { standings } from "./result.js";
import { howToPlay, rulesForm } from "./rules.js";
import { scoreSheet } from "./sheet.js";

export function newCounter() {
  const { game: name = "ascenseur", rules = {} } = app.draft;
  app.draft.names ??= Array(4).fill("");
  /** @type {string[]} */
  const names = app.draft.names;
  const [fewest, most] = app.menu.games[name].on_paper;
  const filled = () =>
    names
      .slice(0, most)
      .map((own) => own.trim())
      .filter(Boolean);
  const settled = () => GAMES[name].settle({ ...rules, players: Math.max(filled().length, fewest) }, "players");
  const field = (/** @type {string} */ value, /** @type {number} */ at) =>
    h("input", {
      key: at,
      value,
      name: `player${at}`,
      required: at < fewest,
      maxlength: app.menu.longest_name,
      autocomplete: "off",
      placeholder: t("player_n", { n: at + 1 }),
      "aria-label": t("player_n", { n: at + 1 }),
      oninput: (/** @type {any} */ event) => {
        names[at] = event.target.value;
        if (names.every(Boolean) && names.length < most) names.push("");
        app.redraw();
      },
    });
  /** @param {Rules} changed What was only settled is not kept, so that it still follows the number of players. */
  const change = (changed) =>
    setDraft({
      rules: { ...changed, ...(changed.max_cards === settled().max_cards && { max_cards: rules.max_cards }) },
    });
  return page(
    h("h1", null, t("counter"), h("small", null, t("counter_pitch"))),
    form(
      () => openRoom("counters", { game: name, names: filled(), rules: settled() }),
      group(
        t("which_game"),
        Object.keys(GAMES).map((own) =>
          chip(`game ${own}`, t(`game.${own}`), own === name, () => setDraft({ game: own, rules: {} }), {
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
        h("section.panel.stack", { key: "rules" }, h("h2", null, t("rules")), rulesForm(name, settled(), change)),
      ),
      h("button.large.primary", { "data-id": "start" }, t("keep_score")),
    ),
  );
}

/** @type {(room: Room, due: Due) => Child} */
function upcoming(room, due) {
  const words = room.game === "skat" ? "skat" : "asc";
  const marks = [...due.special, due.weight].filter(Boolean);
  const bets = due.bets.map((bet, turn) => `${nameOf(due.playing[turn])} ${bet}`);
  return [
    h(
      "h2",
      null,
      t(`${room.game}.upcoming`, { number: due.number, n: due.cards }),
      marks.map((mark) => h("span.tag", null, t(`${words}.${mark}`))),
    ),
    h(
      "p",
      { "data-id": "dealer" },
      t("deals", { name: nameOf(due.dealer) }),
      due.sitting_out.length > 0 &&
        ` ${t("sitting_out", { name: listed(due.sitting_out.map(nameOf)), n: due.sitting_out.length })}`,
    ),
    room.leads ? game().entryForm(due) : bets.length > 0 && h("p", null, `${t("ascenseur.calls")}: ${bets.join(", ")}`),
  ];
}

/** @param {number} index */
function correct(index) {
  delete app.draft.corrected;
  showDialog(() =>
    dialog("correct", t("correct", { n: index + 1 }), index < app.state.sheet.rows.length && game().correction(index)),
  );
}

export function counter() {
  const { room, counter: progress } = app.state;
  const { length } = progress.entries;
  const edit = (/** @type {number} */ index) =>
    iconButton("edit", t("correct", { n: index + 1 }), () => correct(index), { "data-id": `correct ${index + 1}` });
  return page(
    h("h1", null, t(`game.${room.game}`), h("small", null, t(room.leads ? "counter" : "following"))),
    h(
      "div.columns",
      null,
      h(
        "section.panel.stack",
        { key: "entry", "data-step": progress.step },
        progress.next ? upcoming(room, progress.next) : [h("h2", null, t("match_over")), standings()],
        room.leads &&
          length > 0 &&
          button("undo", [icon("undo"), t("undo_entry")], () => enter(length - 1, 1, []), { class: "quiet" }),
      ),
      h(
        "section.panel.stack",
        { key: "sheet" },
        h("h2", null, t("sheet")),
        scoreSheet(room.leads ? edit : null),
        h(
          "div.row",
          null,
          button("invite", [icon("share"), t("let_others_follow")], () =>
            showDialog(() => dialog("invite", t("let_others_follow"), h("p", null, t("read_only")), invitation())),
          ),
          length > 0 && download("download", "sheet.csv", t("download_sheet")),
          button("rules", t("how_to_play"), () => showDialog(() => howToPlay(room.game, room.rules))),
          removeButton(),
        ),
      ),
    ),
  );
}
