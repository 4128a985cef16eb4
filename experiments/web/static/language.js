// The texts, in three languages. Each file in `texts` has for every key its English, French and German.

import { recall, remember } from "./memory.js";

export const LANGUAGES = { en: "English", fr: "Français", de: "Deutsch" };
const CODES = Object.keys(LANGUAGES);
const FILES = ["common", "skat", "ascenseur"];

/** @type {Record<string, string[]>} */
const texts = {};

export let language =
  [recall("language"), ...navigator.languages.map((tag) => tag.slice(0, 2))].find((code) => CODES.includes(code)) ??
  "en";

export async function loadTexts() {
  const files = FILES.map(async (name) => (await fetch(`/static/texts/${name}.json`)).json());
  Object.assign(texts, ...(await Promise.all(files)));
}

/** @param {string} code */
export function setLanguage(code) {
  language = code;
  remember("language", code);
}

/** @param {string} key */
export const hasText = (key) => key in texts;

/**
 * Returns a text with its {names} filled in. One of the form "one|many" goes by the number `n`.
 * @param {string} key
 * @param {Record<string, string | number>} [values]
 */
export function t(key, values = {}) {
  if (!hasText(key)) {
    console.error(`there is no text for ${key}`);
    return key;
  }
  const forms = texts[key][CODES.indexOf(language)].split("|");
  const isOne = forms.length === 1 || new Intl.PluralRules(language).select(Number(values.n)) === "one";
  // French sets a space before some marks, and a line must not break there.
  const text = forms[isOne ? 0 : 1].replace(/ ([:;?!%»])/g, "\u00a0$1").replaceAll("« ", "«\u00a0");
  return text.replace(/(\bde )?\{(\w+)\}/g, (_, of = "", name) => {
    const value = typeof values[name] === "number" ? number(values[name], { useGrouping: false }) : values[name];
    return (of && language === "fr" && /^[aeiouœ]/i.test(value.normalize("NFD")) ? "d’" : of) + value;
  });
}

/** @type {(label: string, text: string | number) => string} */
export const labelled = (label, text) => t("labelled", { label, text });

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} points An estimate, which is given no more exactly than it is known. */
export function roughly(points) {
  if (points < 3) return Math.round(10 * points) / 10;
  return points < 20 ? Math.round(points) : 5 * Math.round(points / 5);
}

/** @type {(value: number, options?: Intl.NumberFormatOptions) => string} */
export const number = (value, options) => value.toLocaleString(language, options).replace("-", "−");

/** @param {number} value */
export const signed = (value) => number(value, { signDisplay: "exceptZero" });

/** @param {number} share */
export const percent = (share) => number(share, { style: "percent" });

/** @param {string[]} items */
export const listed = (items) => new Intl.ListFormat(language).format(items);

/**
 * Puts the working of a score into words. A line breaks only between its steps.
 * @param {Step[]} steps
 */
export const working = (steps) =>
  steps.map(([code, values]) => t(`working.${code}`, values).replaceAll(" ", "\u00a0")).join(", ");
