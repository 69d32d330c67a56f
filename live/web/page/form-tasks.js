// The panels of the tasks. A panel's fields are built when it is first unfolded.

/** @import {Editor} from "./form.js" */
/** @import {Keys} from "./form-model.js" */
import { confirmFirst } from "./actions.js";
import { button, element, setAttributes, setText } from "./dom.js";
import { fieldGrid, fieldsAndDetails, idOf, otherKeys } from "./form-controls.js";
import { MOUNT_FIELDS, TASK_FIELDS } from "./form-fields.js";
import { chooseFile, saveFile } from "./form-files.js";
import { addTasks, defaultsFor, deleteTask, dependentsOf, isMap, savedTask } from "./form-model.js";
import { announce, complain, tellDone } from "./notices.js";

const MAX_GIST_LENGTH = 200;
const MAX_DEPENDENTS_NAMED = 10;

/**
 * @param {Keys} keys
 * @returns {Keys[]}
 */
function mountsOf(keys) {
  return Array.isArray(keys.mounts) ? keys.mounts.filter(isMap) : [];
}

/**
 * @param {Editor} editor
 * @param {number} index
 * @param {number} item
 */
function mountRow(editor, index, item) {
  const { keys } = editor.draft.tasks[index];
  const owner = { id: idOf(index, item), keys: mountsOf(keys)[item] };
  function remove() {
    keys.mounts = mountsOf(keys).filter((mount) => mount !== owner.keys);
    if (keys.mounts.length === 0) delete keys.mounts;
    editor.rebuild(`${idOf(index)}-mounts`);
  }
  return element(
    "fieldset",
    { class: "form-mount" },
    element("legend", {}, `Mount ${item + 1}`),
    fieldGrid(editor, owner, MOUNT_FIELDS),
    otherKeys(editor, owner, MOUNT_FIELDS, "Other settings of this mount"),
    button(`Remove mount ${item + 1}`, remove, { class: "small" }),
  );
}

/**
 * @param {Editor} editor
 * @param {number} index
 */
function mountRows(editor, index) {
  const { keys } = editor.draft.tasks[index];
  const mounts = mountsOf(keys);
  function add() {
    keys.mounts = [...mounts, {}];
    editor.rebuild(`${idOf(index, mounts.length)}-bucket`);
  }
  return element(
    "div",
    { class: "form-mounts" },
    ...mounts.map((_, item) => mountRow(editor, index, item)),
    element(
      "div",
      { class: "row" },
      button("Add a bucket mount", add, { id: `${idOf(index)}-mounts`, class: "small" }),
      "mounts" in editor.draft.keys &&
        element("span", { class: "hint" }, "A task's own mounts replace the job's."),
    ),
  );
}

/**
 * @param {Editor} editor
 * @param {number} index
 */
function panelBody(editor, index) {
  const task = editor.draft.tasks[index];
  const defaults = defaultsFor(editor.draft, task.keys);
  const owner = { id: idOf(index), keys: task.keys, defaults };
  return [
    ...fieldsAndDetails(editor, owner, TASK_FIELDS, task, mountRows(editor, index)),
    otherKeys(editor, owner, TASK_FIELDS, "Other settings of this task"),
  ];
}

/** @param {number[]} numbers */
function describeDependents(numbers) {
  if (numbers.length === 0) return "";
  const who = numbers.length === 1 ? "Task" : "Tasks";
  const named =
    numbers.length > MAX_DEPENDENTS_NAMED
      ? `${numbers.length} tasks`
      : `${who} ${new Intl.ListFormat("en").format(numbers.map(String))}`;
  return ` ${named} will no longer wait for it.`;
}

/**
 * @param {Editor} editor
 * @param {number} index
 */
async function askAndDelete(editor, index) {
  const { draft } = editor;
  const dependents = dependentsOf(draft, index);
  const isLast = index === draft.tasks.length - 1;
  const isBlank = Object.keys(draft.tasks[index].keys).length + dependents.length === 0;
  const question = {
    title: `Delete task ${index + 1}?`,
    text:
      `What was typed in it will be lost.${describeDependents(dependents)}` +
      (isLast ? "" : " Later tasks will be renumbered, and so will dependencies on them."),
    yes: "Delete task",
    no: "Keep task",
  };
  if (!isBlank && !(await confirmFirst(question))) return;
  deleteTask(draft, index);
  if (draft.tasks.length === 0) addTasks(draft, [{}]);
  editor.rebuild(idOf(Math.min(index, draft.tasks.length - 1)));
  announce(`Task ${index + 1} was deleted.`);
}

/**
 * What a folded panel says of its task.
 * @param {Keys} keys
 */
function gistOf({ name, command, after }) {
  const parts = [name, after && `after ${after}`, command].filter(Boolean);
  return parts.join(" · ").slice(0, MAX_GIST_LENGTH);
}

/**
 * @param {Editor} editor
 * @param {number} index
 */
function taskPanel(editor, index) {
  const task = editor.draft.tasks[index];
  const id = idOf(index);
  const number = index + 1;
  const gist = element("span", { class: "form-gist hint" });
  const body = element("div", { id: `${id}-body`, class: "form-body" });
  const fold = button(`Task ${number}`, toggle, { id, "aria-controls": body.id });
  function show() {
    if (task.isOpen && !body.hasChildNodes()) body.append(...panelBody(editor, index));
    body.hidden = !task.isOpen;
    setAttributes(fold, { "aria-expanded": String(task.isOpen) });
    setText(gist, task.isOpen ? "" : gistOf(task.keys));
  }
  function toggle() {
    task.isOpen = !task.isOpen;
    show();
    editor.folded();
  }
  const save = () => saveFile("task", savedTask(editor.draft, index));
  show();
  return element(
    "div",
    { class: "panel form-task", role: "group", "aria-labelledby": id },
    element(
      "div",
      { class: "form-task-head" },
      element("h3", {}, fold),
      gist,
      button("Save…", save, { class: "small", "aria-label": `Save task ${number} to a file` }),
      button("Delete", () => askAndDelete(editor, index), {
        class: "small",
        "aria-label": `Delete task ${number}`,
      }),
    ),
    body,
  );
}

/**
 * @param {Editor} editor
 * @param {Keys} keys
 */
function add(editor, keys) {
  try {
    addTasks(editor.draft, [keys]);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    complain(error.message);
    return false;
  }
  editor.rebuild(`${idOf(editor.draft.tasks.length - 1)}-directory`);
  return true;
}

/**
 * A loaded task takes the place of the last one if that is blank, and nothing waits for it.
 * @param {Editor} editor
 */
function loadTask(editor) {
  chooseFile("task", editor.signal, (keys, warnings) => {
    const { draft } = editor;
    const last = draft.tasks.length - 1;
    const isFilled = Object.keys(draft.tasks[last].keys).length > 0;
    const isCommandGiven = "command" in draft.keys;
    if (!isFilled && !isCommandGiven && dependentsOf(draft, last).length === 0) draft.tasks.pop();
    if (!add(editor, keys)) return;
    const { after } = draft.tasks[draft.tasks.length - 1].keys;
    const check = after ? [`it depends on “${after}”; check that this job numbers them so`] : [];
    tellDone(`Task ${draft.tasks.length} was loaded`, [...warnings, ...check]);
  });
}

/** @param {Editor} editor */
export function tasksSection(editor) {
  const { tasks } = editor.draft;
  function foldAll() {
    for (const task of tasks) task.isOpen = false;
    editor.rebuild("form-fold-all");
  }
  return element(
    "div",
    {},
    element(
      "div",
      { class: "heading form-tasks-heading" },
      element("h2", {}, "Tasks"),
      tasks.length > 1 && button("Fold all", foldAll, { id: "form-fold-all", class: "small" }),
    ),
    ...tasks.map((_, index) => taskPanel(editor, index)),
    element(
      "div",
      { class: "row form-add" },
      button("Add a task", () => add(editor, {})),
      button("Load a task…", () => loadTask(editor)),
    ),
  );
}
