// The counter's form for a Skat deal. An entry is a row of a typed list: see docs/score-sheets.md.

import { app, enter, nameOf } from "../app.js";
import { Refusal } from "../connection.js";
import { h } from "../dom.js";
import { signed, t, working } from "../language.js";
import { button, chip, question, range, select, stepper } from "../widgets.js";
import { declarationPicker } from "./skat-declarations.js";

/**
 * A deal as it is being told.
 * @typedef {object} Told
 * @property {string} [game] A declaration, "ramsch" or "passed".
 * @property {number[]} players
 * @property {boolean} [isRum]
 * @property {number} sign 1 for "with", and -1 for "without".
 * @property {number} [matadors]
 * @property {string | number} [result]
 * @property {number} [bid]
 * @property {number} [hand_matadors]
 * @property {string[]} extras
 * @property {{ row?: SheetRow, refusal?: Refusal }} [preview]
 */

/** @type {(told: Told) => Declaration | undefined} */
const declarationOf = (told) =>
  app.state.room.facts.declarations.find((/** @type {Declaration} */ x) => x.move === told.game);

/**
 * Returns the entry, or null while something is missing.
 * @param {Told} told
 */
function entryOf(told) {
  const [declaration, { game, result, bid, hand_matadors }] = [declarationOf(told), told];
  if (game === "passed") return { game };
  const isTie = game === "ramsch" && result === 40;
  if (!game || !result || (!told.players.length && !isTie) || (declaration?.most_matadors && !told.matadors))
    return null;
  const player = told.players.map(nameOf).join(" + ");
  const entry = { player, game: told.isRum ? `${game} rum` : game, result, extras: told.extras.join(" ") || undefined };
  return declaration?.most_matadors
    ? { ...entry, matadors: told.sign * (told.matadors ?? 0), bid, hand_matadors }
    : entry;
}

/** @type {(entry: any, row: SheetRow) => Told} */
const toldBy = (entry, row) => ({
  ...entry,
  game: entry.game.replace(" rum", ""),
  isRum: entry.game.includes(" rum"),
  players: row.players,
  sign: entry.matadors < 0 ? -1 : 1,
  matadors: entry.matadors && Math.abs(entry.matadors),
  extras: entry.extras?.split(" ") ?? [],
});

/** @typedef {(changes: Partial<Told>) => void} Tell */

/** @type {(told: Told, tell: Tell, word: string, excludes?: string) => VNode} */
function extra(told, tell, word, excludes) {
  const isOn = told.extras.includes(word);
  const others = told.extras.filter((own) => own !== word && own !== excludes);
  return chip(`extra ${word}`, t(`skat.${word}`), isOn, () => tell({ extras: isOn ? others : [...others, word] }));
}

/** @type {(told: Told, tell: Tell, due: Due) => Child} */
function ramschQuestions(told, tell, due) {
  const [pushes, isSweep] = [told.extras.filter((word) => word === "push").length, told.result === "durchmarsch"];
  const setPushes = (/** @type {number} */ n) =>
    tell({ extras: [...told.extras.filter((x) => x !== "push"), ...Array(n).fill("push")] });
  const oninput = (/** @type {any} */ event) =>
    tell({ result: event.target.validity.valid ? Number(event.target.value) : undefined });
  const points = {
    type: "number",
    min: 40,
    max: 120,
    inputmode: "numeric",
    "data-id": "points",
    "aria-label": t("skat.card_points"),
  };
  return [
    question(
      t("skat.card_points"),
      h("input", { ...points, value: isSweep ? "" : String(told.result ?? ""), oninput }),
      extra(told, tell, "maiden"),
      chip("result durchmarsch", t("skat.all_tricks"), isSweep, () =>
        tell({ result: isSweep ? undefined : "durchmarsch" }),
      ),
    ),
    due.special.includes("schieberamsch") &&
      question(t("skat.pushes"), stepper(t("skat.pushes"), pushes, 3, setPushes)),
  ];
}

/** @type {(told: Told, tell: Tell, game: Declaration) => Child} */
function gameQuestions(told, tell, game) {
  const { rules, facts } = app.state.room;
  const [most, isHand] = [game.most_matadors ?? 0, game.terms.includes("hand")];
  const mayBeGiven = rules.schenken && game.kind === "grand" && game.terms.every((term) => term === "hand");
  const [verdict, level] = String(told.result ?? "").split(" ");
  const verdicts = ["won", "lost", most > 0 && rules.bock && 60, mayBeGiven && "given"].filter(Boolean);
  const levels = most > 0 && (verdict === "won" || verdict === "lost") ? ["schneider", "schwarz"] : [];
  /** @type {(name: "bid" | "hand_matadors", values: number[]) => VNode} */
  const optional = (name, values) =>
    h(
      "label.field.inline",
      { key: name },
      t(`skat.field.${name}`),
      select(
        [["", "–"], ...values.map((n) => /** @type {[number, string]} */ ([n, String(n)]))],
        told[name] ?? "",
        (n) => tell({ [name]: Number(n) || undefined }),
        { "data-id": name },
      ),
    );
  const extras = [
    rules.kontra && [extra(told, tell, "kontra", "re"), extra(told, tell, "re", "kontra")],
    rules.rum && !isHand && chip("extra rum", t("skat.rum"), Boolean(told.isRum), () => tell({ isRum: !told.isRum })),
    game.terms.includes("spitze") && extra(told, tell, "spitze-lost"),
    mayBeGiven && extra(told, tell, "refused"),
    most > 0 && optional("bid", facts.bids),
    most > 0 && rules.hand_no_overbid && isHand && optional("hand_matadors", range(-most, most).filter(Boolean)),
  ];
  return [
    most > 0 &&
      question(
        t("skat.matadors"),
        [1, -1].map((sign) => chip(`sign ${sign}`, t(`skat.sign${sign}`), told.sign === sign, () => tell({ sign }))),
        h("span.break"),
        range(1, most).map((n) => chip(`matadors ${n}`, n, told.matadors === n, () => tell({ matadors: n }))),
      ),
    question(
      t("skat.result"),
      verdicts.map((result) =>
        chip(`result ${result}`, t(`skat.result.${result}`), verdict === String(result), () => tell({ result })),
      ),
      levels.length > 0 && h("span.break"),
      levels.map((own) =>
        chip(`level ${own}`, t(`skat.result.${own}`), level === own, () =>
          tell({ result: level === own ? verdict : `${verdict} ${own}` }),
        ),
      ),
    ),
    extras.some(Boolean) && question(t("skat.extras"), extras),
  ];
}

/** @param {Told} told */
function preview({ preview: { row, refusal } = {} }) {
  const scores = row?.scores.flatMap((score, player) => (score ? [`${nameOf(player)} ${signed(score)}`] : []));
  return h(
    "p.working",
    { role: "status", "data-id": "working", class: refusal && "warning" },
    row && [working(row.working), h("strong", null, scores?.join(" · "))],
    refusal && [t("error.invalid"), h("small", { lang: "en" }, refusal.message.replace(/^entry \d+: /, ""))],
  );
}

/** @type {(told: Told, due: Due) => Child} */
function dealForm(told, due) {
  const [{ room, counter }, at] = [app.state, due.number - 1];
  /** @type {Tell} */
  const tell = (changes) => {
    /** @type {Told["preview"]} */
    const pending = {};
    const entry = entryOf(Object.assign(told, changes, { preview: pending }));
    app.redraw();
    if (!entry) return;
    app.connection
      ?.send({ type: "preview", step: counter.step, at, entries: [entry] })
      .then(({ row }) => (pending.row = row))
      .catch((error) => (pending.refusal = error instanceof Refusal ? error : undefined))
      .finally(app.redraw);
  };
  if (!told.preview) queueMicrotask(() => tell({}));

  const [isPushed, isRamsch, chosen] = [
    due.special.includes("schieberamsch"),
    told.game === "ramsch",
    declarationOf(told),
  ];
  const games = room.facts.declarations.filter(
    (/** @type {Declaration} */ game) => !isPushed || game.move === "grand hand",
  );
  const nobody = isPushed || room.rules.ramsch ? "ramsch" : "passed";
  const anew = { result: undefined, extras: [], isRum: false };
  const choosePlayer = (/** @type {number} */ player) => {
    const others = told.players.filter((own) => own !== player);
    if (isRamsch) tell({ players: told.players.includes(player) ? others : [...others, player] });
    else tell({ players: [player], game: chosen?.move });
  };
  const chooseGame = (/** @type {Declaration} */ game) => {
    const fits = (told.matadors ?? 0) <= (game.most_matadors ?? 0);
    tell({
      ...(game.kind !== chosen?.kind && anew),
      isRum: false,
      game: game.move,
      matadors: fits ? told.matadors : undefined,
    });
  };
  const entry = entryOf(told);
  return [
    question(
      t(isRamsch ? "skat.most_points" : "skat.declarer"),
      due.playing.map((player) =>
        chip(`player ${player}`, nameOf(player), told.players.includes(player), () => choosePlayer(player)),
      ),
      chip(nobody, t(`skat.${nobody}`), told.game === nobody, () =>
        tell({ ...anew, players: [], game: told.game === nobody ? undefined : nobody }),
      ),
    ),
    isRamsch && ramschQuestions(told, tell, due),
    !isRamsch &&
      told.players.length > 0 &&
      h("fieldset.question", null, h("legend", null, t("skat.game")), declarationPicker(games, chosen, chooseGame)),
    chosen && gameQuestions(told, tell, chosen),
    preview(told),
    button("enter", t("enter"), () => enter(at, 1, [entry]), {
      class: "large primary",
      disabled: !entry || Boolean(told.preview?.refusal),
    }),
  ];
}

/** @param {Due} due */
export function entryForm(due) {
  app.draft.told ??= { players: [], sign: 1, extras: [] };
  return dealForm(app.draft.told, due);
}

/** @param {number} index */
export function correction(index) {
  const [{ counter, sheet }, { draft }] = [app.state, app];
  if (draft.corrected?.index !== index) {
    const corrected = { index, told: toldBy(counter.entries[index], sheet.rows[index]), due: null };
    draft.corrected = corrected;
    app.connection?.send({ type: "preview", step: counter.step, at: index, entries: [] }).then(({ next }) => {
      corrected.due = next;
      app.redraw();
    }, app.redraw);
  }
  return draft.corrected.due && dealForm(draft.corrected.told, draft.corrected.due);
}
