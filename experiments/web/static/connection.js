// The WebSocket to a room. It connects again by itself, and then repeats each command that has had no answer:
// the server counts a command once.

import { recall, remember } from "./memory.js";

const PATIENCE = 6000; // milliseconds of silence after a ping
const PING_EVERY = 10_000;
const LONGEST_WAIT = 4000;

/** What the server has refused. `code` names the text to show. */
export class Refusal extends Error {
  /** @param {{ code: string, error: string }} answer */
  constructor(answer) {
    super(answer.error);
    this.code = answer.code;
  }
}

/**
 * Gets JSON, or with a `body` posts it.
 * @param {string} path
 * @param {object} [body]
 */
export async function request(path, body) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response?.ok || !answer) throw new Refusal(answer ?? { code: "offline", error: "" });
  return answer;
}

export class Connection {
  isOnline = false;
  link = "";
  isLocal = false;
  /** @type {Refusal | null} Why the room can't be entered. */
  refusal = null;

  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<string, { text: string, resolve: (answer: any) => void, reject: (refusal: Refusal) => void }>} */
  #unanswered = new Map();
  /** @type {any} The state as it was last sent. */
  #parts = {};
  #failures = 0;
  #timer = 0;
  #listeners = new AbortController();

  /**
   * @param {string} room
   * @param {(state: Partial<State>, news: News[]) => void} onChange Also called, with nothing, when the line changes.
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
    this.#connect();
  }

  /**
   * Sends a command, and gives its answer.
   * @param {object} command
   * @returns {Promise<any>}
   */
  send(command) {
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    const text = JSON.stringify({ id, ...command });
    return new Promise((resolve, reject) => {
      this.#unanswered.set(id, { text, resolve, reject });
      if (this.isOnline) this.#socket?.send(text);
      if (this.isOnline) this.#later(() => this.#probe(), PATIENCE / 3);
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

  #connect() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/r/${this.room}/socket`);
    this.#socket = socket;
    socket.onopen = () => socket.send(JSON.stringify({ token: recall(`token ${this.room}`) }));
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = () => this.#retry();
    this.#later(() => this.#retry(), PATIENCE);
  }

  #drop() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
    this.isOnline = false;
  }

  #retry() {
    this.#drop();
    this.onChange({}, []);
    const wait = Math.min(200 * 2 ** this.#failures++, LONGEST_WAIT) * (0.5 + Math.random() / 2);
    if (!this.isGone) this.#later(() => this.#connect(), wait);
  }

  #probe() {
    if (!this.#socket) return this.#connect();
    if (this.isOnline) this.#socket.send(JSON.stringify({ id: "", type: "ping" }));
    this.#later(() => this.#retry(), PATIENCE);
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
    this.#later(() => this.#probe(), PING_EVERY);
    if (message.type === "welcome") {
      remember(`token ${this.room}`, message.token);
      Object.assign(this, { isOnline: true, refusal: null, link: message.link, isLocal: message.is_local });
      this.#failures = 0;
      for (const { text } of this.#unanswered.values()) this.#socket?.send(text);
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
  }
}
