// The controls that choose which jobs the queue lists.

/** @import {Queue} from "./api-types.js" */
import { pageIn } from "./address.js";
import { button, element, setAttributes, setText } from "./dom.js";
import { formatNumber } from "./format.js";

const TYPING_PAUSE_MS = 200;
const GROUPS = [
  ["", "Active"],
  ["running", "Running"],
  ["waiting", "Waiting"],
  ["blocked", "Blocked"],
  ["finished", "Finished"],
];

/**
 * An empty `group` is all jobs that have not finished.
 * @typedef {{group: string, search: string, mine: boolean, page: number}} Choice
 */
/** @typedef {(changes: Partial<Choice>, options: {isStep: boolean}) => void} Choose */

/**
 * @param {URLSearchParams} query
 * @returns {Choice}
 */
export function choiceIn(query) {
  return {
    group: GROUPS.find(([group]) => group === query.get("group"))?.[0] ?? "",
    search: query.get("search") ?? "",
    mine: query.has("mine"),
    page: pageIn(query),
  };
}

/**
 * @param {Choice} choice
 * @param {Choose} choose
 */
function groupButtons(choice, choose) {
  const tabs = GROUPS.map(([group, label]) => {
    const count = element("span", { class: "queue-count" });
    const tab = button(label, () => {
      choose({ group }, { isStep: true });
      markChosen();
    });
    tab.append(" ", count);
    return { group, tab, count };
  });

  function markChosen() {
    for (const { group, tab } of tabs)
      setAttributes(tab, { "aria-pressed": String(group === choice.group) });
  }

  markChosen();
  const attributes = { class: "queue-groups", role: "group", "aria-label": "Jobs to list" };
  return {
    element: element("div", attributes, ...tabs.map(({ tab }) => tab)),
    /** @param {Queue["counts"]} counts */
    update({ running = 0, waiting = 0, blocked = 0, finished = 0 }) {
      /** @type {Record<string, number>} */
      const byGroup = { "": running + waiting + blocked, running, waiting, blocked, finished };
      for (const { group, count } of tabs) setText(count, formatNumber(byGroup[group]));
    },
  };
}

/**
 * @param {Choice} choice
 * @param {Choose} choose
 * @param {AbortSignal} signal
 */
function searchField(choice, choose, signal) {
  const field = element("input", {
    type: "search",
    value: choice.search,
    maxlength: 200,
    placeholder: "Search name, user, id",
    "aria-label": "Search jobs",
    spellcheck: "false",
  });
  let timer = 0;
  const search = () => choose({ search: field.value.trim() }, { isStep: !choice.search });
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS);
  });
  signal.addEventListener("abort", () => clearTimeout(timer));
  return field;
}

/**
 * @param {Choice} choice `choose` changes it in place.
 * @param {Choose} choose
 * @param {AbortSignal} signal
 */
export function queueFilters(choice, choose, signal) {
  const groups = groupButtons(choice, choose);
  const mine = element("input", { type: "checkbox", checked: choice.mine });
  mine.addEventListener("change", () => choose({ mine: mine.checked }, { isStep: true }));
  const search = element(
    "div",
    { class: "row filters", role: "search" },
    searchField(choice, choose, signal),
    element("label", { class: "check" }, mine, "Only mine"),
  );
  return {
    element: element("div", { class: "heading" }, groups.element, search),
    update: groups.update,
  };
}
