// The plan ahead, as a timeline.

/** @import {Bar, Plan} from "./api-types.js" */
/** @import {Line} from "./cluster-plan-rows.js" */
import { SPANS, axisView, spanToFit } from "./cluster-axis.js";
import { RESOURCES } from "./cluster-nodes.js";
import { jobLine, lineView, loadView, reservationLines } from "./cluster-plan-rows.js";
import { element, keyedList, setText } from "./dom.js";
import { describeSurvey, plural } from "./format.js";
import { pagedList } from "./pager.js";

const PAGE_SIZE = 15;

/** @param {Line} line */
const keyOf = (line) => line.key;

/**
 * The bars of each job, in the order of the jobs' first.
 * @param {Bar[]} bars
 */
function byJob(bars) {
  /** @type {Map<number, Bar[]>} */
  const jobs = new Map();
  for (const bar of bars) jobs.set(bar.job, [...(jobs.get(bar.job) ?? []), bar]);
  return [...jobs.values()];
}

/**
 * The span that shows these bars; or with none, the reservations.
 * @param {Bar[]} bars
 * @param {Plan} plan
 */
function fittingSpan(bars, { reservations = [], now_ms }) {
  const things = bars.length ? bars : reservations;
  const lastMs = Math.max(now_ms, ...things.map((each) => each.end_ms ?? each.start_ms));
  return spanToFit(lastMs - now_ms);
}

function legend() {
  const kinds = { running: "Running", forecast: "Forecast", reserved: "Reserved" };
  const entries = Object.entries(kinds).map(([kind, words]) =>
    element("span", { class: "check" }, element("span", { class: `plan-bar ${kind}` }), words),
  );
  return element("span", { class: "row hint legend", "aria-hidden": "true" }, ...entries);
}

/**
 * @param {Plan} plan
 * @param {number} endMs Of the axis
 */
function describeRest(plan, endMs) {
  const { bars = [], reservations = [], bars_left_out, surveyed_ms } = plan;
  const jobCount = byJob(bars).filter(([first]) => first.start_ms >= endMs).length;
  const reservationCount = reservations.filter(({ start_ms }) => start_ms >= endMs).length;
  const later = [
    jobCount && plural(jobCount, "job"),
    reservationCount && plural(reservationCount, "reservation"),
  ].filter(Boolean);
  return [
    surveyed_ms && bars.length === 0 && "No job is running or forecast to start.",
    later.length && `${later.join(" and ")} will start later than this shows.`,
    bars_left_out && `Left out: the last ${plural(bars_left_out, "attempt")} to start.`,
    describeSurvey(plan, plan.now_ms),
  ]
    .filter(Boolean)
    .join(" ");
}

export function planPanel() {
  /** @type {Plan} */
  let plan;
  const options = SPANS.map(({ label }) => element("option", {}, label));
  const span = element("select", {}, element("option", {}, "Automatic"), ...options);
  const chosenSpan = () => (span.selectedIndex ? SPANS[span.selectedIndex - 1] : undefined);
  span.addEventListener("change", () => plan && update(plan));

  const ticks = axisView();
  const loads = RESOURCES.map(loadView);
  const [reservationRows, jobRows] = [element("div"), element("div")];
  const showReservations = keyedList(reservationRows, keyOf, lineView);
  const showJobs = keyedList(jobRows, keyOf, lineView);
  const pages = pagedList("jobs in the plan", PAGE_SIZE, draw);
  const timeline = element("div", { class: "plan", hidden: true }, ticks.element);
  timeline.append(...loads.map((load) => load.element), reservationRows, jobRows);
  const rest = element("p", { class: "hint" }, "Loading…");

  /** @param {Bar[][]} jobs Those of the page */
  function draw(jobs) {
    const axis = { nowMs: plan.now_ms, ...(chosenSpan() ?? fittingSpan(jobs.flat(), plan)) };
    const reservations = reservationLines(plan.reservations ?? [], axis);
    ticks.update(axis);
    for (const load of loads) load.update(plan, axis);
    showReservations(reservations);
    showJobs(jobs.map((bars) => jobLine(bars, axis)));
    timeline.hidden = jobs.length + reservations.length === 0;
    setText(rest, describeRest(plan, axis.nowMs + axis.spanMs));
    rest.hidden = !rest.textContent;
  }

  /** @param {Plan} latest */
  function update(latest) {
    plan = latest;
    const endMs = plan.now_ms + (chosenSpan() ?? spanToFit(Infinity)).spanMs;
    pages.update(byJob(plan.bars ?? []).filter(([first]) => first.start_ms < endMs));
  }

  const look = element("label", { class: "check" }, "Look ahead", span);
  return {
    heading: element("div", { class: "row legend" }, legend(), look),
    content: [timeline, pages.element, rest],
    update,
  };
}
