// Drops the second tap of a double tap, wherever it lands. Taps elsewhere are never slowed down.

const DOUBLE_TAP = 250; // milliseconds
const TO_SEE_A_CHANGE = 150;
const TO_STOP_A_FINGER = 400;
const FINGER = 24; // pixels
const CONTROLS = "button, a, summary, [type=checkbox]";

/** @type {{ control: Element, x: number, y: number, isKey: boolean, until: number } | null} */
let last = null;
let pausedUntil = 0;

/** Whether the last input came from a keyboard or a screen reader, whose clicks have no count. */
export let usesKeys = false;

/** Ignores all taps for a moment, since something has come up by itself under a finger that was on its way. */
export function pauseTaps() {
  pausedUntil = performance.now() + TO_STOP_A_FINGER;
}

/** On a slow line the page changes long after a tap, and an impatient second one may come just then. */
export function noteAnswer() {
  if (last) last.until = Math.max(last.until, performance.now() + TO_SEE_A_CHANGE);
}

/** @type {(control: Element, event: MouseEvent) => boolean} */
function isSecondTap(control, { clientX, clientY }) {
  if (performance.now() < pausedUntil) return true;
  if (!last || performance.now() > last.until || last.isKey !== usesKeys) return false;
  if (control === last.control) return !control.matches("[data-repeats]");
  // Neighbours that are only picked, such as two cards to discard, may be tapped as fast as one likes.
  if (last.control.isConnected && [control, last.control].every((own) => own.matches("[aria-pressed]"))) return false;
  return usesKeys || Math.hypot(clientX - last.x, clientY - last.y) < FINGER;
}

/** @param {MouseEvent} event */
function onClick(event) {
  usesKeys = event.detail === 0;
  const target = /** @type {Element} */ (event.target);
  const control = target.matches("dialog") ? target : target.closest(CONTROLS);
  if (control && isSecondTap(control, event)) {
    event.preventDefault();
    event.stopPropagation();
  } else if (control) {
    last = { control, x: event.clientX, y: event.clientY, isKey: usesKeys, until: performance.now() + DOUBLE_TAP };
  }
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  usesKeys = true;
  const target = /** @type {Element} */ (event.target);
  if (!["Enter", " "].includes(event.key)) last = null;
  else if (event.repeat && target.matches(CONTROLS) && !target.matches("[data-repeats]")) event.preventDefault();
}

export function watchTaps() {
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKey, true);
}
