// The rows of the plan's timeline: the load to come, reservations and jobs.

/** @import {Bar, LoadStep, Plan, Reservation} from "./api-types.js" */
/** @import {Axis} from "./cluster-axis.js" */
import { placeOn } from "./cluster-axis.js";
import { element, keyedList, setAttributes, setText, svg } from "./dom.js";
import { formatAmounts, formatPercent, formatTime, plural } from "./format.js";
import { cssPercent } from "./lists.js";

/** @typedef {{from: number, to: number, kind: string}} Stretch */
/**
 * A job or a reservation, ready to draw.
 * @typedef {{key: string, href?: string, label: string, note: string, words: string,
 *            stretches: Stretch[]}} Line
 */

/**
 * Joins those of a kind that touch, as the instances of a sweep do.
 * @param {Stretch[]} stretches
 */
function joined(stretches) {
  /** @type {Stretch[]} */
  const result = [];
  stretches.sort((a, b) => a.kind.localeCompare(b.kind) || a.from - b.from);
  for (const stretch of stretches) {
    const last = result.at(-1);
    if (last?.kind === stretch.kind && stretch.from <= last.to)
      last.to = Math.max(last.to, stretch.to);
    else result.push(stretch);
  }
  return result;
}

/**
 * @param {Bar[]} bars Of one job
 * @param {Axis} axis
 * @returns {Line}
 */
export function jobLine(bars, axis) {
  const [first] = bars;
  const start = formatTime(Math.min(...bars.map((bar) => bar.start_ms)), axis.nowMs);
  const endMs = Math.max(...bars.map((bar) => bar.end_ms ?? Infinity));
  const words = [
    bars.some((bar) => bar.is_running) ? `Running since ${start}` : `Should start ${start}`,
    endMs === Infinity ? "with no known end" : `until ${formatTime(endMs, axis.nowMs)}`,
    bars.length > 1 ? plural(bars.length, "attempt") : formatAmounts(first),
  ];
  const stretches = bars
    .filter((bar) => placeOn(axis, bar.start_ms) < 1)
    .map((bar) => ({
      from: placeOn(axis, bar.start_ms),
      to: placeOn(axis, bar.end_ms ?? Infinity),
      kind: bar.is_running ? "running" : "forecast",
    }));
  return {
    key: String(first.job),
    href: `#/jobs/${first.job}`,
    label: `${first.job} ${first.name ?? ""}`,
    note: first.user,
    words: words.join(", "),
    stretches: joined(stretches),
  };
}

/**
 * @param {Reservation[]} reservations
 * @param {Axis} axis
 * @returns {Line[]}
 */
export function reservationLines(reservations, axis) {
  return reservations
    .filter(({ start_ms, end_ms }) => end_ms > axis.nowMs && placeOn(axis, start_ms) < 1)
    .map(({ name, start_ms, end_ms }) => {
      const [from, to] = [placeOn(axis, start_ms), placeOn(axis, end_ms)];
      return {
        key: name,
        label: name,
        note: "reservation",
        words: `Reserved from ${formatTime(start_ms, axis.nowMs)} until ${formatTime(end_ms, axis.nowMs)}`,
        stretches: [{ from, to, kind: "reserved" }],
      };
    });
}

/** @param {Line} line */
export function lineView({ href }) {
  const label = element("span", { class: "plan-name" });
  const note = element("span", { class: "hint" });
  const words = element("span", { class: "visually-hidden" });
  const track = element("span", { class: "plan-track" });
  const row = element(href ? "a" : "div", { class: "plan-row", href });
  row.append(element("span", { class: "plan-label" }, label, " ", note), " ", words, track);
  const showBars = keyedList(
    track,
    (/** @type {[number, Stretch]} */ [at]) => at,
    () => {
      const bar = element("span");
      return {
        element: bar,
        update([, { from, to, kind }]) {
          setAttributes(bar, { class: `plan-bar ${kind}${to === 1 ? " goes-on" : ""}` });
          bar.style.left = cssPercent(from);
          bar.style.width = cssPercent(to - from);
        },
      };
    },
  );
  return {
    element: row,
    /** @param {Line} line */
    update(line) {
      setText(label, line.label);
      setText(note, line.note);
      setText(words, line.words);
      setAttributes(row, { title: `${line.label}\n${line.words}` });
      showBars([...line.stretches.entries()]);
    },
  };
}

/**
 * The steps from the one that holds now to the end of the axis.
 * @param {LoadStep[]} load
 * @param {Axis} axis
 */
function stepsOn(load, axis) {
  const present = load.findLastIndex(([timeMs]) => timeMs <= axis.nowMs);
  return load.slice(Math.max(0, present)).filter(([timeMs]) => placeOn(axis, timeMs) < 1);
}

/**
 * @param {{key: keyof NonNullable<Plan["capacity"]>, label: string}} resource
 * @param {number} at Its place among the amounts of a step
 */
export function loadView({ key, label }, at) {
  const area = svg("path");
  const note = element("span", { class: "hint" });
  const shape = { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" };
  const row = element(
    "div",
    { class: "plan-row plan-load" },
    element("span", { class: "plan-label" }, element("span", {}, label), " ", note),
    element("span", { class: "plan-track" }, svg("svg", shape, area)),
  );
  return {
    element: row,
    /**
     * @param {Plan} plan
     * @param {Axis} axis
     */
    update({ capacity, load = [] }, axis) {
      const whole = capacity?.[key];
      row.hidden = !whole;
      if (!whole) return;
      const steps = stepsOn(load, axis).map((step) => [
        placeOn(axis, step[0]),
        step[at + 1] / whole,
      ]);
      const path = steps.map(([x, share]) => `H${x.toFixed(4)}V${(1 - share).toFixed(4)}`);
      setAttributes(area, { d: `M0 1${path.join("")}H1V1Z` });
      setText(note, `up to ${formatPercent(Math.max(0, ...steps.map(([, share]) => share)))}`);
    },
  };
}
