// A graph of one resource over an attempt's time, with a line at what was asked for.

import { svg } from "./dom.js";
import { formatDuration } from "./format.js";

/**
 * @typedef {object} Scale
 * @property {number} most Where the axis ends
 * @property {number[]} ticks
 * @property {(value: number) => string} format
 */

const MOST_STEPS = 4;
const TIME_STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600];
const HALF_DAY_MS = 12 * 3600 * 1000;

/**
 * @param {number} most
 * @param {number} step
 */
function multiples(most, step) {
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, at) => at * step);
}

/**
 * The least of `unit`, twice that, and so on, that parts `most` into few enough steps.
 * @param {number} most
 * @param {number} unit
 */
function doubledStep(most, unit) {
  return unit * 2 ** Math.max(Math.ceil(Math.log2(most / MOST_STEPS / unit)), 0);
}

/**
 * It leaves room above `highest`, for the label of what was asked for.
 * @param {number} highest
 * @param {number} unit The least step
 * @param {Scale["format"]} format
 * @returns {Scale}
 */
export function amountScale(highest, unit, format) {
  const most = Math.max(highest, unit) * 1.15;
  return { most, ticks: multiples(most, doubledStep(most, unit)), format };
}

/**
 * @param {number} ranMs
 * @returns {Scale}
 */
export function timeScale(ranMs) {
  const most = Math.max(ranMs, 1000);
  const steps = TIME_STEPS_S.map((seconds) => seconds * 1000);
  const step = steps.find((ms) => most / ms <= MOST_STEPS) ?? doubledStep(most, HALF_DAY_MS);
  return { most, ticks: multiples(most, step), format: formatDuration };
}

/**
 * Each value holds from the time of the one before.
 * @param {[ranMs: number, value: number][]} points
 * @param {Scale} time
 * @param {Scale} amount
 */
function drawSeries(points, time, amount) {
  const steps = points.map(
    ([ms, value]) => `V${100 - (100 * value) / amount.most}H${(100 * ms) / time.most}`,
  );
  return svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
    svg("path", { class: "job-area", d: `M0,100${steps.join("")}V100z` }),
    svg("path", { class: "job-line", d: `M0,100${steps.join("")}` }),
  );
}

/**
 * What a graph holds. All is placed in percent, so it fits any width without being drawn again.
 * @param {[ranMs: number, value: number][]} points
 * @param {number} asked 0 if it has no bound
 * @param {Scale} time
 * @param {Scale} amount
 */
export function drawChart(points, asked, time, amount) {
  const xOf = (/** @type {number} */ ms) => `${(100 * ms) / time.most}%`;
  const yOf = (/** @type {number} */ value) => `${100 - (100 * value) / amount.most}%`;
  /** @type {(value: number, kind: string) => SVGElement} */
  const rule = (value, kind) =>
    svg("line", { class: kind, x2: "100%", y1: yOf(value), y2: yOf(value) });
  const label = { class: "job-asked-label", x: "100%", y: yOf(asked), dy: -5 };
  return [
    ...amount.ticks.flatMap((value) => [
      rule(value, "job-grid"),
      svg("text", { class: "job-amount", x: -6, y: yOf(value) }, amount.format(value)),
    ]),
    ...time.ticks.flatMap((ms) => [
      svg("line", { class: "job-grid", x1: xOf(ms), x2: xOf(ms), y2: "100%" }),
      svg("text", { x: xOf(ms), y: "100%", dy: 16 }, time.format(ms)),
    ]),
    drawSeries(points, time, amount),
    ...(asked
      ? [rule(asked, "job-asked"), svg("text", label, `asked for ${amount.format(asked)}`)]
      : []),
  ];
}
