// The queue screen. It only ever holds one page of jobs.

/** @import {Queue, QueuedJob} from "./api-types.js" */
/** @import {Params} from "./app.js" */
/** @import {Choice, Choose} from "./queue-filters.js" */
import { keepInAddress } from "./address.js";
import { call, poll } from "./api.js";
import { element, keyedList, setAttributes, setText } from "./dom.js";
import { describeSurvey, plural } from "./format.js";
import { listTable } from "./lists.js";
import { lastPage, pager } from "./pager.js";
import { choiceIn, queueFilters } from "./queue-filters.js";
import { COLUMNS, queueRow } from "./queue-row.js";
import { info } from "./session.js";

const PAGE_SIZE = 50;

/** @param {Choice} choice */
function requestFor({ group, search, mine, page }) {
  return {
    group: group || undefined,
    search: search || undefined,
    user: mine ? info.user : undefined,
    offset: page * PAGE_SIZE,
    count: PAGE_SIZE,
  };
}

/**
 * Why the list is empty, and where to go instead.
 * @param {Choice} choice
 * @param {Queue} queue
 * @returns {{text: string, label?: string, href?: string}}
 */
function explainEmpty({ group, search, mine }, { counts }) {
  const jobs = `${group === "finished" ? "recently finished" : group || "active"} jobs`;
  const none = mine ? `You have no ${jobs}` : `There are no ${jobs}`;
  if (!search)
    return group
      ? { text: `${none}.` }
      : { text: `${none}.`, label: "Create a job", href: "#/new" };
  const text = `${none} that match “${search}”.`;
  if (/^\d{1,15}$/.test(search))
    return { text, label: `Open job ${search}`, href: `#/jobs/${search}` };
  if (group === "finished" || !counts.finished) return { text };
  const query = new URLSearchParams({ group: "finished", search, ...(mine && { mine: "true" }) });
  return {
    text,
    label: `Show ${plural(counts.finished, "finished job")}`,
    href: `#/queue?${query}`,
  };
}

/**
 * @param {() => void} onChange
 * @param {(page: number) => void} onTurn
 */
function jobList(onChange, onTurn) {
  const { table, body } = listTable("queue-table", "Jobs", COLUMNS);
  const showRows = keyedList(
    body,
    (/** @type {QueuedJob} */ job) => job.id,
    (job) => queueRow(job.id, onChange),
  );
  const reason = element("span", {}, "Loading…");
  const instead = element("a");
  const empty = element("p", { class: "empty" }, reason, " ", instead);
  const pages = pager("jobs", PAGE_SIZE, (page) => {
    onTurn(page);
    panel.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  const panel = element("div", { class: "panel queue-panel", tabindex: -1 });
  panel.append(table, empty, pages.element);
  return {
    element: panel,
    /**
     * @param {Choice} choice
     * @param {Queue} queue
     */
    update(choice, queue) {
      showRows(queue.jobs);
      table.hidden = queue.jobs.length === 0;
      empty.hidden = !table.hidden;
      const { text, label = "", href } = explainEmpty(choice, queue);
      setText(reason, text);
      setText(instead, label);
      setAttributes(instead, { href });
      pages.update(choice.page, queue.total);
    },
  };
}

/**
 * @param {HTMLElement} container
 * @param {Params} params
 * @param {AbortSignal} signal
 */
export function showQueue(container, { query }, signal) {
  const choice = choiceIn(query);
  // So that a reply to an earlier choice is not shown, and only a new choice is read out.
  let choicesMade = 0;
  let choicesTold = 0;

  /** @type {Choose} */
  function choose(changes, options) {
    Object.assign(choice, { page: 0 }, changes);
    choicesMade++;
    keepInAddress({ ...choice, page: choice.page && choice.page + 1 }, options);
    refresh();
  }

  const filters = queueFilters(choice, choose, signal);
  const list = jobList(
    () => refresh(),
    (page) => choose({ page }, { isStep: true }),
  );
  const survey = element("p", { class: "hint" });
  const found = element("p", { class: "visually-hidden", role: "status" });
  const heading = element("div", { class: "heading" }, element("h1", {}, "Queue"), survey);
  container.append(heading, filters.element, found, list.element);

  const refresh = poll(async () => {
    const asked = choicesMade;
    const queue = await call("queue", requestFor(choice), signal);
    if (asked !== choicesMade) return;
    const last = lastPage(queue.total, PAGE_SIZE);
    if (choice.page > last) return choose({ page: last }, { isStep: false });
    filters.update(queue.counts);
    list.update(choice, queue);
    const hasWaiting = queue.jobs.some(
      ({ listed_as }) => listed_as === "waiting" || listed_as === "blocked",
    );
    setText(survey, hasWaiting ? describeSurvey(queue, queue.now_ms) : "");
    if (choicesTold !== asked)
      setText(found, `${plural(queue.total, "job")}, page ${choice.page + 1}`);
    choicesTold = asked;
  }, signal);
}
