// The small parts that all screens are made of.

import { app, closeDialog, go } from "./app.js";
import { h } from "./dom.js";
import { LANGUAGES, language, setLanguage, t } from "./language.js";
import { recall, remember } from "./memory.js";

/** @type {Record<string, string>} */
const ICONS = {
  menu: "M4 7h16M4 12h16M4 17h16",
  close: "M6 6l12 12M18 6L6 18",
  sheet: "M6 3h12v18H6zM9 8h6M9 12h6M9 16h4",
  hint: "M9 18h6M10 21h4M12 3a6 6 0 0 0-3.500 10.900V15h7v-1.100A6 6 0 0 0 12 3z",
  undo: "M9 6L4 11l5 5M4 11h10a5 5 0 0 1 0 10h-2",
  first: "M17 6l-6 6 6 6M7 6v12",
  back: "M15 6l-6 6 6 6",
  forward: "M9 6l6 6-6 6",
  last: "M7 6l6 6-6 6M17 6v12",
  edit: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  warning: "M12 4l9 16H3zM12 10v5M12 17.500v.500",
  share: "M12 15V3M8 7l4-4 4 4M5 12v8h14v-8",
  less: "M6 12h12",
  more: "M6 12h12M12 6v12",
};

/** @type {(name: string) => VNode} */
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));

/**
 * `id` names what the button does. It keeps the button apart from its siblings, and tests find it by that.
 * @type {(id: string, label: Child, onclick: (event: Event) => void, props?: Record<string, any>) => VNode}
 */
export const button = (id, label, onclick, props) =>
  h("button", { type: "button", key: id, "data-id": id, onclick, ...props }, label);

/** @type {(id: string, label: string, onclick: () => void, props?: Record<string, any>) => VNode} */
export const iconButton = (id, label, onclick, props) =>
  button(id, icon(id), onclick, { class: "round", "aria-label": label, title: label, ...props });

/**
 * A button that is either chosen or not.
 * @type {(id: string, label: Child, isOn: boolean, onclick: () => void, props?: Record<string, any>) => VNode}
 */
export const chip = (id, label, isOn, onclick, props) =>
  button(id, label, onclick, { class: "chip", "aria-pressed": isOn, ...props });

/** @type {(label: string, ...chips: Child[]) => VNode} */
export const group = (label, ...chips) => h("div.chips", { key: label, role: "group", "aria-label": label }, chips);

/**
 * Like `group`, with its label shown.
 * @type {(label: string, ...chips: Child[]) => VNode}
 */
export const question = (label, ...chips) =>
  h("fieldset.question", { key: label }, h("legend", null, label), h("div.chips", null, chips));

/**
 * @param {[value: string | number, label: string][]} options
 * @param {string | number} value
 * @param {(value: string) => void} choose
 * @param {Record<string, any>} props
 */
export const select = (options, value, choose, props) =>
  h(
    "select",
    { value: String(value), onchange: (/** @type {any} */ event) => choose(event.target.value), ...props },
    options.map(([own, label]) => h("option", { key: own, value: String(own) }, label)),
  );

/** @type {(label: string, value: number, most: number, set: (value: number) => void) => VNode} */
export function stepper(label, value, most, set) {
  /** @type {(id: string, to: number) => VNode} */
  const step = (id, to) =>
    iconButton(id, t(id, { what: label }), () => to >= 0 && to <= most && set(to), {
      "aria-disabled": to < 0 || to > most,
      "data-repeats": true,
    });
  return h(
    "span.stepper",
    { key: label },
    step("less", value - 1),
    h("output", { "aria-label": label }, value),
    step("more", value + 1),
  );
}

/** @type {(from: number, to: number) => number[]} Both ends are included. */
export const range = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => from + at);

/** @type {(path: string, label: Child, props?: Record<string, any>) => VNode} A link within the page. */
export function link(path, label, props) {
  const onclick = (/** @type {MouseEvent} */ event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(path);
  };
  return h("a", { href: path, onclick, ...props }, label);
}

/** @type {(id: string, path: string, label: string) => VNode} */
export const download = (id, path, label) =>
  h("a.button", { href: `/r/${app.room}/${path}`, download: true, "data-id": id }, label);

export function languageSwitch() {
  const choose = (/** @type {string} */ code) => {
    setLanguage(code);
    app.redraw();
  };
  return select(Object.entries(LANGUAGES), language, choose, { "aria-label": t("language"), "data-id": "language" });
}

/** @type {(...content: Child[]) => VNode} A screen that is not the table itself. */
export const page = (...content) =>
  h(
    "div.page",
    null,
    h(
      "header.masthead",
      null,
      link("/", [h("img", { src: "/static/icon.svg", alt: "" }), "tricklab"], { class: "brand" }),
      languageSwitch(),
    ),
    h("main", null, content),
  );

export const nameField = (isRequired = false) =>
  h(
    "label.field",
    null,
    t("your_name"),
    h("input", {
      name: "name",
      value: recall("name") ?? "",
      placeholder: isRequired ? undefined : t("guest"),
      required: isRequired,
      maxlength: app.menu.longest_name,
      autocomplete: "nickname",
      oninput: (/** @type {any} */ event) => remember("name", event.target.value),
    }),
  );

export const ownName = () => recall("name")?.trim() || t("guest");

/** @type {(submit: () => void, ...content: Child[]) => VNode} */
export function form(submit, ...content) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return h("form.stack", { onsubmit }, content);
}

/** @type {(label: string, ...content: Child[]) => VNode} What may be wider than the screen, such as a large table. */
export const scrolling = (label, ...content) =>
  h("div.scrolling", { tabindex: 0, role: "group", "aria-label": label }, content);

export const notice = () => h("div.notice", { role: "alert" }, app.notice && h("p", null, app.notice.text));

/** @type {(id: string, title: string, ...content: Child[]) => VNode} */
export const dialog = (id, title, ...content) =>
  h(
    "dialog",
    {
      key: id,
      "data-id": id,
      "aria-labelledby": "dialog-title",
      mounted: (/** @type {HTMLDialogElement} */ element) => element.showModal(),
      onclose: (/** @type {any} */ event) => event.target.isConnected && closeDialog(),
      onclick: (/** @type {MouseEvent} */ event) => event.target === event.currentTarget && closeDialog(),
    },
    h("div.dialog-head", null, h("h2", { id: "dialog-title" }, title), iconButton("close", t("close"), closeDialog)),
    h("div.dialog-body.stack", { tabindex: 0 }, content),
    notice(),
  );
