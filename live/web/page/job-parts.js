// What several panels of a job's screen are made of.

import { Refusal } from "./api.js";
import { button, element, keyedList, setAttributes, setText } from "./dom.js";
import { formatNumber } from "./format.js";

/** @typedef {[label: string, value: string | false | 0 | undefined]} Fact */

/**
 * A section with a heading, and controls beside it.
 * @param {string} title
 * @param {Element[]} controls
 * @param {Element[]} content
 */
export function panel(title, controls, ...content) {
  return element(
    "section",
    { class: "panel job-panel", "aria-label": title, tabindex: -1 },
    element(
      "div",
      { class: "heading" },
      element("h2", {}, title),
      element("div", { class: "row" }, ...controls),
    ),
    ...content,
  );
}

/**
 * Hides what has no text.
 * @param {Element} target
 * @param {string | false | undefined} text
 */
export function showText(target, text) {
  setText(target, text || "");
  setAttributes(target, { hidden: !text });
}

/** Labels with their values. A fact with no value is left out. */
export function factList() {
  const list = element("dl", { class: "job-facts" });
  const show = keyedList(
    list,
    (/** @type {Fact} */ [label]) => label,
    ([label]) => {
      const value = element("dd");
      return {
        element: element("div", {}, element("dt", {}, label), value),
        update: ([, text]) => setText(value, String(text)),
      };
    },
  );
  return {
    element: list,
    update: (/** @type {Fact[]} */ facts) => show(facts.filter(([, value]) => value)),
  };
}

/**
 * A button that keeps the focus while it can do nothing.
 * @param {string} label
 * @param {() => void} onClick
 */
export function stepButton(label, onClick) {
  const made = button(label, () => made.ariaDisabled === "true" || onClick(), { class: "small" });
  return {
    element: made,
    enable: (/** @type {boolean} */ can) => setAttributes(made, { "aria-disabled": String(!can) }),
  };
}

/**
 * Controls that turn the pages of a list. They are hidden while it has one page.
 * @param {string} what
 * @param {number} size
 * @param {() => void} onTurn
 */
export function pager(what, size, onTurn) {
  let page = 1;
  /** @param {number} wanted */
  function turn(wanted) {
    page = Math.min(Math.max(Math.floor(wanted) || 1, 1), Number(field.max));
    field.value = String(page);
    onTurn();
  }
  const previous = stepButton("Previous", () => turn(page - 1));
  const next = stepButton("Next", () => turn(page + 1));
  const field = element("input", { type: "number", min: 1, value: 1 });
  field.addEventListener("change", () => turn(field.valueAsNumber));
  const total = element("span");
  const controls = element(
    "nav",
    { class: "row job-pager", "aria-label": `Pages of ${what}`, hidden: true },
    previous.element,
    element("label", {}, "Page ", field, total),
    next.element,
  );
  return {
    element: controls,
    /**
     * The places in the list that are on the present page.
     * @param {number} count
     */
    placesAmong(count) {
      const pages = Math.max(Math.ceil(count / size), 1);
      if (page > pages) field.value = String((page = pages));
      setAttributes(field, { max: pages });
      setText(total, ` of ${formatNumber(pages)}`);
      previous.enable(page > 1);
      next.enable(page < pages);
      controls.hidden = pages === 1;
      const first = (page - 1) * size;
      return Array.from({ length: Math.min(size, count - first) }, (_, at) => first + at);
    },
  };
}

/**
 * The message of a refusal that concerns one panel. It throws again what is for `poll` to handle.
 * @param {unknown} error
 */
export function messageOfRefusal(error) {
  if (error instanceof Refusal && [400, 403, 404, 409].includes(error.status)) return error.message;
  throw error;
}
