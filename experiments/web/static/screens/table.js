// A match in progress.

import { app, nameOf, send, setDraft, showDialog } from "../app.js";
import { fan } from "../cards.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { number, percent, t } from "../language.js";
import { button, dialog, iconButton, invitation, languageSwitch, link } from "../widgets.js";
import { hand } from "./hand.js";
import { removeButton } from "./remove.js";
import { openReplay } from "./replay.js";
import { nextButton, resultDialog } from "./result.js";
import { howToPlay } from "./rules.js";
import { felt, plate } from "./seats.js";
import { scoreSheet } from "./sheet.js";

const LAST_TRICK_LIES = 1500; // milliseconds, before the result covers it

/** @param {string} move As a hint names it, which for a discard is "C7 C8 away and grand". */
function sayHinted(move) {
  const [, cards, then] = move.match(/(.*) away and (.*)/) ?? [];
  const { say } = game();
  return cards
    ? t("skat.away", {
        cards: cards
          .split(" ")
          .map((card) => say(card))
          .join(" + "),
        game: say(then),
      })
    : say(move, app.state.deal.phase);
}

/** @param {any} hint */
function hintText({ grounds: { aim, best, success, second, second_success, cost, takes, ruffed }, limit }) {
  const other = second !== null && {
    move: sayHinted(second),
    share: percent(second_success),
    n: number(cost ?? 0, { maximumFractionDigits: 1 }),
  };
  const sentences = [
    t(`hint.${aim}`, { share: percent(success) }),
    other && t(cost === null ? "hint.close" : "hint.costs", other),
    takes !== null && t("hint.takes", { share: percent(takes) }),
    ruffed !== null && t("hint.ruffed", { share: percent(ruffed) }),
    limit > 0 && t("hint.limit", { n: limit }),
  ];
  return [h("strong", null, sayHinted(best), ". "), sentences.filter(Boolean).join(" ")];
}

async function askHint() {
  const { draft } = app;
  setDraft({ isThinking: true });
  Object.assign(draft, { hint: await send("hint"), isThinking: false });
  app.redraw();
}

function sheetDialog() {
  const replay = (/** @type {number} */ index) =>
    iconButton("forward", t("replay_deal", { n: index + 1 }), () => openReplay(index + 1), {
      "data-id": `replay ${index + 1}`,
    });
  return dialog("sheet", t("sheet"), scoreSheet(replay));
}

function historyDialog() {
  const { calls, last_trick: last } = app.state.deal;
  const told = calls.map(([player, move]) => h("li", null, h("strong", null, nameOf(player)), " ", game().show(move)));
  return dialog(
    "history",
    t("so_far"),
    last &&
      h(
        "section",
        null,
        h("h3", null, t("last_trick")),
        h(
          "div.row.piles",
          null,
          last.cards.map(([player, card]) => h("figure", null, fan([card]), h("figcaption", null, nameOf(player)))),
        ),
        h("p", null, t("takes_trick", { name: nameOf(last.winner) })),
      ),
    h(
      "section",
      null,
      h("h3", null, t(`${app.state.room.game}.calls`)),
      told.length ? h("ol.calls", null, told) : h("p", null, t("nothing_yet")),
    ),
  );
}

/** @type {(id: string, label: string, type: string, more?: object) => VNode} */
const command = (id, label, type, more) =>
  button(id, label, () => {
    showDialog(null);
    send(type, more);
  });

const giveUpDialog = () =>
  dialog("give up", t("give_up"), h("p", null, t("give_up_warning")), command("confirm", t("give_up"), "give_up"));

/** @type {(player: number) => VNode} */
const handOver = (player) =>
  command(`hand over ${player}`, t("hand_over", { name: nameOf(player) }), "hand_over", { player });

function menuDialog() {
  const { room, deal, result } = app.state;
  const isPlaying =
    !result && deal.seats.some(({ player }) => player === room.you && !deal.played_for?.includes(player));
  const others = room.seats.flatMap((seat, player) =>
    seat?.bot || seat?.is_away || player === room.you ? [] : [player],
  );
  return dialog(
    "menu",
    t("menu"),
    button("history", t("so_far"), () => showDialog(historyDialog)),
    button("rules", t("how_to_play"), () => showDialog(() => howToPlay(room.game, room.rules))),
    isPlaying && command("play out", t("play_out"), "play_out"),
    isPlaying && deal.own.may_give_up && button("give up", t("give_up"), () => showDialog(giveUpDialog)),
    room.leads && room.stage === "playing" && others.map(handOver),
    button("invite", t("invite_to_watch"), () =>
      showDialog(() => dialog("invite", t("invite_to_watch"), invitation())),
    ),
    removeButton(),
    h("div.row", null, languageSwitch(), link("/", t("home"), { class: "button grow" })),
  );
}

/** What is asked of this person, or whom the table waits for. */
function actions() {
  const { room, deal, result } = app.state;
  const you = room.you ?? -1;
  /** @type {(text: string, ...content: Child[]) => VNode} */
  const panel = (text, ...content) =>
    h(
      "div.actions",
      { class: deal.legal.length > 0 && "yours" },
      h("p.prompt", { "data-id": "prompt" }, text),
      content,
    );
  if (room.stage !== "over" && (room.seats[you]?.is_away || deal.played_for?.includes(you))) {
    return panel(
      t("bot_plays_for_you"),
      button("take back", t("take_back"), () => send("take_back"), { class: "primary" }),
    );
  }
  if (result)
    return panel(
      t(room.stage === "over" ? "match_over" : "deal_over"),
      h(
        "div.row",
        null,
        button("result", t("result"), () => showDialog(resultDialog)),
        nextButton(),
      ),
    );
  if (deal.legal.length) {
    const hint = app.draft.isThinking ? t("thinking") : app.draft.hint && hintText(app.draft.hint);
    return panel(
      game().prompt(deal),
      h("p.hint", { role: "status", "data-id": "hint text" }, hint),
      game().controls(deal),
    );
  }
  const mover = deal.to_move ?? 0;
  const role = room.you === null ? "watching" : !deal.seats.some(({ player }) => player === you) && "you_sit_out";
  const isMissing = !room.seats[mover]?.is_online && !deal.played_for?.includes(mover);
  return panel(
    [role && t(role), t("waiting_for", { name: nameOf(mover) })].filter(Boolean).join(" "),
    isMissing && room.leads && handOver(mover),
  );
}

export function table() {
  const { room, deal, result } = app.state;
  const cards = deal.seats.find(({ player }) => player === room.you)?.cards;
  const hasAids = room.is_solo && cards && !result;
  const last = deal.last_trick?.cards.map(([, card]) => card);
  return h(
    "div.table",
    { "data-step": deal.step, "data-phase": deal.phase },
    h(
      "header.bar",
      null,
      iconButton("menu", t("menu"), () => showDialog(menuDialog)),
      h(
        "h1",
        null,
        h("small", null, t(`${room.game}.deal`, { n: deal.number, of: room.length ?? 0 })),
        h("span.contract", null, game().contract(deal)),
      ),
      iconButton("sheet", t("sheet"), () => showDialog(sheetDialog)),
    ),
    h(
      "main",
      null,
      felt(deal),
      h(
        "div.own-row",
        null,
        plate(deal, room.you ?? 0),
        last &&
          button("history", fan(last), () => showDialog(historyDialog), {
            class: "last-trick",
            "aria-label": t("last_trick"),
            title: t("last_trick"),
          }),
        hasAids && iconButton("undo", t("undo"), () => send("undo"), { disabled: !deal.may_undo }),
        hasAids && iconButton("hint", t("hint"), askHint, { disabled: !deal.legal.length }),
      ),
      h("div.near", null, actions(), cards && hand(deal, cards)),
    ),
  );
}

/**
 * Opens the result when a deal has ended, and closes what has lost its meaning.
 * @param {Partial<State>} before
 */
export function followTable(before) {
  const { room, result, deal } = app.state;
  if (room.stage === "lobby" ? before.deal : !before.deal || (!result && app.dialog === resultDialog))
    app.dialog = null;
  if (!result || (before.result && before.deal?.number === deal.number)) return;
  const open = () =>
    app.state.result && app.state.deal.number === deal.number && !app.dialog && showDialog(resultDialog);
  setTimeout(open, before.deal && deal.last_trick ? LAST_TRICK_LIES : 0);
}
