// Chooses the screen by the address, and draws it whenever anything changes.

import { app, closeDialog, inWords, notify } from "./app.js";
import { Connection, request } from "./connection.js";
import { h, render } from "./dom.js";
import { forgetRoom, keptState, noteEvening } from "./evenings.js";
import { language, loadTexts, t } from "./language.js";
import { recall, remember } from "./memory.js";
import { discard, outbox } from "./outbox.js";
import { archive, openArchive } from "./screens/archive.js";
import { counter, followCounter } from "./screens/counter.js";
import { home } from "./screens/home.js";
import { takePrivateLink } from "./screens/links.js";
import { lobby } from "./screens/lobby.js";
import { newCounter } from "./screens/new-counter.js";
import { announce } from "./screens/news.js";
import { fitScene, followTable, isYourTurn, table } from "./screens/table.js";
import { rescue } from "./screens/waiting.js";
import { usesKeys, watchTaps } from "./taps.js";
import { link, notice, page } from "./widgets.js";

const TRY_AGAIN_AFTER = 1000; // milliseconds

/** The path that is shown, and what takes the place of its room while there is none to show. */
let [path, trouble] = ["", ""];

function screen() {
  const { room } = app.state;
  if (!app.room) return path === "/counter" ? newCounter() : home();
  if (trouble) return page(h("h1", null, trouble), rescue(), link("/", t("home"), { class: "button" }));
  if (!room) return page(h("h1", null, t(app.connection?.isCutOff ? "reconnecting" : "connecting")));
  if (room.kind === "table") return room.stage === "lobby" ? lobby() : table();
  return room.kind === "counter" ? counter() : archive();
}

function keepDraft() {
  const isEmpty = Object.entries(app.draft).every(([name, value]) => name === "position" || value === undefined);
  remember(`draft ${path}`, isEmpty ? null : app.draft);
}

let isDrawing = false;

function redraw() {
  // A field that is taken away in mid-drawing reports its change, and that asks for another.
  if (isDrawing) return queueMicrotask(redraw);
  isDrawing = true;
  try {
    draw();
  } finally {
    isDrawing = false;
  }
}

function draw() {
  const { connection, state } = app;
  const isCutOff = state.room?.kind === "table" && connection?.isCutOff && !trouble;
  document.documentElement.lang = language;
  document.title = [isYourTurn() && t("your_turn"), state.room && t(`game.${state.room.game}`), "tricklab"]
    .filter(Boolean)
    .join(" · ");
  keepDraft();
  render(/** @type {Element} */ (document.querySelector("#app")), [
    screen(),
    (!trouble && app.dialog?.()) || notice(),
    h("div.offline", { role: "status" }, isCutOff && h("p", null, t("reconnecting"))),
  ]);
  fitScene();
  // A keyboard's focus is lost with the control that had it. It goes to the next that is to be used.
  if (usesKeys && document.activeElement === document.body) {
    /** @type {HTMLElement | null} */ (document.querySelector("[data-next], .hand [aria-disabled=false]"))?.focus({
      preventScroll: true,
    });
  }
}

/** @type {(changed: Partial<State>, news: News[]) => void} */
function onChange(changed, news) {
  const before = app.state;
  app.state = { ...before, ...changed };
  const { room } = app.state;
  if (Object.keys(changed).length) {
    trouble = "";
    if (before.room?.stage !== room.stage) scrollTo(0, 0);
    if (changed.room || changed.sheet || changed.counter) noteEvening(app.room, app.state);
    if (room.kind === "counter") followCounter();
    else {
      followTable(before);
      announce(news, before);
    }
  }
  redraw();
}

/** @param {Refused} refusal */
function onRefusal(refusal) {
  if (refusal.code === "removed") discard();
  if (app.connection?.isGone && !outbox()) forgetRoom(app.room);
  if (app.state.room && !app.connection?.isGone) notify(inWords(refusal));
  else showTrouble(refusal);
}

/** @param {Refused} refusal */
function showTrouble(refusal) {
  trouble = inWords(refusal);
  redraw();
}

function route() {
  app.connection?.close();
  [path, trouble] = [location.pathname, ""];
  const [, room = "", match] = path.match(/^\/r\/(\w+)(?:\/matches\/(\d+))?/) ?? [];
  const draft = recall(`draft ${path}`) ?? {};
  Object.assign(app, { room, connection: null, state: {}, draft, dialog: null, notice: null, asked: new Set() });
  if (match) openArchive().catch(showTrouble);
  else if (room) {
    takePrivateLink();
    app.connection = new Connection(room, onChange, onRefusal);
    onChange(keptState(room) ?? {}, []);
  }
  redraw();
  scrollTo(0, 0);
}

/** Back closes a dialog. Where that was closed already, it goes on to the page before. */
function onHistory() {
  if (location.pathname !== path || location.hash) route();
  else if (app.dialog) closeDialog();
  else if (!history.state?.isDialog) history.back();
}

function onOutbox() {
  if (app.state.counter) followCounter();
  redraw();
}

async function begin() {
  try {
    [app.menu] = await Promise.all([request("/menu"), loadTexts()]);
  } catch {
    return void setTimeout(begin, TRY_AGAIN_AFTER);
  }
  app.redraw = redraw;
  watchTaps();
  addEventListener("popstate", onHistory);
  addEventListener("resize", redraw);
  addEventListener("went", route);
  addEventListener("input", keepDraft);
  addEventListener("outbox", onOutbox);
  addEventListener("storage", (event) => event.key?.includes("waiting") && onOutbox());
  route();
  navigator.serviceWorker?.register("/worker.js").catch(() => {}); // without one, only opening the page needs the server
}

begin();
