// Puts the server's refusal beside the field that it is about.

/** @import {Refusal} from "./api.js" */
/** @import {Draft} from "./form-model.js" */
import { element, setAttributes } from "./dom.js";
import { idOf } from "./form-controls.js";
import { JOB_FIELDS, MOUNT_FIELDS, TASK_FIELDS, fieldText } from "./form-fields.js";
import { isMap, isWrittenFlat } from "./form-model.js";

const MESSAGE_ID = "form-fault";

/**
 * @typedef {object} Fault
 * @property {string} id Of the control at fault.
 * @property {number} [task] From 0.
 * @property {string} where In words, such as "Task 2, Memory".
 * @property {boolean} isBlank Nothing was typed there, so the user may not have come to it yet.
 */

/**
 * @param {import("./form-fields.js").Field[]} fields
 * @param {import("./form-model.js").Keys} keys
 * @param {string} key
 * @param {number} [task]
 * @param {number} [item]
 * @returns {Fault | undefined}
 */
function faultAmong(fields, keys, key, task, item) {
  const field = fields.find((each) => each.key === key);
  const isBlank = !(key in keys);
  const isShown = field && (isBlank || fieldText(key, keys[key]) !== undefined);
  if (isBlank && !field) return undefined;
  const where = [
    task !== undefined && `Task ${task + 1}`,
    item !== undefined && `Mount ${item + 1}`,
    isShown ? field.label : key,
  ];
  const id = `${idOf(task, item)}-${isShown ? "" : "kept-"}${key}`;
  return { id, task, isBlank, where: where.filter(Boolean).join(", ") };
}

/**
 * @param {Draft} draft
 * @param {import("./api-types.js").Field & {task: number}} field
 * @returns {Fault | undefined}
 */
function faultInTask(draft, { task, key, item = 0, part }) {
  const { keys } = draft.tasks[task];
  const mount = key === "mounts" && Array.isArray(keys.mounts) && keys.mounts[item];
  if (isMap(mount)) {
    const blamed = part ?? (mount.bucket ? "path" : "bucket");
    return faultAmong(MOUNT_FIELDS, mount, blamed, task, item);
  }
  if (!key) {
    const hasCommand = keys.command ?? draft.keys.command;
    return hasCommand ? undefined : faultAmong(TASK_FIELDS, keys, "command", task);
  }
  const isOfJob = !(key in keys) && key in draft.keys;
  return isOfJob ? undefined : faultAmong(TASK_FIELDS, keys, key, task);
}

/**
 * Undefined if the refusal is about no one place.
 * @param {Draft} draft
 * @param {Refusal} refusal
 * @returns {Fault | undefined}
 */
export function locateFault(draft, { field }) {
  if (!field) return undefined;
  const { key } = field;
  const task = field.task ?? (isWrittenFlat(draft) ? 0 : undefined);
  if (task !== undefined && !draft.tasks[task]) return undefined;
  return (
    (task === undefined ? undefined : faultInTask(draft, { ...field, task })) ??
    (key ? faultAmong(JOB_FIELDS, draft.keys, key) : undefined) ??
    (task === undefined
      ? undefined
      : { id: idOf(task), task, where: `Task ${task + 1}`, isBlank: false })
  );
}

export function clearFault() {
  document.getElementById(MESSAGE_ID)?.remove();
  for (const control of document.querySelectorAll(`[aria-describedby~="${MESSAGE_ID}"]`)) {
    const hint = document.getElementById(`${control.id}-hint`);
    setAttributes(control, { "aria-invalid": false, "aria-describedby": hint?.id });
  }
}

/**
 * Opens the folds around it.
 * @param {Fault} fault
 */
export function revealFault({ id, task }) {
  const fold = task === undefined ? null : document.getElementById(idOf(task));
  if (fold?.getAttribute("aria-expanded") === "false") fold.click();
  const details = document.getElementById(id)?.closest("details");
  if (details) details.open = true;
}

/** @param {Fault} fault */
export function focusFault(fault) {
  revealFault(fault);
  const control = document.getElementById(fault.id);
  control?.focus({ preventScroll: true });
  control?.scrollIntoView({ block: "center" });
}

/**
 * Its control must have been built, as `revealFault` sees to.
 * @param {Fault} fault
 * @param {string} message
 */
export function markFault({ id }, message) {
  clearFault();
  const control = document.getElementById(id);
  if (!control) return;
  const note = element("p", { id: MESSAGE_ID, class: "form-fault" }, message);
  (control.closest(".form-task-head") ?? control).after(note);
  setAttributes(control, {
    "aria-invalid": control.matches("button") ? undefined : "true",
    "aria-describedby": `${MESSAGE_ID} ${control.getAttribute("aria-describedby") ?? ""}`.trim(),
  });
}
