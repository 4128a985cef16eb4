// A finished deal with open cards, a move at a time, and the moves that cost most.

import { app, attempt, nameOf, showDialog } from "../app.js";
import { cardName, face, fan } from "../cards.js";
import { request } from "../connection.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { number, t } from "../language.js";
import { button, dialog, iconButton } from "../widgets.js";
import { resultDialog } from "./result.js";

/**
 * @typedef {{ number: number, better: string, loss: number }} Mistake
 * @typedef {{ moves: Played[], steps: Deal[], at: number, mistakes?: Mistake[] | null }} Replay
 */

/** @type {(replay: Replay, mistake: Mistake) => string} */
function describe({ moves, steps }, { number: at, better, loss }) {
  const [[player, move], { phase }] = [moves[at - 1], steps[at - 1]];
  const [made, instead] = [move, better].map((own) => game().say(own, phase));
  return t("mistake", {
    name: nameOf(player),
    move: made,
    better: instead,
    n: number(loss, { maximumFractionDigits: 1 }),
  });
}

/** @param {Replay} replay */
function review(replay) {
  const { mistakes } = replay;
  if (!mistakes?.length)
    return h("p", { role: "status" }, t(mistakes ? "no_mistakes" : mistakes === null ? "error.busy" : "reviewing"));
  const item = (/** @type {Mistake} */ mistake) => {
    const props = { class: "mistake", "aria-current": mistake.number === replay.at + 1 };
    return button(
      `mistake ${mistake.number}`,
      describe(replay, mistake),
      () => goTo(replay, mistake.number - 1),
      props,
    );
  };
  return mistakes.map(item);
}

/** @type {(replay: Replay, at: number) => void} */
function goTo(replay, at) {
  replay.at = Math.max(0, Math.min(at, replay.moves.length));
  app.redraw();
}

/** @param {Replay} replay */
function replayDialog(replay) {
  const { at, moves, steps, mistakes } = replay;
  const [deal, next, mistake] = [steps[at], moves[at], mistakes?.find((own) => own.number === at + 1)];
  const onTable = new Map(deal.trick.length ? deal.trick : deal.last_trick?.cards);
  const row = (/** @type {Deal["seats"][0]} */ { player, cards }) => {
    const mark = (/** @type {string | null} */ card) =>
      card === next?.[1] ? (mistake ? "costly" : "next") : card === mistake?.better && "better";
    const played = onTable.get(player);
    return h(
      "li",
      { key: player, class: deal.to_move === player && "to-move" },
      h("div.notes", null, h("strong", null, nameOf(player)), game().seatNote(deal, player)),
      h(
        "span.fan",
        null,
        cards.map((card) => face(card, { key: card, class: mark(card) })),
      ),
      played &&
        face(played, {
          key: played,
          class: ["played", !deal.trick.length && "old"],
          "aria-label": `${t("trick")}: ${cardName(played)}`,
        }),
    );
  };
  const caption = mistake
    ? describe(replay, mistake)
    : next
      ? [t("next_move", { name: nameOf(next[0]) }), " ", game().say(next[1], deal.phase)]
      : t("deal_over");
  const slider = {
    type: "range",
    min: 0,
    max: moves.length,
    value: String(at),
    "aria-label": t("move_number"),
    oninput: (/** @type {any} */ event) => goTo(replay, Number(event.target.value)),
  };
  /** @type {(id: string, to: number) => VNode} */
  const step = (id, to) => iconButton(id, t(`step.${id}`), () => goTo(replay, to));
  return dialog(
    "replay",
    t("replay_deal", { n: deal.number }),
    h(
      "div.open-table",
      null,
      h(
        "div.row",
        null,
        h("span.contract", null, game().contract(deal)),
        Boolean(deal.aside?.length) && fan(deal.aside ?? []),
      ),
      h("ul", null, deal.seats.map(row)),
    ),
    h("p.caption", { role: "status", class: mistake && "warning", "data-id": "caption" }, caption),
    h(
      "div.transport",
      null,
      step("first", 0),
      step("back", at - 1),
      h(
        "div.track",
        null,
        h("input", slider),
        mistakes?.map((own) => h("i", { style: { "--at": (own.number - 1) / moves.length } })),
      ),
      step("forward", at + 1),
      step("last", moves.length),
    ),
    h("section.stack", { "data-id": "review" }, h("h3", null, t("costliest")), review(replay)),
    app.state.result &&
      h(
        "div.row.footer",
        null,
        button("result", t("back_to_result"), () => showDialog(resultDialog), { class: "grow" }),
      ),
  );
}

/** @param {number} deal Its number. */
export async function openReplay(deal) {
  const path = `/r/${app.connection?.room}/deals/${deal}`;
  const found = await attempt(request(path));
  if (!found) return;
  /** @type {Replay} */
  const replay = { ...found, at: 0 };
  showDialog(() => replayDialog(replay));
  replay.mistakes = await attempt(request(`${path}/review`));
  app.redraw();
}
