// The plan ahead, as a timeline.

/** @import {Plan} from "./api-types.js" */
/** @import {Line} from "./cluster-plan-rows.js" */
import { SPANS, axisView, spanToFit } from "./cluster-axis.js";
import { RESOURCES } from "./cluster-nodes.js";
import { jobLines, lineView, loadView, reservationLines } from "./cluster-plan-rows.js";
import { element, keyedList, setText } from "./dom.js";
import { describeSurvey, plural } from "./format.js";
import { pagedList } from "./pager.js";

const PAGE_SIZE = 15;

/** @param {Line} line */
const keyOf = (line) => line.key;
/** @param {Line} line */
const isInView = (line) => line.stretches.length > 0;

/**
 * The span that shows all jobs; or with none, the reservations.
 * @param {Plan} plan
 */
function fittingSpan({ bars = [], reservations = [], now_ms }) {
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
 * @param {Line[]} jobs
 * @param {Line[]} reservations
 */
function describeRest(plan, jobs, reservations) {
  const later = Object.entries({ job: jobs, reservation: reservations })
    .map(([noun, lines]) => ({ noun, count: lines.filter((line) => !isInView(line)).length }))
    .filter(({ count }) => count)
    .map(({ noun, count }) => plural(count, noun));
  return [
    plan.surveyed_ms && jobs.length === 0 && "No job is running or forecast to start.",
    later.length && `${later.join(" and ")} will start later than this shows.`,
    plan.bars_left_out && `Left out: the last ${plural(plan.bars_left_out, "attempt")} to start.`,
    describeSurvey(plan, plan.now_ms),
  ]
    .filter(Boolean)
    .join(" ");
}

export function planPanel() {
  /** @type {Plan | undefined} */
  let shown;
  const options = SPANS.map(({ label }) => element("option", {}, label));
  const span = element("select", {}, element("option", {}, "Automatic"), ...options);
  span.addEventListener("change", () => shown && update(shown));

  const ticks = axisView();
  const loads = RESOURCES.map(loadView);
  const [reservationRows, jobRows] = [element("div"), element("div")];
  const showReservations = keyedList(reservationRows, keyOf, lineView);
  const jobPages = pagedList("jobs in the plan", PAGE_SIZE, keyedList(jobRows, keyOf, lineView));
  const timeline = element("div", { class: "plan", hidden: true }, ticks.element);
  timeline.append(...loads.map((load) => load.element), reservationRows, jobRows);
  const rest = element("p", { class: "hint" }, "Loading…");

  /** @param {Plan} plan */
  function update(plan) {
    shown = plan;
    const axis = { nowMs: plan.now_ms, ...(SPANS[span.selectedIndex - 1] ?? fittingSpan(plan)) };
    const jobs = jobLines(plan.bars ?? [], axis);
    const reservations = reservationLines(plan.reservations ?? [], axis);
    ticks.update(axis);
    for (const load of loads) load.update(plan, axis);
    showReservations(reservations.filter(isInView));
    jobPages.update(jobs.filter(isInView));
    timeline.hidden = jobs.length + reservations.length === 0;
    setText(rest, describeRest(plan, jobs, reservations));
    rest.hidden = !rest.textContent;
  }

  const look = element("label", { class: "check" }, "Look ahead", span);
  return {
    heading: element("div", { class: "row legend" }, legend(), look),
    content: [timeline, jobPages.element, rest],
    update,
  };
}
