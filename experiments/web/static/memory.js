// What this browser keeps between visits, such as a name, a language, and each room's token.

/** @type {Map<string, any>} For a browser whose storage is forbidden or full. It remembers until the page is left. */
const unsaved = new Map();

/** @param {string} key */
export function recall(key) {
  try {
    return unsaved.has(key) ? unsaved.get(key) : JSON.parse(localStorage.getItem(`tricklab ${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** @type {(key: string, value: any) => void} Null takes the key out. */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(`tricklab ${key}`);
    else localStorage.setItem(`tricklab ${key}`, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, JSON.parse(JSON.stringify(value)));
  }
}

/** @param {string} key Tells whether its value would outlast the page. */
export const isSaved = (key) => !unsaved.has(key);
