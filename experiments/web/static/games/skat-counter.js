// The counter's form for a Skat deal.

import { app, nameOf, inWords as refusalInWords } from "../app.js";
import { h } from "../dom.js";
import { signed, t, working } from "../language.js";
import { append, outbox } from "../outbox.js";
import { button, chip, question, range, select, stepper } from "../widgets.js";
import { declarationPicker, inWords } from "./skat-declarations.js";
import { bockCause } from "./skat-guide.js";
import { declarationOf, entryOf, isSchieberamsch, nothingTold, offeredFor, toldBy } from "./skat-told.js";

/** @typedef {import("./skat-told.js").Told} Told */
/** @typedef {(changes: Partial<Told>) => void} Tell */

/** @type {Map<string, { row?: SheetRow, refusal?: Refused }>} What the server has said of entries before they are made. */
const previews = new Map();
const PREVIEWS_KEPT = 20;

/** @type {(told: Told, tell: Tell, word: string) => VNode} */
function extra(told, tell, word) {
  const [isOn, excluded] = [told.extras.includes(word), { kontra: "re", re: "kontra" }[word]];
  const others = told.extras.filter((own) => own !== word && own !== excluded);
  return chip(`extra ${word}`, t(`skat.${word}`), isOn, () => tell({ extras: isOn ? others : [...others, word] }));
}

/** @type {(told: Told, tell: Tell, round: Round) => Child} */
function ramschQuestions(told, tell, round) {
  const [pushes, isSweep] = [told.extras.filter((word) => word === "push").length, told.points === "durchmarsch"];
  const setPushes = (/** @type {number} */ n) =>
    tell({ extras: [...told.extras.filter((x) => x !== "push"), ...Array(n).fill("push")] });
  const oninput = (/** @type {any} */ event) => tell({ points: Number(event.target.value) || undefined });
  const points = { type: "number", min: 40, max: 120, inputmode: "numeric", "aria-label": t("skat.card_points") };
  return [
    question(
      t("skat.card_points"),
      h("input", { ...points, "data-id": "points", value: isSweep ? "" : String(told.points ?? ""), oninput }),
      extra(told, tell, "maiden"),
      chip("result durchmarsch", t("skat.all_tricks"), isSweep, () =>
        tell({ points: isSweep ? undefined : "durchmarsch" }),
      ),
    ),
    isSchieberamsch(round) !== false && question(t("skat.pushes"), stepper(t("skat.pushes"), pushes, 3, setPushes)),
  ];
}

/** @type {(told: Told, tell: Tell, game: Declaration) => Child} */
function gameQuestions(told, tell, game) {
  const [most, offered] = [game.most_matadors ?? 0, offeredFor(game)];
  const hasLevels = told.verdict === undefined || told.verdict === "won" || told.verdict === "lost";
  /** @type {(name: "bid" | "hand_matadors", values: number[]) => Child} */
  const optional = (name, values) =>
    offered.fields.includes(name) &&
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
    ...offered.extras.map((word) => extra(told, tell, word)),
    optional("bid", app.state.room.facts.bids),
    optional("hand_matadors", range(-most, most).filter(Boolean)),
  ];
  const level = (/** @type {string} */ own) => {
    const isOn = hasLevels && told.level === own;
    const props = { disabled: !hasLevels };
    return chip(`level ${own}`, t(`skat.result.${own}`), isOn, () => tell({ level: isOn ? undefined : own }), props);
  };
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
      offered.verdicts.map((verdict) =>
        chip(`result ${verdict}`, t(`skat.result.${verdict}`), told.verdict === verdict, () => tell({ verdict })),
      ),
      most > 0 && [h("span.break"), level("schneider"), level("schwarz")],
    ),
    extras.some(Boolean) && question(t("skat.extras"), extras),
  ];
}

/** @type {(entry: object | null, round: Round) => { row?: SheetRow, refusal?: Refused }} Empty without the server. */
function previewOf(entry, { from, isSettled }) {
  const { connection, state } = app;
  if (!entry || !isSettled || !connection?.isOnline || outbox()?.sent) return {};
  const command = { type: "preview", step: state.counter.step, at: from, entry };
  const key = JSON.stringify([app.room, state.room.rules, command]);
  if (!previews.has(key)) {
    if (previews.size > PREVIEWS_KEPT) previews.clear();
    previews.set(key, {});
    connection
      .send(command)
      .then(
        ({ row }) => previews.set(key, { row }),
        (refusal) => refusal.entry && previews.set(key, { refusal }),
      )
      .then(app.redraw);
  }
  return previews.get(key) ?? {};
}

/** @type {(told: Told, round: Round, save: (entries: any[]) => void) => Child} */
function dealForm(told, round, save) {
  /** @type {Tell} */
  const tell = (changes) => {
    Object.assign(told, changes);
    app.redraw();
  };
  const [{ room }, isPushed, isRamsch] = [app.state, isSchieberamsch(round), told.game === "ramsch"];
  const games = room.facts.declarations.filter(
    (/** @type {Declaration} */ game) => !isPushed || game.move === "grand hand" || game.move === told.game,
  );
  const nobody = [!room.rules.ramsch && !isPushed && "passed", (room.rules.ramsch || isPushed !== false) && "ramsch"];
  const [chosen, entry] = [declarationOf(told), entryOf(told, round)];
  const choosePlayer = (/** @type {number} */ player) => {
    const others = told.players.filter((own) => own !== player);
    if (isRamsch) tell({ players: told.players.includes(player) ? others : [...others, player] });
    else tell({ players: [player], game: chosen?.move });
  };
  const withoutDeclarer = (/** @type {string} */ game) =>
    chip(game, t(`skat.${game}`), told.game === game, () =>
      tell({ players: [], game: told.game === game ? undefined : game }),
    );
  const { row, refusal } = previewOf(entry, round);
  const scores = row?.scores.flatMap((score, player) => (score ? [`${nameOf(player)} ${signed(score)}`] : []));
  // What the server says comes late, so it stands under the button.
  return [
    question(
      t(isRamsch ? "skat.most_points" : "skat.declarer"),
      round.playing.map((player) =>
        chip(`player ${player}`, nameOf(player), told.players.includes(player), () => choosePlayer(player)),
      ),
      nobody.filter(Boolean).map(withoutDeclarer),
    ),
    isRamsch && ramschQuestions(told, tell, round),
    !isRamsch &&
      told.players.length > 0 &&
      h(
        "fieldset.question",
        null,
        h("legend", null, t("skat.game")),
        declarationPicker(games, chosen, (game) => tell({ game: game.move })),
      ),
    chosen && gameQuestions(told, tell, chosen),
    button("enter", t("enter"), () => save([entry]), { class: "large primary", disabled: !entry || Boolean(refusal) }),
    h(
      "p.working.preview",
      { role: "status", "data-id": "working", class: refusal && "warning" },
      row && [working(row.working), h("strong", null, scores?.join(" · "))],
      refusal && refusalInWords({ ...refusal, entry: undefined }),
    ),
  ];
}

/** @param {Round} round */
function summary({ entries: [entry] }) {
  const { game = "passed", players, sign, matadors, verdict, level, points, extras } = toldBy(entry);
  const parts = [
    players.map(nameOf).join(" + "),
    inWords(game),
    matadors && t(sign > 0 ? "skat.with" : "skat.without", { n: matadors }),
    ...[verdict, level].map((word) => word && t(`skat.result.${word}`)),
    points && (points === "durchmarsch" ? t("skat.all_tricks") : t("skat.points", { n: points })),
    ...extras.map((word) => !word.startsWith("as-") && t(`skat.${word}`)),
  ];
  return parts.filter(Boolean).join(", ");
}

/** @type {CounterPages} */
export const counter = {
  endsRound: () => true,
  changesSeating: () => false,
  movesDeals: true,
  heading({ index, isSettled }) {
    const { special = [], bock_rounds = 0 } =
      (isSettled && index === app.state.sheet.rows.length && app.state.counter.next) || {};
    const marks = special.map((mark) => h("span.tag", null, t(`skat.${mark}`)));
    const cause = h("small", { "data-id": "remark" }, bockCause(index, bock_rounds));
    return [t("skat.number", { n: index + 1 }), marks, app.state.room.rules.bock && h("span.marks", null, cause)];
  },
  entryForm(due) {
    app.draft.told ??= nothingTold();
    return dealForm(app.draft.told, due, (entries) => {
      app.draft.told = undefined;
      append(...entries);
      scrollTo(0, 0);
    });
  },
  forFollowers: () => null,
  correction(round, draft, save) {
    draft.told ??= round.isOver ? toldBy(round.entries[0]) : nothingTold();
    return dealForm(draft.told, round, save);
  },
  summary,
};
