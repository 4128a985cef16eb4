// What this browser keeps between visits: a name, a language, and the token and the title of each room.

const ROOMS_LISTED = 5;

/** @type {Map<string, any>} For a browser that forbids storage, which then remembers until the page is left. */
const unsaved = new Map();

/** @param {string} key */
export function recall(key) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(`tricklab ${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** @type {(key: string, value: any) => void} */
export function remember(key, value) {
  try {
    localStorage.setItem(`tricklab ${key}`, JSON.stringify(value));
  } catch {
    unsaved.set(key, value);
  }
}

/** @typedef {{ name: string, kind: string, game: string, people: string[] }} RecentRoom */

/** @type {() => RecentRoom[]} */
export const recentRooms = () => recall("rooms") ?? [];

/**
 * Puts a room at the top of the first page's list, or without `about` takes it off.
 * @param {string} name
 * @param {Omit<RecentRoom, "name">} [about]
 */
export function listRoom(name, about) {
  const others = recentRooms().filter((room) => room.name !== name);
  remember("rooms", [...(about ? [{ name, ...about }] : []), ...others].slice(0, ROOMS_LISTED));
}
