// A Skat deal as it is being told to the counter, and the entry that it stands for.
// An entry is a row of a typed list: see docs/reference/score-sheets.md.

import { app, nameOf } from "../app.js";

/**
 * Nothing here is cleared when the game is changed. What doesn't apply to the game is only left out of the entry.
 * @typedef {object} Told
 * @property {string} [game] A declaration, "ramsch" or "passed".
 * @property {number[]} players
 * @property {number} sign 1 for "with", and -1 for "without".
 * @property {number} [matadors]
 * @property {string | number} [verdict]
 * @property {string} [level] "schneider" or "schwarz".
 * @property {number | string} [points] Of a Ramsch, or "durchmarsch".
 * @property {number} [bid]
 * @property {number} [hand_matadors]
 * @property {string[]} extras With "rum".
 */

/** @type {() => Told} */
export const nothingTold = () => ({ players: [], sign: 1, extras: [] });

/** @type {(told: Told) => Declaration | undefined} */
export const declarationOf = (told) =>
  app.state.room.facts.declarations.find((/** @type {Declaration} */ x) => x.move === told.game);

/** @type {(round: Round) => boolean | null} Null while that depends on entries that the server has yet to score. */
export function isSchieberamsch({ index, isSettled }) {
  const { room, sheet, counter } = app.state;
  if (!room.rules.bock_ramsch) return false;
  if (!isSettled) return null;
  return sheet.rows[index]
    ? sheet.rows[index].round === "schieberamsch"
    : Boolean(counter.next?.special.includes("schieberamsch"));
}

/** @type {(game: Declaration) => { verdicts: (string | number)[], extras: string[], fields: string[] }} */
export function offeredFor(game) {
  const { rules } = app.state.room;
  const [hasTrumps, isHand] = [Boolean(game.most_matadors), game.terms.includes("hand")];
  const mayBeGiven = rules.schenken && game.kind === "grand" && game.terms.every((term) => term === "hand");
  const those = (/** @type {Record<string, any>} */ all) => Object.keys(all).filter((word) => all[word]);
  const { kontra, rum } = rules;
  return {
    verdicts: ["won", "lost", hasTrumps && rules.bock && 60, mayBeGiven && "given"].filter(Boolean),
    extras: those({
      kontra,
      re: kontra,
      rum: rum && !isHand,
      "spitze-lost": game.terms.includes("spitze"),
      refused: mayBeGiven,
    }),
    fields: those({ bid: hasTrumps, hand_matadors: hasTrumps && rules.hand_no_overbid && isHand }),
  };
}

/** @type {(told: Told, round: Round) => object | null} Null while something is missing. */
export function entryOf(told, round) {
  const [game, players] = [declarationOf(told), told.players.filter((player) => round.playing.includes(player))];
  /** @type {(allowed: string[]) => string | undefined} The server's own mark of how a deal was played stays. */
  const extras = (allowed) =>
    told.extras.filter((word) => word.startsWith("as-") || (allowed.includes(word) && word !== "rum")).join(" ") ||
    undefined;
  if (told.game === "passed") return { game: "passed", extras: extras([]) };
  const player = players.map(nameOf).join(" + ");
  if (told.game === "ramsch") {
    const allowed = isSchieberamsch(round) === false ? ["maiden"] : ["maiden", "push"];
    const isWhole = told.points && (players.length > 0 || told.points === 40);
    return isWhole ? { player, game: "ramsch", result: told.points, extras: extras(allowed) } : null;
  }
  if (!game || players.length !== 1) return null;
  const [offered, most, { verdict = "", level, matadors = Infinity }] = [offeredFor(game), game.most_matadors, told];
  if (!offered.verdicts.includes(verdict) || (most && matadors > most)) return null;
  const isRum = offered.extras.includes("rum") && told.extras.includes("rum");
  return {
    player,
    game: isRum ? `${game.move} rum` : game.move,
    result: most && level && (verdict === "won" || verdict === "lost") ? `${verdict} ${level}` : verdict,
    extras: extras(offered.extras),
    matadors: most ? told.sign * matadors : undefined,
    bid: offered.fields.includes("bid") ? told.bid : undefined,
    hand_matadors: offered.fields.includes("hand_matadors") ? told.hand_matadors : undefined,
  };
}

/** @type {(entry: any) => Told} */
export function toldBy({ player = "", game = "passed", result = "", matadors, extras = "", bid, hand_matadors }) {
  const everyone = [...app.state.room.seats.keys()];
  const alone = everyone.filter((own) => nameOf(own) === player);
  const [verdict, level] = typeof result === "string" ? result.split(" ") : [result];
  return {
    game: game.replace(" rum", ""),
    players: alone.length ? alone : everyone.filter((own) => ` + ${player} + `.includes(` + ${nameOf(own)} + `)),
    sign: matadors < 0 ? -1 : 1,
    matadors: matadors && Math.abs(matadors),
    ...(game === "ramsch" ? { points: result } : { verdict, level }),
    bid,
    hand_matadors,
    extras: `${extras} ${game.includes(" rum") ? "rum" : ""}`.split(" ").filter(Boolean),
  };
}
