// A room's links: the one for everybody, and the private one that holds this browser's token.

import { app, go, notify, showDialog } from "../app.js";
import { h } from "../dom.js";
import { evenings } from "../evenings.js";
import { t } from "../language.js";
import { recall, remember } from "../memory.js";
import { button, dialog, form } from "../widgets.js";

const PRIVATE = /\/r\/\w+#[\w-]{22,64}$/;

/** @type {(url: string, picture: Record<string, any>) => VNode} A link to copy, to share or to scan. */
function shared(url, picture) {
  const copy = async (/** @type {any} */ event) => {
    // Only a secure page has a clipboard. On a home network the field is selected, and copied the old way.
    event.target.closest(".invitation").querySelector("input").select();
    if (navigator.clipboard) await navigator.clipboard.writeText(url);
    else document.execCommand("copy");
    notify(t("copied"));
  };
  const needs = app.connection?.needs;
  return h(
    "div.invitation",
    null,
    h("img", { ...picture, alt: t("qr_code") }),
    h(
      "div.stack",
      null,
      h("input", { value: url, readonly: true, "aria-label": t("link"), "data-id": "link" }),
      h(
        "div.row",
        null,
        button("copy", t("copy"), copy),
        "share" in navigator && button("share", t("share"), () => navigator.share({ url }).catch(() => {})),
      ),
    ),
    needs && h("p.warning", { "data-id": "local" }, t("local_link"), " ", h("code", null, needs)),
  );
}

const publicLink = () => app.connection?.link || `${location.origin}/r/${app.room}`;

export const invitation = () => shared(publicLink(), { src: `/r/${app.room}/qr.svg` });

function privateDialog() {
  const token = recall(`token ${app.room}`);
  // The token is posted, so that it stands in no address that a proxy would log.
  const mounted = async (/** @type {HTMLImageElement} */ image) => {
    const asked = fetch(`/r/${app.room}/qr.svg`, { method: "POST", body: JSON.stringify({ token }) });
    const picture = await asked.then((response) => response.blob()).catch(() => null);
    if (picture) image.src = URL.createObjectURL(picture);
  };
  return dialog(
    "private",
    t("private_link"),
    h("p", null, t(`private_link.${app.state.room.kind}`)),
    shared(`${publicLink()}#${token}`, { mounted }),
  );
}

export function privateLinkButton() {
  const { leads, you } = app.state.room;
  return (leads || typeof you === "number") && button("private", t("private_link"), () => showDialog(privateDialog));
}

/** Takes the token from the address. If this browser has a place of its own in the room, it asks first. */
export function takePrivateLink() {
  const [isPrivate, token, key] = [PRIVATE.test(location.href), location.hash.slice(1), `token ${app.room}`];
  if (location.hash) history.replaceState(null, "", location.pathname);
  if (!isPrivate || token === recall(key)) return;
  if (!recall(key) || !evenings().some((own) => own.name === app.room && !own.isFollowed)) return remember(key, token);
  const change = () => {
    remember(key, token);
    go(location.pathname);
  };
  showDialog(() =>
    dialog("other place", t("private_link"), h("p", null, t("other_place")), button("confirm", t("use_link"), change)),
  );
}

/** Takes a private link whatever its host is, since the server's address may have changed. */
export function linkForm() {
  const open = () => {
    const path = app.draft.link?.trim().match(/\/r\/\w+(#[\w-]+)?$/)?.[0];
    if (!path) return notify(t("no_link"));
    app.draft.link = undefined;
    app.redraw();
    go(path);
  };
  const field = h("input", {
    name: "link",
    value: app.draft.link ?? "",
    required: true,
    autocomplete: "off",
    autocapitalize: "off",
    oninput: (/** @type {any} */ event) => Object.assign(app.draft, { link: event.target.value }),
  });
  return h(
    "details",
    null,
    h("summary", { "data-id": "have link" }, t("have_link")),
    form(open, h("label.field", null, t("paste_link"), field), h("button", { "data-id": "open link" }, t("open"))),
  );
}
