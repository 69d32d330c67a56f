// The form's fields, in their order.

/** @typedef {[value: string, label: string]} Option */

/**
 * @typedef {object} Field
 * @property {string} key of a job file
 * @property {string} label
 * @property {string} [hint]
 * @property {"wide" | "whole"} [width] by default the narrowest
 * @property {boolean} [isFirst] it comes before the detailed options
 * @property {Option[]} [options] that are the same on every site; the first is for no value
 */

/** @type {Field[]} */
export const JOB_FIELDS = [
  { key: "name", label: "Job name", isFirst: true, width: "wide" },
  { key: "location", label: "Location", isFirst: true },
  { key: "priority", label: "Priority", isFirst: true },
  { key: "template", label: "Template" },
  { key: "queue", label: "Queue" },
  {
    key: "limit",
    label: "Job time limit",
    width: "wide",
    hint: "For all tasks together: 30m, 12h or 2 days",
  },
  { key: "features", label: "Node groups", width: "wide", hint: "a&b needs both, and a|b either" },
  {
    key: "on_nodes",
    label: "Named nodes",
    width: "wide",
    hint: "Only these, such as std[1-4],gpu1",
  },
  { key: "min_node_cores", label: "Least cores a node", hint: "Only nodes with at least so many" },
  { key: "max_node_cores", label: "Most cores a node", hint: "Only nodes with at most so many" },
  { key: "min_node_memory", label: "Least memory a node", hint: "Of the whole node, such as 32G" },
  { key: "max_node_memory", label: "Most memory a node", hint: "Of the whole node, such as 1T" },
  {
    key: "exclusive",
    label: "Exclusive",
    width: "wide",
    options: [
      ["", "Default"],
      ["true", "Yes, whole nodes"],
      ["false", "No, share nodes"],
    ],
  },
];

/** @type {Field[]} */
export const TASK_FIELDS = [
  {
    key: "directory",
    label: "Running path",
    isFirst: true,
    width: "whole",
    hint: "The folder in which it runs and writes its output. It must exist.",
  },
  {
    key: "command",
    label: "Command",
    isFirst: true,
    width: "whole",
    hint: "As you would type it in a shell",
  },
  { key: "image", label: "Image", isFirst: true, width: "wide" },
  { key: "cores", label: "Cores", hint: "For each vnode: 4 or 0.5" },
  { key: "gpus", label: "GPUs", hint: "For each vnode: 1 or 0.25" },
  { key: "memory", label: "Memory", hint: "For each vnode: 8G or 512M. 8 alone is 8 MiB." },
  { key: "disk", label: "Disk", hint: "For each vnode: 20G or 1T" },
  { key: "vnodes", label: "Vnodes", hint: "Pieces of that size, each on one node. By default 1." },
  { key: "retries", label: "Retries", hint: "Further tries after a failure" },
  {
    key: "limit",
    label: "Time limit",
    width: "wide",
    hint: "For each try: 15m or 1h30m. 90 alone is 90 seconds.",
  },
  {
    key: "after",
    label: "Depends on tasks",
    width: "whole",
    hint: "Their numbers, such as 1, 2. They must succeed, unless written end:1, failure:1 or start:1.",
  },
  {
    key: "stdin",
    label: "Input path",
    width: "whole",
    hint: "A file to read, from the running path",
  },
  { key: "stdout", label: "Output path", width: "wide", hint: "A file, or a folder such as logs/" },
  {
    key: "stderr",
    label: "Error output path",
    width: "wide",
    hint: "A file, or a folder such as logs/",
  },
  {
    key: "run_on",
    label: "Run the command on",
    width: "wide",
    options: [
      ["", "Default (the first vnode)"],
      ["first", "The first vnode"],
      ["all", "All vnodes"],
    ],
  },
  {
    key: "together",
    label: "Start vnodes together",
    width: "wide",
    options: [
      ["", "Default (yes)"],
      ["true", "Yes"],
      ["false", "No, each when there is room"],
    ],
  },
  {
    key: "sweep",
    label: "Sweep",
    width: "wide",
    hint: "Runs once for each of 1-100, or 1-100:5 by fives. The number replaces * in the command.",
  },
  { key: "name", label: "Task name", width: "wide", hint: "Shown in the job's task graph" },
];

/** @type {Field[]} */
export const MOUNT_FIELDS = [
  { key: "bucket", label: "Bucket", hint: "samples, or samples/2030" },
  { key: "path", label: "Mount path", hint: "Such as /data" },
  { key: "endpoint", label: "Endpoint", hint: "Unless the keys' file has it" },
  { key: "credentials", label: "File of keys", hint: "Its path, or none" },
  {
    key: "read_only",
    label: "Access",
    options: [
      ["", "Read and write"],
      ["true", "Read only"],
    ],
  },
];

/**
 * What a field shows of a value, or undefined if it cannot.
 * @param {string} key
 * @param {import("./form-model.js").Value | undefined} value
 * @returns {string | undefined}
 */
export function fieldText(key, value) {
  if (value === null || value === undefined || value === "") return undefined;
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return key === "on_nodes" ? value.join(",") : undefined;
  if (key !== "sweep") return undefined;
  const { start, end, step, max_running: mostRunning } = value;
  return `${start}-${end}${step ? `:${step}` : ""}${mostRunning ? `%${mostRunning}` : ""}`;
}
