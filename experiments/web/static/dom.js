// Describes a page as a tree of plain objects, and brings the document into line with it.
// An element that is still there is kept, and with it its focus and its animation. Text only ever becomes text nodes.

const SVG_TAGS = new Set(["svg", "use", "path"]);
const LIVE_PROPERTIES = new Set(["value", "checked"]);

/** @type {WeakMap<Node, VNode>} */
const described = new WeakMap();

/**
 * Describes an element. `tag` may have classes, as in "p.note". Among the `props`, `key` tells siblings apart,
 * `mounted` is called with a new element, and `style` holds custom properties.
 * @param {string} tag
 * @param {Record<string, any> | null} [props]
 * @param {...Child} children
 * @returns {VNode}
 */
export function h(tag, props, ...children) {
  const [name, ...classes] = tag.split(".");
  const all = [...classes, props?.class].flat().filter(Boolean).join(" ");
  return { tag: name, props: { ...props, class: all || undefined }, children: flatten(children) };
}

/** @type {(child: Child) => (VNode | string)[]} */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  if (child === null || child === undefined || child === false || child === "") return [];
  return [typeof child === "number" ? String(child) : child];
}

/** @type {(node: VNode | string | undefined) => string} */
const identity = (node) =>
  typeof node === "object" ? `${node.tag} ${node.props.key ?? node.props.class?.split(" ")[0]}` : "text";

/** @type {(element: any, name: string, value: any, old: any) => void} */
function setProperty(element, name, value, old) {
  if (name === "key" || name === "mounted") return;
  // A handler that returned false would cancel the event.
  if (name.startsWith("on")) element[name] = (/** @type {Event} */ event) => void value?.(event);
  else if (name === "style") for (const key in { ...old, ...value }) element.style.setProperty(key, value?.[key] ?? "");
  else if (LIVE_PROPERTIES.has(name)) {
    // What a person is typing stays, unless the page has something new to put there.
    const isTyping =
      element === document.activeElement && value === old && element.matches("input:not([type=checkbox])");
    if (!isTyping && element[name] !== value) element[name] = value;
  } else if (value === old) return;
  else if (name.startsWith("aria-") && typeof value === "boolean") element.setAttribute(name, String(value));
  else if (value === undefined || value === null || value === false) element.removeAttribute(name);
  else element.setAttribute(name, value === true ? "" : value);
}

/** @type {(node: VNode | string) => ChildNode} */
function create(node) {
  if (typeof node === "string") return document.createTextNode(node);
  return document.createElementNS(`http://www.w3.org/${SVG_TAGS.has(node.tag) ? "2000/svg" : "1999/xhtml"}`, node.tag);
}

/** @type {(element: ChildNode, node: VNode | string) => void} */
function update(element, node) {
  if (typeof node === "string") {
    if (element.textContent !== node) element.textContent = node;
    return;
  }
  const old = described.get(element);
  described.set(element, node);
  render(element, node.children);
  for (const name in { ...old?.props, ...node.props }) setProperty(element, name, node.props[name], old?.props[name]);
  if (!old) node.props.mounted?.(element);
}

/**
 * Makes an element's content what `content` describes.
 * @param {Node} parent
 * @param {Child} content
 */
export function render(parent, content) {
  const nodes = flatten(content);
  const spare = [...parent.childNodes];
  const elements = nodes.map((node) => {
    const at = spare.findIndex((element) => identity(described.get(element)) === identity(node));
    return at < 0 ? create(node) : spare.splice(at, 1)[0];
  });
  for (const element of spare) element.remove();
  elements.forEach((element, at) => {
    if (parent.childNodes[at] !== element) parent.insertBefore(element, parent.childNodes[at] ?? null);
    update(element, nodes[at]);
  });
}
