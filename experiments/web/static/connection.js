// The WebSocket to a room. It connects again by itself, and then repeats each command that has had no answer:
// the server counts a command once.

import { recall, remember } from "./memory.js";

const LATE = 2000; // milliseconds without an answer, after which the page says that the line is down
const PATIENCE = 5000; // and after which it connects anew
const PING_EVERY = 4000;
const LONGEST_WAIT = 4000;
const LONGEST_REQUEST = 30_000;

/** What the server has refused. `code` names the text to show. */
export class Refusal extends Error {
  /** @param {Refused} answer */
  constructor({ code, values, entry }) {
    super(code);
    this.code = code;
    this.values = values;
    this.entry = entry;
  }
}

export const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/**
 * Gets JSON, or with a `body` posts it.
 * @param {string} path
 * @param {object} [body]
 */
export async function request(path, body) {
  const patience = new AbortController();
  setTimeout(() => patience.abort(), LONGEST_REQUEST);
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path, { ...post, signal: patience.signal }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response?.ok || !answer) throw new Refusal(answer ?? { code: "offline" });
  return answer;
}

export class Connection {
  isOnline = false;
  link = "";
  /** @type {string | null} The command with which the server must be started for the link to work elsewhere. */
  needs = null;
  /** Whether the line has failed, or an answer is overdue. */
  isCutOff = false;
  /** @type {Refusal | null} Why the room can't be entered. */
  refusal = null;

  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<string, { text: string, resolve: (answer: any) => void, reject: (refusal: Refusal) => void }>} */
  #unanswered = new Map();
  /** @type {any} The state as it was last sent. */
  #parts = {};
  #isAwaiting = false;
  #failures = 0;
  #timer = 0;
  #listeners = new AbortController();

  /**
   * @param {string} room
   * @param {(state: Partial<State>, news: News[]) => void} onChange Also called with nothing when the line changes.
   * @param {(refusal: Refusal) => void} onRefusal Called when the server ends the connection, with its reason.
   */
  constructor(room, onChange, onRefusal) {
    this.onRefusal = onRefusal;
    this.room = room;
    this.onChange = onChange;
    const { signal } = this.#listeners;
    // A phone that has slept still takes its dead socket for open.
    document.addEventListener("visibilitychange", () => document.hidden || this.#probe(), { signal });
    addEventListener("online", () => this.#probe(), { signal });
    addEventListener("offline", () => this.#probe(), { signal });
    this.#connect();
  }

  /**
   * Sends a command, and gives its answer.
   * @param {object} command
   * @returns {Promise<any>}
   */
  send(command, id = newId()) {
    const text = JSON.stringify({ id, ...command });
    return new Promise((resolve, reject) => {
      this.#unanswered.set(id, { text, resolve, reject });
      if (this.isOnline) this.#ask(text);
    });
  }

  /** Whether the room doesn't exist, or no longer does. */
  get isGone() {
    return ["not_found", "removed"].includes(this.refusal?.code ?? "");
  }

  close() {
    this.#listeners.abort();
    this.#drop();
  }

  /** @type {(action: () => void, delay: number) => void} */
  #later(action, delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, delay);
  }

  /** @param {string} text */
  #ask(text) {
    this.#socket?.send(text);
    this.#await();
  }

  #await() {
    if (this.#isAwaiting) return;
    this.#isAwaiting = true;
    this.#later(() => {
      this.#later(() => this.#retry(), PATIENCE - LATE);
      this.#note(true);
    }, LATE);
  }

  /** @param {boolean} isCutOff */
  #note(isCutOff) {
    if (isCutOff === this.isCutOff) return;
    this.isCutOff = isCutOff;
    this.onChange({}, []);
  }

  #connect() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/r/${this.room}/socket`);
    this.#socket = socket;
    socket.onopen = () => socket.send(JSON.stringify({ token: recall(`token ${this.room}`) }));
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = () => this.#retry();
    this.#await();
  }

  #drop() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
    this.isOnline = false;
    this.#isAwaiting = false;
  }

  #retry() {
    this.#drop();
    this.#note(true);
    const wait = Math.min(200 * 2 ** this.#failures++, LONGEST_WAIT) * (0.5 + Math.random() / 2);
    if (!this.isGone) this.#later(() => this.#connect(), wait);
  }

  #probe() {
    if (!this.#socket) return this.#connect();
    if (this.isOnline) this.#ask(JSON.stringify({ id: "", type: "ping" }));
  }

  /**
   * Gives the parts that have changed, each whole. Of a long list the server sends only what follows the part that stays.
   * @param {{ state: any, kept: Record<string, Record<string, number>> }} message
   */
  #completed({ state, kept }) {
    for (const [part, lists] of Object.entries(kept))
      for (const [name, length] of Object.entries(lists))
        state[part][name] = this.#parts[part][name].slice(0, length).concat(state[part][name]);
    Object.assign(this.#parts, state);
    return state;
  }

  /** @param {any} message */
  #receive(message) {
    this.#isAwaiting = false;
    this.#later(() => this.#probe(), PING_EVERY);
    if (message.type === "welcome") {
      remember(`token ${this.room}`, message.token);
      Object.assign(this, { isOnline: true, refusal: null, link: message.link, needs: message.needs });
      this.#failures = 0;
      for (const { text } of this.#unanswered.values()) this.#ask(text);
    } else if (message.type === "state") {
      this.onChange(this.#completed(message), message.news);
    } else if (message.id === null) {
      this.refusal = new Refusal(message);
      // What the server could not store is refused, and not sent again and again.
      for (const { reject } of this.#unanswered.values()) reject(this.refusal);
      this.#unanswered.clear();
      this.onRefusal(this.refusal);
    } else {
      const waiting = this.#unanswered.get(message.id);
      this.#unanswered.delete(message.id);
      if (message.type === "ack") waiting?.resolve(message);
      else waiting?.reject(new Refusal(message));
    }
    if (message.type !== "welcome" && message.id !== null) this.#note(false);
  }
}
