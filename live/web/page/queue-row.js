// A job's row in the queue.

/** @import {QueuedJob} from "./api-types.js" */
import { jobActions } from "./actions.js";
import { element, setAttributes, setBadge, setText } from "./dom.js";
import {
  describeProgress,
  describeState,
  formatAmounts,
  formatDuration,
  formatNumber,
  formatRelative,
  formatTime,
  listNodes,
  plural,
} from "./format.js";
import { twoLineCell } from "./lists.js";
import { nowMs } from "./session.js";

export const COLUMNS = ["Job", "User, queue", "State", "Asks for", "When", "Details", "Actions"];

/** @typedef {(string | undefined)[]} Lines */

/**
 * @param {QueuedJob} job
 * @returns {Lines}
 */
function describeRequest({ request = {}, limit_ms, task_count = 1, instances }) {
  const count = instances?.total ?? 1;
  const amounts = formatAmounts(request);
  const limit = limit_ms ? `for up to ${formatDuration(limit_ms)}` : "with no time limit";
  if (task_count > 1) return [plural(task_count, "task"), `the first: ${amounts}`];
  return [count > 1 ? `${formatNumber(count)} × ${amounts}` : amounts, limit];
}

/**
 * @param {QueuedJob} job
 * @param {number} now
 * @returns {Lines}
 */
function describeTimes({ listed_as, start_ms, end_ms, submit_ms, forecast = {} }, now) {
  if (listed_as === "finished" && end_ms)
    return [
      `Ended ${formatTime(end_ms, now)}`,
      start_ms ? `ran for ${formatDuration(end_ms - start_ms)}` : "never started",
    ];
  if (listed_as === "running" && start_ms)
    return [
      `Started ${formatTime(start_ms, now)}`,
      forecast.end_ms && forecast.end_ms > now
        ? `should end by ${formatTime(forecast.end_ms, now)}`
        : formatRelative(Math.min(start_ms, now), now),
    ];
  // A job may wait again between its tasks, or for another attempt.
  const verb = start_ms ? "go on" : "start";
  const since = `${start_ms ? "started" : "submitted"} ${formatTime(start_ms ?? submit_ms, now)}`;
  if (!forecast.start_ms) return [forecast.refusal ? `Unlikely to ${verb}` : "No forecast", since];
  if (forecast.start_ms <= now) return [`Should ${verb} now`, since];
  return [
    `Should ${verb} ${formatTime(forecast.start_ms, now)}`,
    formatRelative(forecast.start_ms, now),
  ];
}

/** @param {QueuedJob} job */
function progressOf({ instances }) {
  return instances && instances.total > 1 ? describeProgress(instances) : undefined;
}

/**
 * @param {QueuedJob} job
 * @param {number} now
 */
function describeWait({ holds, hold_until_ms, held_by }, now) {
  if (holds) return `Held by ${holds === "u" ? "its owner" : "an operator"}`;
  if (hold_until_ms) return `Held until ${formatTime(hold_until_ms, now)}`;
  return held_by && `Held up by ${held_by}`;
}

/**
 * @param {QueuedJob} job
 * @param {number} now
 * @returns {Lines}
 */
function describeDetails(job, now) {
  const where = job.nodes && `On ${listNodes(job.nodes)}`;
  const wait = describeWait(job, now);
  if (job.listed_as === "running") {
    const progress = progressOf(job);
    const rest = wait && progress ? `The rest is ${wait.replace("H", "h")}` : wait;
    return [where, job.message ?? [progress, rest].filter(Boolean).join(". ")];
  }
  if (job.listed_as === "finished") {
    const status = job.exit_code ? `Exit code ${job.exit_code}` : undefined;
    return [job.message ?? status ?? where, progressOf(job)];
  }
  const place = job.place ? `number ${formatNumber(job.place)} in the queue` : undefined;
  const refusal = job.forecast?.refusal && `In the forecast, ${job.forecast.refusal}`;
  return [wait, refusal ?? job.message ?? place];
}

/**
 * @param {number} id
 * @param {() => void} onChange Called after an action on the job
 */
export function queueRow(id, onChange) {
  const name = element("span");
  const link = element("a", { href: `#/jobs/${id}`, class: "queue-link" });
  link.append(element("span", { class: "muted" }, String(id)), " ", name);
  const badge = element("span");
  const [owner, request, times, details] = Array.from({ length: 4 }, twoLineCell);
  const actions = jobActions(onChange, { isSmall: true });
  return {
    element: element(
      "tr",
      {},
      element("th", { scope: "row" }, link),
      owner.element,
      element("td", {}, badge),
      request.element,
      times.element,
      details.element,
      element("td", {}, actions.element),
    ),
    /** @param {QueuedJob} job */
    update(job) {
      setText(name, job.name || "Unnamed");
      setAttributes(link, { title: job.name });
      owner.update([job.user, job.queue]);
      setBadge(badge, describeState(job));
      request.update(describeRequest(job));
      times.update(describeTimes(job, nowMs()));
      details.update(describeDetails(job, nowMs()));
      actions.update(job);
    },
  };
}
