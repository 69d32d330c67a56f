// A job as the form holds it, and the way from a job file's keys to that and back. A value stays as
// it came until its field is edited, so nothing is lost that the form cannot show.

import { afterToText, namesOf, textToAfter, textWithout, typedLinks } from "./form-after.js";
import { TASK_FIELDS } from "./form-fields.js";

/** @typedef {string | number | boolean | null | any[] | {[key: string]: any}} Value */
/** @typedef {{[key: string]: Value}} Keys */

/**
 * @typedef {object} Task
 * @property {Keys} keys with `after` as it is typed
 * @property {Value} [loadedAfter] as the job file wrote it
 * @property {boolean} isOpen
 * @property {boolean} showsDetails
 */

/**
 * All of it is JSON, so that the browser can keep it.
 * @typedef {object} Draft
 * @property {Keys} keys the job's, less `tasks`
 * @property {Task[]} tasks
 * @property {boolean} isOwnTask it came with no `tasks`, and is written so while it can be
 * @property {boolean} showsDetails
 * @property {Keys} [baseline] the job that is being modified, as the form first had it
 * @property {string[]} dropped keys of the original's submission that its copy is not to have
 */

const MAX_TASKS = 1000;
const MAX_TASKS_UNFOLDED = 5;

/** What a job that is its own task must not pass on to tasks that are added. */
const KEYS_OF_ONE_TASK = new Set([
  ...TASK_FIELDS.map(({ key }) => key).filter((key) => key !== "name" && key !== "after"),
  ...[
    "mounts",
    "nodes",
    "total_cores",
    "total_memory",
    "total_disk",
    "total_gpus",
    "prefer",
    "predicted",
  ],
  ...[
    "max_running",
    "retry_memory_factor",
    "retry_time_factor",
    "rerunnable",
    "fail_fast",
    "licences",
  ],
  ...["licenses", "runtime", "exit_code", "failing_attempts", "memory_use", "checkpoint_every"],
]);

/**
 * @param {Value | undefined} value
 * @returns {value is Keys}
 */
export function isMap(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * @param {Keys} keys
 * @param {(key: string) => boolean} isWanted
 * @returns {Keys}
 */
export function pick(keys, isWanted) {
  return Object.fromEntries(Object.entries(keys).filter(([key]) => isWanted(key)));
}

/**
 * Whether the job's value of that key is a default for its tasks, and no field of the job shows it.
 * @param {string} key
 */
function isDefaultForTasks(key) {
  return key !== "limit" && KEYS_OF_ONE_TASK.has(key);
}

/**
 * An empty text removes the key.
 * @param {Keys} keys
 * @param {string} key
 * @param {string} text
 */
export function setKey(keys, key, text) {
  if (text.trim()) keys[key] = key === "command" ? text : text.trim();
  else delete keys[key];
}

/** @param {number} count */
function checkTaskCount(count) {
  if (count > MAX_TASKS) {
    throw new RangeError(
      `The form holds at most ${MAX_TASKS.toLocaleString("en")} tasks, and this job would have ` +
        `${count.toLocaleString("en")}. Use a sweep, or the twinq command.`,
    );
  }
}

/**
 * Throws a RangeError if they are too many.
 * @param {Draft} draft
 * @param {Value[]} added
 */
export function addTasks(draft, added) {
  const first = draft.tasks.length;
  checkTaskCount(first + added.length);
  const isOpen = added.length <= MAX_TASKS_UNFOLDED;
  for (const keys of added)
    draft.tasks.push({ keys: isMap(keys) ? keys : {}, isOpen, showsDetails: false });
  const names = namesOf(draft.tasks);
  draft.tasks.forEach((task, index) => {
    if (isMap(task.keys.mounts)) task.keys.mounts = [task.keys.mounts];
    if (index < first || !("after" in task.keys)) return;
    task.loadedAfter = task.keys.after;
    setKey(task.keys, "after", afterToText(task.loadedAfter, names, index + 1));
  });
}

/**
 * Throws a RangeError if it has too many tasks.
 * @param {Keys} job
 * @returns {Draft}
 */
export function draftOf(job) {
  const { tasks, ...keys } = structuredClone(job);
  const isOwnTask = !Array.isArray(tasks);
  /** @type {Draft} */
  const draft = {
    keys: pick(keys, (key) => !isOwnTask || !KEYS_OF_ONE_TASK.has(key)),
    tasks: [],
    isOwnTask,
    showsDetails: false,
    dropped: [],
  };
  addTasks(draft, isOwnTask ? [pick(keys, (key) => KEYS_OF_ONE_TASK.has(key))] : tasks);
  return draft;
}

/**
 * Whether nothing has been typed.
 * @param {Draft} draft
 */
export function isBlank(draft) {
  return [draft, ...draft.tasks].every(({ keys }) => Object.keys(keys).length === 0);
}

/**
 * Whether the job is written without `tasks`.
 * @param {Draft} draft
 */
export function isWrittenFlat({ isOwnTask, keys, tasks }) {
  return (
    isOwnTask &&
    tasks.length === 1 &&
    !("limit" in keys) &&
    Object.keys(tasks[0].keys).every((key) => KEYS_OF_ONE_TASK.has(key))
  );
}

/**
 * @param {Task} task
 * @param {import("./form-after.js").Names} names
 * @param {number} number
 * @returns {Keys}
 */
function keysOf({ keys, loadedAfter }, names, number) {
  if (typeof keys.after !== "string") return keys;
  const isAsLoaded = loadedAfter && afterToText(loadedAfter, names, number) === keys.after;
  return { ...keys, after: isAsLoaded ? loadedAfter : textToAfter(keys.after, names, number) };
}

/**
 * The keys of its job file. They share values with the draft.
 * @param {Draft} draft
 * @returns {Keys}
 */
export function jobOf(draft) {
  if (isWrittenFlat(draft)) return { ...draft.keys, ...draft.tasks[0].keys };
  const names = namesOf(draft.tasks);
  return { ...draft.keys, tasks: draft.tasks.map((task, index) => keysOf(task, names, index + 1)) };
}

/**
 * Whether a task with `keys` has no use for its job's `key`, as `vnodes` replace `nodes`.
 * @param {Keys} keys
 * @param {string} key
 */
function replaces(keys, key) {
  const isSpread = (/** @type {string} */ name) => name === "nodes" || name.startsWith("total_");
  return Object.keys(keys).some(
    (own) =>
      own === key ||
      (keys[own] !== null &&
        (own === `total_${key}` ||
          key === `total_${own}` ||
          (own === "vnodes" && isSpread(key)) ||
          (key === "vnodes" && isSpread(own)))),
  );
}

/**
 * What a task takes from its job, less what the job's own fields show.
 * @param {Draft} draft
 * @param {Keys} keys the task's
 */
export function defaultsFor(draft, keys) {
  return pick(draft.keys, (key) => isDefaultForTasks(key) && !replaces(keys, key));
}

/**
 * A task that can stand without its job.
 * @param {Draft} draft
 * @param {number} index
 * @returns {Keys}
 */
export function savedTask(draft, index) {
  const task = draft.tasks[index];
  /** @type {Keys} */
  const saved = {
    ...defaultsFor(draft, task.keys),
    ...keysOf(task, namesOf(draft.tasks), index + 1),
  };
  const { environment } = draft.keys;
  if (isMap(environment) && saved.environment !== null) {
    saved.environment = { ...environment, ...(isMap(saved.environment) ? saved.environment : {}) };
  }
  return saved;
}

/** @param {Draft} draft */
function linksByTask({ tasks }) {
  const names = namesOf(tasks);
  return tasks.map(({ keys }, index) => typedLinks(String(keys.after ?? ""), names, index + 1));
}

/**
 * The numbers of the other tasks that wait for that one.
 * @param {Draft} draft
 * @param {number} index
 */
export function dependentsOf(draft, index) {
  return linksByTask(draft).flatMap((links, other) =>
    other !== index && links.some(({ target }) => target === index + 1) ? [other + 1] : [],
  );
}

/**
 * The others keep waiting for the tasks that they waited for, but for this one.
 * @param {Draft} draft
 * @param {number} index
 */
export function deleteTask(draft, index) {
  linksByTask(draft).forEach((links, other) => {
    setKey(draft.tasks[other].keys, "after", textWithout(links, index + 1));
  });
  draft.tasks.splice(index, 1);
}

/**
 * A text that is equal for equal values, whatever the order of their keys.
 * @param {Value | undefined} value
 */
function fingerprint(value) {
  return JSON.stringify(value, (_, part) =>
    isMap(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
}

/**
 * The `changes` of `modify` that make one job into the other.
 * @param {Keys} before
 * @param {Keys} after
 * @returns {Keys}
 */
export function changesOf(before, after) {
  /** @type {Keys} */
  const changes = {};
  for (const key of Object.keys({ ...before, ...after })) {
    if (fingerprint(before[key]) !== fingerprint(after[key])) changes[key] = after[key] ?? null;
  }
  /* The server lays variables over those that the job has. */
  if (isMap(changes.environment) && isMap(before.environment)) {
    const removed = Object.fromEntries(Object.keys(before.environment).map((name) => [name, null]));
    changes.environment = { ...removed, ...changes.environment };
  }
  return changes;
}

/** @param {Keys} job */
export function withoutHolds(job) {
  return pick(job, (key) => key !== "hold" && key !== "hold_until");
}
