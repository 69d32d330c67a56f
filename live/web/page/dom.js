// Builds elements, and changes them in place. Whatever is given as a text stays a text.

/**
 * `true` sets an attribute with no value, and `false` or `undefined` leaves it out.
 * @typedef {Record<string, string | number | boolean | undefined>} Attributes
 */
/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {Element} target
 * @param {Attributes} attributes
 */
export function setAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    const text = value === true ? "" : String(value);
    if (value === false || value === undefined) target.removeAttribute(name);
    else if (target.getAttribute(name) !== text) target.setAttribute(name, text);
  }
}

/**
 * @template {Element} T
 * @param {T} target
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(target, attributes, children) {
  setAttributes(target, attributes);
  for (const child of children) if (child) target.append(child);
  return target;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {string} label
 * @param {() => unknown} onClick
 * @param {Attributes} attributes
 */
export function button(label, onClick, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", onClick);
  return made;
}

/**
 * An element that index.html has.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Leaves an equal text alone, so that a selection in it lasts.
 * @param {Node} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @param {Element} target
 * @param {{words: string, tone: string}} state
 */
export function setBadge(target, { words, tone }) {
  setAttributes(target, { class: `badge ${tone}` });
  setText(target, words);
}

/**
 * @template Item
 * @typedef {{element: Element, update: (item: Item) => void}} View
 */

/**
 * Makes `wanted` the children of `parent`. To move an element would take the focus or a selection
 * from it, so the others move around one that has either.
 * @param {Element} parent
 * @param {Element[]} wanted
 */
function arrange(parent, wanted) {
  const holds = (/** @type {Node | null | undefined} */ node) =>
    wanted.find((child) => child.contains(node ?? null));
  const fixed = holds(document.activeElement) ?? holds(getSelection()?.anchorNode);
  let next = parent.firstElementChild;
  for (const child of wanted) {
    if (child === next || child === fixed) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * Returns a function that makes `parent` show a list, with one child an item. The child of a key is
 * made once, and updated for as long as the key is listed.
 * @template Item
 * @param {Element} parent
 * @param {(item: Item) => string | number} keyOf
 * @param {(item: Item) => View<Item>} create
 * @returns {(items: Item[]) => void}
 */
export function keyedList(parent, keyOf, create) {
  /** @type {Map<string | number, View<Item>>} */
  let views = new Map();
  return (items) => {
    const earlier = views;
    views = new Map();
    for (const item of items) {
      const key = keyOf(item);
      const view = views.get(key) ?? earlier.get(key) ?? create(item);
      view.update(item);
      views.set(key, view);
    }
    for (const [key, view] of earlier) if (!views.has(key)) remove(view.element);
    arrange(
      parent,
      [...views.values()].map((view) => view.element),
    );
  };
}

/**
 * Focus in what goes passes to the nearest thing around it that can have it.
 * @param {Element} target
 */
function remove(target) {
  if (target.contains(document.activeElement)) {
    const around = target.parentElement?.closest("[tabindex]");
    if (around instanceof HTMLElement) around.focus({ preventScroll: true });
  }
  target.remove();
}
