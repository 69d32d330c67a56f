// The buttons below a list that comes in pages.

import { button, element, setAttributes, setText } from "./dom.js";
import { formatNumber } from "./format.js";

/**
 * Pages count from 0.
 * @param {number} total
 * @param {number} pageSize
 */
export function lastPage(total, pageSize) {
  return Math.max(0, Math.ceil(total / pageSize) - 1);
}

/**
 * It is hidden while there is only one page.
 * @param {string} things What is listed, in the plural
 * @param {number} pageSize
 * @param {(page: number) => void} onTurn
 */
export function pager(things, pageSize, onTurn) {
  let present = 0;
  let last = 0;
  const range = element("span", { class: "hint" });
  /** @type {[string, () => number][]} */
  const turns = [
    ["First", () => 0],
    ["Previous", () => Math.max(0, present - 1)],
    ["Next", () => Math.min(last, present + 1)],
    ["Last", () => last],
  ];
  const buttons = turns.map(([label, target]) =>
    button(label, () => target() !== present && onTurn((present = target())), { class: "small" }),
  );
  const nav = element(
    "nav",
    { class: "pager", "aria-label": `Pages of ${things}`, hidden: true },
    range,
    element("span", { class: "row" }, ...buttons),
  );
  return {
    element: nav,
    /**
     * @param {number} page
     * @param {number} total
     */
    update(page, total) {
      present = page;
      last = lastPage(total, pageSize);
      nav.hidden = last === 0;
      const first = formatNumber(page * pageSize + 1);
      const end = formatNumber(Math.min(total, (page + 1) * pageSize));
      setText(range, `${first}–${end} of ${formatNumber(total)} ${things}`);
      // A button that is really disabled would lose the focus.
      turns.forEach(([, target], at) =>
        setAttributes(buttons[at], { "aria-disabled": target() === present && "true" }),
      );
    },
  };
}

/**
 * A pager for a list that the page holds whole.
 * @template Item
 * @param {string} things
 * @param {number} pageSize
 * @param {(items: Item[]) => void} showPage
 */
export function pagedList(things, pageSize, showPage) {
  /** @type {Item[]} */
  let all = [];
  let page = 0;
  const pages = pager(things, pageSize, (wanted) => {
    page = wanted;
    update(all);
  });

  /** @param {Item[]} items */
  function update(items) {
    all = items;
    page = Math.min(page, lastPage(all.length, pageSize));
    showPage(all.slice(page * pageSize, (page + 1) * pageSize));
    pages.update(page, all.length);
  }

  return { element: pages.element, update };
}
