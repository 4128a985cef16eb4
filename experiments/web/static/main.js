// Chooses the screen by the address, and draws it whenever anything changes.

import { app, attempt, notify } from "./app.js";
import { Connection, request } from "./connection.js";
import { h, render } from "./dom.js";
import { language, loadTexts, t } from "./language.js";
import { listRoom } from "./memory.js";
import { counter, newCounter } from "./screens/counter.js";
import { home } from "./screens/home.js";
import { lobby } from "./screens/lobby.js";
import { announce } from "./screens/news.js";
import { followTable, table } from "./screens/table.js";
import { link, notice, page } from "./widgets.js";

/** Whether the last input came from a keyboard or a screen reader, whose clicks have no count. */
let usesKeys = false;
addEventListener(
  "keydown",
  () => {
    usesKeys = true;
  },
  true,
);
addEventListener(
  "click",
  (event) => {
    usesKeys = event.detail === 0;
  },
  true,
);

function screen() {
  const { connection, state } = app;
  if (!connection) return location.pathname === "/counter" ? newCounter() : home();
  if (connection.refusal && (connection.isGone || !state.room)) {
    return page(
      h("h1", null, t(`error.${connection.refusal.code}`)),
      link("/", t("home"), { class: "button primary" }),
    );
  }
  if (!state.room) return page(h("h1", null, t("connecting")));
  if (state.room.kind === "counter") return counter();
  return state.room.stage === "lobby" ? lobby() : table();
}

function redraw() {
  const { connection, state } = app;
  const isCutOff = state.room && !connection?.isOnline && !connection?.isGone;
  document.documentElement.lang = language;
  document.title = [state.deal?.legal.length && t("your_turn"), state.room && t(`game.${state.room.game}`), "tricklab"]
    .filter(Boolean)
    .join(" · ");
  render(/** @type {Element} */ (document.querySelector("#app")), [
    screen(),
    app.dialog?.() ?? notice(),
    h("div.offline", { role: "status" }, isCutOff && h("p", null, t("reconnecting"))),
  ]);
  // A keyboard's focus is lost with the control that had it. It goes to the next that is to be used.
  if (usesKeys && document.activeElement === document.body) {
    /** @type {HTMLElement | null} */ (document.querySelector("[data-next], .hand [aria-disabled=false]"))?.focus({
      preventScroll: true,
    });
  }
}

/** @type {(state: Partial<State>) => string} */
const positionOf = (state) => `${state.deal?.number} ${state.deal?.step} ${state.counter?.step}`;

/** @type {(changed: Partial<State>, news: News[]) => void} */
function onChange(changed, news) {
  const [before, name] = [app.state, app.connection?.room ?? ""];
  app.state = { ...before, ...changed };
  const { room } = app.state;
  if (positionOf(before) !== positionOf(app.state)) app.draft = {};
  if (before.room?.stage !== room?.stage) scrollTo(0, 0);
  if (app.connection?.isGone) listRoom(name);
  if (changed.room && (room.leads || typeof room.you === "number")) {
    const people = room.seats.flatMap((seat) => (seat && !seat.bot ? [seat.name] : []));
    listRoom(name, room.stage === "over" ? undefined : { kind: room.kind, game: room.game, people });
  }
  if (room?.kind === "table" && Object.keys(changed).length) {
    followTable(before);
    announce(news, before);
  }
  redraw();
}

/** @param {{ code: string }} refusal */
function onRefusal({ code }) {
  if (app.state.room && !app.connection?.isGone) notify(t(`error.${code}`));
}

function route() {
  app.connection?.close();
  const room = location.pathname.match(/^\/r\/(\w+)/)?.[1];
  const connection = room ? new Connection(room, onChange, onRefusal) : null;
  Object.assign(app, { connection, state: {}, draft: {}, dialog: null, notice: null, isMoving: false });
  redraw();
  scrollTo(0, 0);
}

await loadTexts();
app.menu = await attempt(request("/menu"));
app.redraw = redraw;
addEventListener("popstate", route);
route();
