// A job's requests, tasks and endings in words.

/** @import {Attempt, Job, Request, Task} from "./api-types.js" */
import { describeState, formatAmounts, formatNumber, formatSize, plural } from "./format.js";

/** @type {Record<number, string>} */
const SHELL_HINTS = { 126: " (not executable?)", 127: " (command not found?)" };

/**
 * "4 cores, 8 GiB, on 2 nodes, exclusive"
 * @param {Request} request
 */
export function describeRequest(request = {}) {
  const { disk_mib, vnodes = 1, apart, exclusive, features, licences = {} } = request;
  return [
    formatAmounts(request),
    disk_mib && `${formatSize(disk_mib)} of disk`,
    vnodes > 1 && `spread over ${plural(vnodes, apart ? "node" : "vnode")}`,
    exclusive && "exclusive",
    features && `features ${features}`,
    ...Object.entries(licences).map(([name, count]) => plural(count, `${name} licence`)),
  ]
    .filter(Boolean)
    .join(", ");
}

/**
 * "a, b and 7 more"
 * @param {string[]} names
 * @param {number} most
 */
export function someOf(names, most) {
  const rest = names.length > most ? ` and ${formatNumber(names.length - most)} more` : "";
  return names.slice(0, most).join(", ") + rest;
}

/**
 * The message, unless it only repeats the outcome.
 * @param {Job | Attempt} record
 */
export function messageOf({ message = "", outcome }) {
  return message === outcome ? "" : message;
}

/**
 * "Failed: exit code 3", "Cancelled by ann"
 * @param {Job} job
 */
export function describeEnding(job) {
  const { outcome = "", exit_code, signal } = job;
  const { words } = describeState(job);
  const message = messageOf(job);
  const leads = message.startsWith(`${outcome} `);
  const exit = signal
    ? `killed by signal ${signal}`
    : exit_code && `exit code ${exit_code}${SHELL_HINTS[exit_code] ?? ""}`;
  const causes = [!leads && message, exit].filter(Boolean).join("; ");
  return `${words}${leads ? message.slice(outcome.length) : ""}${causes && `: ${causes}`}`;
}

/**
 * "2. align", or "Task 2". Tasks are numbered from 1, as in the form.
 * @param {Task[]} tasks
 * @param {number} task From 0
 */
export function taskLabel(tasks, task) {
  const name = tasks[task]?.name;
  return name ? `${task + 1}. ${name}` : `Task ${task + 1}`;
}

/**
 * "2. align, index 7, attempt 1"
 * @param {Task[]} tasks
 * @param {Attempt} attempt
 */
export function attemptLabel(tasks, { task, index, attempt }) {
  const member = index === undefined ? "" : `, index ${index}`;
  return `${taskLabel(tasks, task)}${member}, attempt ${attempt}`;
}

/**
 * @param {Job} job
 * @param {Task} task
 * @param {string | undefined} outcome Of the task, if it ended and did not complete
 */
export function describeTaskState(job, { type, instances }, outcome) {
  const { total, running, completed, failed } = instances;
  if (running) return describeState(job.state === "suspended" ? job : { ...job, state: "running" });
  if (type) return { words: type === "prepare" ? "Prepares nodes" : "Releases nodes", tone: "" };
  if (completed + failed < total)
    return describeState({ ...job, state: job.holds || job.hold_until_ms ? "held" : "waiting" });
  if (failed && !outcome) return { words: "Not completed", tone: "warning" };
  return describeState({ state: "finished", outcome: failed ? outcome : "completed" });
}
