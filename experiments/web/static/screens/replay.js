// A finished deal with open cards, a move at a time, and the moves that cost most.

import { app, attempt, nameOf, showDialog } from "../app.js";
import { cardName, face, fan } from "../cards.js";
import { newId, request } from "../connection.js";
import { h } from "../dom.js";
import { game } from "../games/index.js";
import { labelled, roughly, t } from "../language.js";
import { button, dialog, iconButton } from "../widgets.js";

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
    n: roughly(loss),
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
          "aria-label": labelled(t("trick"), cardName(played)),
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
  const step = (id, to) => iconButton(id, t(`step.${id}`), () => goTo(replay, to), { "data-repeats": true });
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
    h("section.stack", { "data-id": "review" }, h("h3", null, t("costliest")), review(replay)),
    h(
      "div.footer",
      null,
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
    ),
  );
}

/** @param {number} deal Its number. Closing the replay leads back to the dialog from which it was opened. */
export async function openReplay(deal) {
  const path = `/r/${app.room}/matches/${app.state.room.match}/deals/${deal}`;
  const found = await attempt(path, () => request(path));
  if (!found) return;
  /** @type {Replay} */
  const replay = { ...found, at: 0 };
  showDialog(() => replayDialog(replay), { behind: app.dialog });
  replay.mistakes = await attempt(newId(), () => request(`${path}/review`));
  app.redraw();
}

/** @param {number} index */
export const replayButton = (index) =>
  iconButton("forward", t("replay_deal", { n: index + 1 }), () => openReplay(index + 1), {
    "data-id": `replay ${index + 1}`,
  });
