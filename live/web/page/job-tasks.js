// A job's tasks, as a graph or as a list, and the details of the one that is chosen.

/** @import {Indices, Replies, Task} from "./api-types.js" */
/** @import {JobRecord} from "./job-record.js" */
import { element, keyedList, setAttributes, setText } from "./dom.js";
import { describeProgress, formatDuration, formatNumber } from "./format.js";
import { readable } from "./job-excerpt.js";
import { taskGraph } from "./job-graph.js";
import { factList, panel, showText } from "./job-parts.js";
import { describeRequest, describeTaskState, someOf, taskLabel } from "./job-words.js";
import { pagedList } from "./pager.js";

const MOST_TASKS_DRAWN = 60;
const MOST_ARROWS = 200;
const TASKS_A_PAGE = 48;
const MOST_NAMED = 10;
const OLD_MS = 5000;
const MOST_SCRIPT_BASE64 = 64 * 1024;

/**
 * Undefined if there are too many to draw.
 * @param {Task[]} tasks
 */
function linksOf(tasks) {
  if (tasks.length > MOST_TASKS_DRAWN) return undefined;
  const links = tasks.flatMap(({ after = [] }, to) =>
    after.map(({ task, kind }) => ({ from: task, to, kind })),
  );
  return links.length > MOST_ARROWS ? undefined : links;
}

/**
 * "the success of 1. fetch, the end of 2. align"
 * @param {Task[]} tasks
 * @param {number} task
 */
function describeAfter(tasks, task) {
  const { after = [] } = tasks[task];
  const each = after.map((other) => `the ${other.kind} of ${taskLabel(tasks, other.task)}`);
  return someOf(each, MOST_NAMED);
}

/** @param {Indices} indices */
function describeIndices(indices = []) {
  const each = indices.map(([first, last, step]) =>
    first === last ? String(first) : `${first} to ${last}${step > 1 ? ` by ${step}` : ""}`,
  );
  return someOf(each, MOST_NAMED);
}

/**
 * A task's own value of a key, or else its job's.
 * @param {Replies["job"]["submission"]} submission
 * @param {number} task
 * @param {string} key
 */
function submitted(submission, task, key) {
  const values = { ...submission?.job, ...submission?.job.tasks?.[task] };
  return String(values[key] ?? "");
}

/**
 * The script of a job from `qsub` or `sbatch`, which its command only runs.
 * @param {string} base64
 */
function decodeScript(base64 = "") {
  const start = atob(base64.slice(0, MOST_SCRIPT_BASE64));
  const text = new TextDecoder().decode(Uint8Array.from(start, (byte) => byte.charCodeAt(0)));
  return readable(text) + (base64.length > MOST_SCRIPT_BASE64 ? "…" : "");
}

function progressBar() {
  const parts = ["good", "danger", "info"].map((tone) => element("span", { class: tone }));
  const bar = element("span", { class: "job-progress" }, ...parts);
  return {
    element: bar,
    /** @param {Task["instances"]} instances */
    update({ total, completed, failed, running }) {
      bar.hidden = total < 2;
      [completed, failed, running].forEach((count, at) => {
        parts[at].style.width = count ? `max(2px, ${(100 * count) / total}%)` : "0";
      });
    },
  };
}

/**
 * @param {JobRecord} record
 * @param {number} task
 * @param {() => void} onClick
 */
function taskCard(record, task, onClick) {
  const name = element("strong");
  const state = element("span");
  const bar = progressBar();
  const card = element("button", { type: "button" }, name, state, bar.element);
  card.addEventListener("click", onClick);
  return {
    element: card,
    /** @param {boolean} isChosen */
    update(isChosen) {
      const { job, tasks } = record;
      const { instances } = tasks[task];
      const { words, tone } = describeTaskState(job, tasks[task], record.outcomeOf(task));
      const label = taskLabel(tasks, task);
      const isSweep = instances.total > 1;
      const count = `${formatNumber(instances.completed)}/${formatNumber(instances.total)}`;
      const after = describeAfter(tasks, task);
      setText(name, label);
      setText(state, isSweep ? `${words} · ${count}` : words);
      bar.update(instances);
      const inFull = `${label}: ${words}${isSweep ? `, ${describeProgress(instances)}` : ""}`;
      setAttributes(card, {
        class: `job-task ${tone}`,
        "aria-label": inFull,
        "aria-pressed": String(isChosen),
        title: after ? `${inFull}\nAfter ${after}` : inFull,
      });
    },
  };
}

/** @param {JobRecord} record */
function taskDetails(record) {
  const title = element("h3");
  const command = element("pre", { class: "job-command", tabindex: 0 });
  const secret = element("p", { class: "hint" });
  const facts = factList();
  const details = element("div", { class: "job-details" }, title, command, secret, facts.element);
  return {
    element: details,
    /** @param {number | undefined} task */
    update(task) {
      const { job, tasks, submission } = record;
      details.hidden = task === undefined;
      if (task === undefined) return;
      const { request, limit_ms, queue, indices, instances } = tasks[task];
      const hasOthers = tasks.length > 1;
      details.classList.toggle("job-chosen", hasOthers);
      showText(title, hasOthers && taskLabel(tasks, task));
      showText(command, decodeScript(submission?.script) || submitted(submission, task, "command"));
      showText(secret, !submission && `Only ${job.user} and operators can see the command.`);
      facts.update([
        ["Asks for", hasOthers && describeRequest(request)],
        ["Time limit", hasOthers && limit_ms && formatDuration(limit_ms)],
        ["Queue", queue !== job.queue && queue],
        ["After", describeAfter(tasks, task)],
        ["Sweep", describeIndices(indices)],
        ["Progress", hasOthers && instances.total > 1 && describeProgress(instances)],
        ["Retries", submitted(submission, task, "retries")],
        ["Image", submitted(submission, task, "image")],
        ["Running path", submitted(submission, task, "directory")],
        ["Submitted from", submission?.directory],
      ]);
    },
  };
}

/**
 * @param {JobRecord} record
 * @param {(task: number | undefined) => void} onChoose Choosing a task again takes the choice back.
 * @param {AbortSignal} signal
 */
export function tasksPanel(record, onChoose, signal) {
  /** @type {number | undefined} */
  let chosen;

  /** @param {number} task */
  function createCard(task) {
    const card = taskCard(record, task, () => onChoose(task === chosen ? undefined : task));
    return { element: card.element, update: () => card.update(task === chosen) };
  }

  const hint = element("span", { class: "hint" });
  const age = element("p", { class: "hint" });
  const graph = taskGraph(createCard, signal);
  const list = element("div", { class: "job-task-list" });
  const pages = pagedList("tasks", TASKS_A_PAGE, keyedList(list, Number, createCard));
  const number = element("input", { class: "job-task-number", type: "number", min: 1 });
  number.addEventListener("change", () => {
    if (number.reportValidity()) onChoose(number.value ? number.valueAsNumber - 1 : undefined);
  });
  const byNumber = element("label", {}, "Task number ", number);
  const details = taskDetails(record);

  /** @param {number | undefined} task The chosen one */
  function update(task) {
    const count = record.tasks.length;
    const links = linksOf(record.tasks);
    // A job that is modified may lose tasks.
    chosen = task !== undefined && task < count ? task : undefined;
    const advice = "Choose a task to see its command and its attempts.";
    const lack =
      count < (record.job.task_count ?? 0)
        ? `Only the first ${formatNumber(count)} tasks are listed.`
        : "The graph is too large to draw.";
    showText(hint, count > 1 && (links ? advice : `${lack} ${advice}`));
    const ageMs = record.tasksAgeMs;
    showText(
      age,
      ageMs > OLD_MS &&
        `These states are ${formatDuration(ageMs)} old. A job with so many tasks is read less often.`,
    );
    graph.update(links && { count, links, chosen });
    pages.update(links ? [] : [...record.tasks.keys()]);
    byNumber.hidden = Boolean(links);
    number.max = String(count);
    if (document.activeElement !== number)
      number.value = chosen === undefined ? "" : `${chosen + 1}`;
    details.update(count === 1 ? 0 : chosen);
  }

  return {
    element: panel(
      "Tasks",
      [hint, byNumber],
      graph.element,
      list,
      pages.element,
      age,
      details.element,
    ),
    update,
  };
}
