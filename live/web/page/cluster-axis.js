// The time axis of the plan, which starts now.

import { element, keyedList, setText } from "./dom.js";
import { formatClock, formatDay } from "./format.js";
import { cssPercent } from "./lists.js";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

/** How far the plan may look ahead, and how far apart its ticks then are. */
export const SPANS = [
  { label: "10 minutes", spanMs: 10 * MINUTE_MS, tickMs: 2 * MINUTE_MS },
  { label: "1 hour", spanMs: HOUR_MS, tickMs: 15 * MINUTE_MS },
  { label: "3 hours", spanMs: 3 * HOUR_MS, tickMs: 30 * MINUTE_MS },
  { label: "6 hours", spanMs: 6 * HOUR_MS, tickMs: HOUR_MS },
  { label: "12 hours", spanMs: 12 * HOUR_MS, tickMs: 2 * HOUR_MS },
  { label: "1 day", spanMs: DAY_MS, tickMs: 4 * HOUR_MS },
  { label: "3 days", spanMs: 3 * DAY_MS, tickMs: 12 * HOUR_MS },
  { label: "1 week", spanMs: 7 * DAY_MS, tickMs: DAY_MS },
  { label: "30 days", spanMs: 30 * DAY_MS, tickMs: 5 * DAY_MS },
];

/** @typedef {{nowMs: number, spanMs: number, tickMs: number}} Axis */

/**
 * The shortest span that reaches so far, or else the longest.
 * @param {number} aheadMs
 */
export function spanToFit(aheadMs) {
  return SPANS.find(({ spanMs }) => spanMs >= aheadMs) ?? SPANS[SPANS.length - 1];
}

/**
 * From 0, which is now or before, to 1, which is the axis's end or after.
 * @param {Axis} axis
 * @param {number} timeMs
 */
export function placeOn({ nowMs, spanMs }, timeMs) {
  return Math.min(1, Math.max(0, (timeMs - nowMs) / spanMs));
}

/** @param {number} timeMs */
const zoneMs = (timeMs) => -new Date(timeMs).getTimezoneOffset() * MINUTE_MS;

/**
 * Ticks fall on round times of the local clock, also after that is put forward or back.
 * @param {Axis} axis
 */
function ticksOf(axis) {
  const { nowMs, spanMs, tickMs } = axis;
  const localNowMs = nowMs + zoneMs(nowMs);
  const ticks = [];
  let localMs = Math.ceil(localNowMs / tickMs) * tickMs;
  for (; localMs < localNowMs + spanMs; localMs += tickMs) {
    const timeMs = localMs - zoneMs(localMs - zoneMs(nowMs));
    const label = localMs % DAY_MS ? formatClock(timeMs) : formatDay(timeMs);
    ticks.push({ timeMs, label, place: placeOn(axis, timeMs) });
  }
  return ticks;
}

/** The ticks, whose lines run down behind all rows. */
export function axisView() {
  const layer = element("div", { class: "plan-ticks", "aria-hidden": "true" });
  const showTicks = keyedList(
    layer,
    (/** @type {ReturnType<typeof ticksOf>[number]} */ tick) => tick.timeMs,
    () => {
      const text = element("span");
      const line = element("div", { class: "plan-tick" }, text);
      return {
        element: line,
        update({ label, place }) {
          line.style.left = cssPercent(place);
          // Near either end it would run into "now", or out of the panel.
          text.hidden = place < 0.07 || place > 0.94;
          line.classList.toggle("is-soon", place < 0.17);
          setText(text, label);
        },
      };
    },
  );
  return {
    element: layer,
    /** @param {Axis} axis */
    update: (axis) => showTicks(ticksOf(axis)),
  };
}
