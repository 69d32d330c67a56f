// The top of a job's screen: its name, state and actions, why it waits, and its facts.

/** @import {Job, QueuedJob, Task} from "./api-types.js" */
/** @import {Fact} from "./job-parts.js" */
/** @import {JobRecord} from "./job-record.js" */
import { jobActions } from "./actions.js";
import { element, keyedList, setAttributes, setBadge, setText } from "./dom.js";
import {
  describeProgress,
  describeState,
  describeSurvey,
  formatAmounts,
  formatDuration,
  formatFullTime,
  formatNumber,
  formatRelative,
  formatSize,
  formatTime,
  listNodes,
  plural,
} from "./format.js";
import { factList, showText } from "./job-parts.js";
import { describeEnding, describeRequest } from "./job-words.js";
import { info, mayManage, nowMs } from "./session.js";

const MOST_DEPENDENCIES = 50;

/** @param {Job} job */
function describeHolds({ holds = "", hold_until_ms }) {
  return [
    holds.includes("u") && "Its owner holds it.",
    holds.includes("o") && "An operator holds it.",
    holds.includes("s") && "The system holds it.",
    hold_until_ms && `It is held until ${formatTime(hold_until_ms, nowMs())}.`,
  ];
}

/** @param {QueuedJob["forecast"]} forecast */
function describeForecast({ start_ms, end_ms, refusal } = {}) {
  if (refusal) return `It will never run: ${refusal}.`;
  if (!start_ms) return "";
  const now = nowMs();
  const start =
    start_ms > now ? `${formatRelative(start_ms, now)} (${formatTime(start_ms, now)})` : "now";
  return `It is forecast to start ${start}${end_ms ? `, and to end by ${formatTime(end_ms, now)}` : ""}.`;
}

/**
 * How it ended, or what keeps it waiting.
 * @param {JobRecord} record
 */
function describeStanding({ job, queued, survey, waits }) {
  if (job.state === "finished") {
    const ending = describeEnding(job);
    return ending !== describeState(job).words && ending;
  }
  const { cause, held_by, place, forecast } = (waits && queued) || {};
  // The job's own record tells of holds and dependencies sooner, and in full.
  const isNews = held_by && cause !== "hold" && cause !== "dependency";
  return [
    job.message && `${job.message[0].toUpperCase()}${job.message.slice(1)}.`,
    ...describeHolds(job),
    isNews && `${job.start_ms ? "The rest" : "It"} is held up by ${held_by}.`,
    place && `It is number ${formatNumber(place)} in the queue.`,
    !job.start_ms && describeForecast(forecast),
    !job.start_ms && queued?.listed_as === "waiting" && describeSurvey(survey, nowMs()),
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Task[]} tasks */
function describeDemand(tasks) {
  if (tasks.length === 1) return describeRequest(tasks[0].request);
  /** @type {(key: "millicores" | "memory_mib" | "milligpus") => [string, number]} */
  const most = (key) => [key, tasks.reduce((max, it) => Math.max(max, it.request?.[key] ?? 0), 0)];
  const amounts = Object.fromEntries([most("millicores"), most("memory_mib"), most("milligpus")]);
  return `${plural(tasks.length, "task")} of up to ${formatAmounts(amounts)}`;
}

/**
 * @param {JobRecord} record
 * @returns {Fact[]}
 */
function factsOf({ job, tasks, submission }) {
  const { submit_ms, start_ms, end_ms, instances, limit_ms, used } = job;
  const isPlural = instances && instances.total > 1;
  const { task_count = 0 } = job;
  const demand = tasks.length < task_count ? plural(task_count, "task") : describeDemand(tasks);
  const ownLimit = tasks.length === 1 && limit_ms && formatDuration(limit_ms);
  return [
    ["Owner", job.user],
    ["Account", job.account],
    ["Queue", job.queue],
    ["QOS", job.qos],
    ["Priority", job.priority && formatNumber(job.priority)],
    [isPlural && tasks.length === 1 ? "Each instance asks for" : "Asks for", demand],
    ["Location", submission?.job.location],
    ["Time limit", ownLimit || submission?.job.limit],
    ["Progress", isPlural && describeProgress(instances)],
    [job.held_millicores ? "Runs on" : "Last ran on", job.nodes && listNodes(job.nodes)],
    ["Submitted", formatFullTime(submit_ms)],
    ["Started", start_ms && formatFullTime(start_ms)],
    ["Ended", end_ms && formatFullTime(end_ms)],
    ["Waited", formatDuration((start_ms ?? end_ms ?? nowMs()) - submit_ms)],
    ["Elapsed", start_ms && formatDuration((end_ms ?? nowMs()) - start_ms)],
    ["CPU time", used?.cpu_ms !== undefined && formatDuration(used.cpu_ms)],
    ["Peak memory", used?.peak_memory_mib && formatSize(used.peak_memory_mib)],
    ["Slurm's job", job.slurm_job],
  ];
}

function dependencyList() {
  const links = element("span", { class: "job-dependencies" });
  const rest = element("span");
  const paragraph = element("p", {}, "It waits for ", links, rest);
  const show = keyedList(
    links,
    (/** @type {{kind: string, job: number}} */ { kind, job }) => `${kind} ${job}`,
    ({ kind, job }) => ({
      element: element(
        "span",
        {},
        `the ${kind} of `,
        element("a", { href: `#/jobs/${job}` }, `job ${job}`),
      ),
      update() {},
    }),
  );
  return {
    element: paragraph,
    /** @param {Job} job */
    update({ after = [] }) {
      show(after.slice(0, MOST_DEPENDENCIES));
      const more = after.length - MOST_DEPENDENCIES;
      setText(rest, more > 0 ? ` and ${formatNumber(more)} more.` : ".");
      paragraph.hidden = after.length === 0;
    },
  };
}

/**
 * @param {number} id
 * @param {() => void} onChange Called after each of the user's actions
 */
export function summaryPanel(id, onChange) {
  const title = element("h1");
  const state = element("span", { role: "status" });
  const actions = jobActions(onChange);
  const modify = element("a", { class: "button", href: `#/jobs/${id}/modify` }, "Modify");
  const copy = element("a", { class: "button", href: `#/jobs/${id}/copy` }, "Copy");
  const words = element("p");
  const dependencies = dependencyList();
  const standing = element("div", {}, words, dependencies.element);
  const facts = factList();
  return {
    element: element(
      "div",
      { class: "job-summary" },
      element(
        "div",
        { class: "heading" },
        element("div", { class: "row job-title" }, title, state),
        element("div", { class: "row" }, copy, modify, actions.element),
      ),
      standing,
      element("section", { class: "panel", "aria-label": "Summary" }, facts.element),
    ),
    /** @param {JobRecord} record */
    update(record) {
      const { job, queued } = record;
      const described = describeState({ ...job, listed_as: queued?.listed_as });
      setText(title, job.name ? `Job ${id}: ${job.name}` : `Job ${id}`);
      setBadge(state, described);
      actions.update(job);
      copy.hidden = job.user !== info.user;
      modify.hidden = !mayManage(job) || !record.waits || job.start_ms !== undefined;
      showText(words, describeStanding(record));
      dependencies.update(job);
      setAttributes(standing, {
        class: `notice job-standing ${described.tone}`,
        hidden: words.hidden && dependencies.element.hidden,
      });
      facts.update(factsOf(record));
    },
  };
}
