// What several panels of a job's screen are made of.

import { Refusal } from "./api.js";
import { button, element, keyedList, setAttributes, setText } from "./dom.js";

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
        element: element("div", { "data-label": label }, element("dt", {}, label), value),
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
 * The message of a refusal that concerns one panel. It throws again what is for `poll` to handle.
 * @param {unknown} error
 */
export function messageOfRefusal(error) {
  if (error instanceof Refusal && [400, 403, 404, 409].includes(error.status)) return error.message;
  throw error;
}
