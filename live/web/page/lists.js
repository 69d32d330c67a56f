// Parts that the tables of jobs, nodes and shares have in common.

import { element, setText } from "./dom.js";

/**
 * A table whose columns keep their widths as its rows change. On a narrow screen each row is a card.
 * @param {string} name Its class
 * @param {string} label
 * @param {string[]} columns
 */
export function listTable(name, label, columns) {
  const heads = columns.map((title) => element("th", { scope: "col" }, title));
  const body = element("tbody");
  const table = element(
    "table",
    { class: `list ${name}`, "aria-label": label, hidden: true },
    element("thead", {}, element("tr", {}, ...heads)),
    body,
  );
  return { table, body };
}

/** A cell with a line of text, and a lesser one below it. */
export function twoLineCell() {
  const lines = [element("div"), element("div", { class: "hint" })];
  return {
    element: element("td", {}, ...lines),
    /** @param {(string | undefined)[]} texts */
    update: (texts) => lines.forEach((line, at) => setText(line, texts[at] ?? "")),
  };
}

/**
 * A share of a whole, as a width or a position. It stays within the whole.
 * @param {number} fraction
 */
export function cssPercent(fraction) {
  return `${(100 * Math.min(1, Math.max(0, fraction || 0))).toFixed(2)}%`;
}

/** A bar that is filled to a fraction. It is only for the eye, so give the numbers beside it. */
export function meter() {
  const filling = element("div", { class: "meter-filling" });
  return {
    element: element("div", { class: "meter" }, filling),
    /** @param {number} fraction */
    update(fraction) {
      filling.style.width = cssPercent(fraction);
    },
  };
}
