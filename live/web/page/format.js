// Amounts, times and states in words. Times are in the browser's time zone.

/** @import {Amounts, Surveyed, Instances} from "./api-types.js" */

const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
const OLD_SURVEY_MS = 20 * SECOND_MS;

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });

/** @type {Intl.DateTimeFormatOptions} */
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
/** @type {Intl.DateTimeFormatOptions} */
const DAY = { day: "numeric", month: "short" };
const clocks = new Intl.DateTimeFormat("en-GB", CLOCK);
const days = new Intl.DateTimeFormat("en-GB", DAY);
const dates = new Intl.DateTimeFormat("en-GB", { ...DAY, year: "numeric" });
const seconds = new Intl.DateTimeFormat("en-GB", { ...CLOCK, second: "2-digit" });

/**
 * "12,345"
 * @param {number} value
 */
export function formatNumber(value) {
  return numbers.format(value);
}

/**
 * "1 job", "2 jobs"
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * "0.5 cores"
 * @param {number} millicores
 */
export function formatCores(millicores) {
  return plural(millicores / 1000, "core");
}

/**
 * "2 GPUs"
 * @param {number} milligpus
 */
export function formatGpus(milligpus) {
  return plural(milligpus / 1000, "GPU");
}

/**
 * "512 MiB", "1.5 GiB"
 * @param {number} mib
 */
export function formatSize(mib) {
  const units = ["MiB", "GiB", "TiB", "PiB"];
  let value = mib;
  let unit = 0;
  for (; value >= 1024 && unit < units.length - 1; unit++) value /= 1024;
  return `${formatNumber(Number(value.toFixed(value < 100 ? 1 : 0)))} ${units[unit]}`;
}

/**
 * "4 cores, 8 GiB, 1 GPU", without what is 0
 * @param {Amounts} amounts
 */
export function formatAmounts({ millicores, memory_mib, milligpus }) {
  return [
    millicores && formatCores(millicores),
    memory_mib && formatSize(memory_mib),
    milligpus && formatGpus(milligpus),
  ]
    .filter(Boolean)
    .join(", ");
}

/**
 * "12%"
 * @param {number} fraction
 */
export function formatPercent(fraction) {
  const percent = 100 * fraction;
  if (percent > 0 && percent < 0.1) return "<0.1%";
  return `${Number(percent.toFixed(percent < 10 ? 1 : 0))}%`;
}

/**
 * The two greatest units: "45 s", "3 min 20 s", "2 h", "1 d 4 h"
 * @param {number} ms
 */
export function formatDuration(ms) {
  /** @type {[number, string][]} */
  const units = [
    [DAY_MS, "d"],
    [HOUR_MS, "h"],
    [MINUTE_MS, "min"],
    [SECOND_MS, "s"],
  ];
  const first = units.findIndex(([size]) => ms >= size);
  if (first < 0) return "0 s";
  const parts = [];
  let left = ms;
  for (const [size, name] of units.slice(first, first + 2)) {
    if (left >= size) parts.push(`${formatNumber(Math.floor(left / size))} ${name}`);
    left %= size;
  }
  return parts.join(" ");
}

/**
 * "in 5 min", "2 h 10 min ago", "now". Seconds are told only within a minute.
 * @param {number} timeMs
 * @param {number} nowMs
 */
export function formatRelative(timeMs, nowMs) {
  const apart = Math.abs(timeMs - nowMs);
  if (apart < SECOND_MS) return "now";
  const words = formatDuration(
    apart < MINUTE_MS ? apart : Math.round(apart / MINUTE_MS) * MINUTE_MS,
  );
  return timeMs > nowMs ? `in ${words}` : `${words} ago`;
}

/**
 * "14:05"
 * @param {number} timeMs
 */
export function formatClock(timeMs) {
  return clocks.format(timeMs);
}

/**
 * "3 Jan"
 * @param {number} timeMs
 */
export function formatDay(timeMs) {
  return days.format(timeMs);
}

/**
 * As little as tells it from now: "14:05", "3 Jan 14:05", "3 Jan 2031 14:05"
 * @param {number} timeMs
 * @param {number} nowMs
 */
export function formatTime(timeMs, nowMs) {
  if (Number.isNaN(new Date(timeMs).getTime())) return "the far future";
  if (dates.format(timeMs) === dates.format(nowMs)) return formatClock(timeMs);
  const isNear = Math.abs(timeMs - nowMs) < 180 * DAY_MS;
  return `${(isNear ? days : dates).format(timeMs)} ${formatClock(timeMs)}`;
}

/**
 * "3 Jan 2031 14:05:09"
 * @param {number} timeMs
 */
export function formatFullTime(timeMs) {
  if (Number.isNaN(new Date(timeMs).getTime())) return "the far future";
  return `${dates.format(timeMs)} ${seconds.format(timeMs)}`;
}

/**
 * "std1*32+std2*8" becomes "std1, std2".
 * @param {string} nodes
 */
export function listNodes(nodes) {
  const names = nodes.split("+").map((run) => run.split("*")[0]);
  const more = names.length > 4 ? ` and ${formatNumber(names.length - 3)} more` : "";
  return (more ? names.slice(0, 3) : names).join(", ") + more;
}

/**
 * "12 of 200 completed, 4 running, 1 failed or cancelled"
 * @param {Instances} instances
 */
export function describeProgress({ total, completed = 0, running, failed }) {
  return [
    `${formatNumber(completed)} of ${formatNumber(total)} completed`,
    running && `${formatNumber(running)} running`,
    failed && `${formatNumber(failed)} failed or cancelled`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** @type {Record<string, [words: string, tone: string]>} */
const STATES = {
  waiting: ["Waiting", ""],
  blocked: ["Blocked", "warning"],
  held: ["Held", "warning"],
  running: ["Running", "info"],
  suspended: ["Suspended", "warning"],
  stopping: ["Stopping", "warning"],
  completed: ["Completed", "good"],
  failed: ["Failed", "danger"],
  timeout: ["Timed out", "danger"],
  "out-of-memory": ["Out of memory", "danger"],
  "node-failed": ["Node failed", "danger"],
  rejected: ["Rejected", "danger"],
  preempted: ["Preempted", "warning"],
  cancelled: ["Cancelled", ""],
  finished: ["Finished", ""],
  unknown: ["Finished", ""],
};

/**
 * The words for the state of a job or an attempt, and the class that colours them.
 * @param {{state: string, outcome?: string, is_ending?: boolean, listed_as?: string, holds?: string,
 *          hold_until_ms?: number}} record
 */
export function describeState({ state, outcome, is_ending, listed_as, holds, hold_until_ms }) {
  let key = state;
  if (state === "finished") key = outcome || state;
  else if (is_ending) key = "stopping";
  else if (state === "waiting" && listed_as === "blocked") key = listed_as;
  // The server also calls a job held that only waits for another.
  else if (state === "held" && !holds && !hold_until_ms) key = "blocked";
  const [words, tone] = STATES[key] ?? [key, ""];
  return { words, tone };
}

/**
 * What a reader should know before trusting the forecasts, or "" if they are fresh and whole.
 * @param {Surveyed} survey
 * @param {number} nowMs
 */
export function describeSurvey({ surveyed_ms, is_cut_short }, nowMs) {
  if (!surveyed_ms) return "Working out the forecasts…";
  const isOld = nowMs - surveyed_ms > OLD_SURVEY_MS;
  return [
    isOld && `Forecasts were made ${formatRelative(surveyed_ms, nowMs)}.`,
    is_cut_short && "The queue is too long to forecast to its end.",
  ]
    .filter(Boolean)
    .join(" ");
}
