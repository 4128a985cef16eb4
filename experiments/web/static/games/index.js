import { app } from "../app.js";
import { ascenseur } from "./ascenseur.js";
import { skat } from "./skat.js";

/** @type {Record<string, GamePages>} */
export const GAMES = { skat, ascenseur };

/** The pages of the game that the room is for. */
export const game = () => GAMES[app.state.room.game];
