// Messages that float over every screen, and are read out.

import { button, byId, element } from "./dom.js";

const SHOWN_MS = 6000;

/**
 * Tells of something that went well. It goes by itself.
 * @param {string} text
 */
export function announce(text) {
  const notice = element("p", { class: "notice good" }, text);
  byId("messages").replaceChildren(notice);
  setTimeout(() => notice.remove(), SHOWN_MS);
}

/**
 * Tells of a failure. It stays until it is dismissed, or another message comes.
 * @param {string} text
 * @param {"danger" | "warning"} tone
 */
export function complain(text, tone = "danger") {
  const dismiss = button("Dismiss", () => notice.remove(), { class: "small" });
  const notice = element("p", { class: `notice ${tone}` }, element("span", {}, text), dismiss);
  byId("messages").replaceChildren(notice);
}

/**
 * Tells of something that was done. With warnings it stays, as a failure does.
 * @param {string} done With no full stop.
 * @param {string[]} warnings
 */
export function tellDone(done, warnings) {
  if (warnings.length) complain(`${done}. Warning: ${warnings.join("; ")}.`, "warning");
  else announce(`${done}.`);
}

/** @param {boolean} isAway */
export function showAway(isAway) {
  const place = byId("away");
  if (isAway === place.hasChildNodes()) return;
  const text = "The server is not answering, so this page may be out of date. Trying again…";
  place.replaceChildren(...(isAway ? [element("p", { class: "notice warning" }, text)] : []));
}
