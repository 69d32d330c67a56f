// The parts that a job, a task and a mount are all made of. Each edits its keys in place.

/** @import {Editor} from "./form.js" */
/** @import {Field, Option} from "./form-fields.js" */
/** @import {Keys, Value} from "./form-model.js" */
import { button, element, setText } from "./dom.js";
import { KEYS_BEHIND_OFFERS, offerFor } from "./form-choices.js";
import { fieldText } from "./form-fields.js";
import { isMap, setKey } from "./form-model.js";
import { formatFullTime } from "./format.js";

const MAX_VALUE_SHOWN = 200;

/**
 * @typedef {object} Owner
 * @property {string} id Starts the ids of its controls.
 * @property {Keys} keys
 * @property {Keys} [defaults] What it takes from its job.
 */

/**
 * The id of the job, of a task, or of a mount of that. Both count from 0.
 * @param {number} [task]
 * @param {number} [mount]
 */
export function idOf(task, mount) {
  if (task === undefined) return "form-job";
  return mount === undefined ? `form-task-${task}` : `form-task-${task}-mount-${mount}`;
}

/**
 * @param {Option[]} options
 * @param {string} text Gets an option of its own if it has none.
 * @param {string | undefined} inherited
 */
function select([[, blank], ...others], text, inherited) {
  const isOffered = !text || others.some(([value]) => value === text);
  const ofJob = others.find(([value]) => value === inherited)?.[1] ?? inherited;
  return element(
    "select",
    {},
    element("option", { value: "" }, ofJob ? `As the job: ${ofJob}` : blank),
    ...others.map(([value, label]) => element("option", { value }, label)),
    !isOffered && element("option", { value: text }, text),
  );
}

/**
 * @param {Editor} editor
 * @param {Owner} owner
 * @param {Field} field
 */
function fieldParts(editor, { id: ownerId, keys, defaults = {} }, field) {
  const { key } = field;
  const id = `${ownerId}-${key}`;
  const { options, hint, placeholder } = { ...field, ...offerFor(key, editor) };
  const text = fieldText(key, keys[key]) ?? "";
  const inherited = fieldText(key, defaults[key]);
  const typing = { placeholder: inherited ?? placeholder, spellcheck: "false" };
  const control = options
    ? select(options, text, inherited)
    : element(key === "command" ? "textarea" : "input", { ...typing, autocapitalize: "off" });
  control.id = id;
  control.value = text;
  if (hint) control.setAttribute("aria-describedby", `${id}-hint`);
  control.addEventListener("input", () => {
    setKey(keys, key, control.value);
    if (KEYS_BEHIND_OFFERS.includes(key)) renewOffers(control);
    editor.edited();
  });
  return [
    element("label", { for: id }, field.label),
    control,
    ...(hint ? [element("p", { id: `${id}-hint`, class: "hint" }, hint)] : []),
  ];
}

/** @param {HTMLElement} cause */
function renewOffers(cause) {
  for (const field of document.querySelectorAll(".form-field"))
    if (!field.contains(cause)) field.dispatchEvent(new Event("renew"));
}

/**
 * @param {Editor} editor
 * @param {Owner} owner
 * @param {Field[]} fields
 */
export function fieldGrid(editor, owner, fields) {
  const views = fields.map((field) => {
    const view = element("div", { class: `form-field form-${field.width ?? "narrow"}` });
    const fill = () => view.replaceChildren(...fieldParts(editor, owner, field));
    if (Object.keys(offerFor(field.key, editor)).length) view.addEventListener("renew", fill);
    fill();
    return view;
  });
  return element("div", { class: "form-grid" }, ...views);
}

/**
 * The fields that come first, and the others in a fold that says how many of them are set.
 * @param {Editor} editor
 * @param {Owner} owner
 * @param {Field[]} fields
 * @param {{showsDetails: boolean}} state
 * @param {HTMLElement} [mounts]
 */
export function fieldsAndDetails(editor, owner, fields, state, mounts) {
  const first = fields.filter(({ isFirst }) => isFirst);
  const others = fields.filter(({ isFirst }) => !isFirst);
  const counted = [...others.map(({ key }) => key), ...(mounts ? ["mounts"] : [])];
  const tally = element("span", { class: "hint" });
  const details = element(
    "details",
    { class: "form-details", open: state.showsDetails },
    element("summary", {}, "Detailed options ", tally),
    fieldGrid(editor, owner, others),
    mounts,
  );
  const count = () => {
    const set = counted.filter((key) => owner.keys[key]).length;
    setText(tally, set ? `(${set} set)` : "");
  };
  count();
  details.addEventListener("input", count);
  details.addEventListener("toggle", () => {
    state.showsDetails = details.open;
    editor.folded();
  });
  return [fieldGrid(editor, owner, first), details];
}

/**
 * @param {Value} value
 * @returns {string}
 */
function describe(value) {
  if (value === null || value === "") return "none";
  if (Array.isArray(value)) return `[${value.map(describe).join(", ")}]`;
  if (!isMap(value)) return String(value);
  const entries = Object.entries(value).map(([key, item]) => `${key}: ${describe(item)}`);
  return `{${entries.join(", ")}}`;
}

/**
 * Lists what no field shows. `remove` is left out if nothing can be removed.
 * @param {{id: string, title: string, keys: Keys, remove?: (key: string) => void}} kept
 */
export function keptList({ id, title, keys, remove }) {
  const rows = Object.entries(keys).map(([key, value]) => {
    const timeMs = key === "hold_until" ? 1000 * Number(value) : 0;
    const text = timeMs ? formatFullTime(timeMs) : describe(value);
    const shown = text.length > MAX_VALUE_SHOWN ? `${text.slice(0, MAX_VALUE_SHOWN)}…` : text;
    const attributes = { id: `${id}-kept-${key}`, class: "small", "aria-label": `Remove ${key}` };
    return element(
      "li",
      {},
      element("span", {}, element("code", {}, key), " ", element("span", { class: "hint" }, shown)),
      remove && button("Remove", () => remove(key), attributes),
    );
  });
  return element(
    "div",
    { class: "form-kept", hidden: rows.length === 0 },
    element("p", { id: `${id}-kept` }, title),
    element("ul", { "aria-labelledby": `${id}-kept` }, ...rows),
  );
}

/**
 * Lists the keys of `owner` that none of `fields` shows.
 * @param {Editor} editor
 * @param {Owner} owner
 * @param {Field[]} fields
 * @param {string} title
 */
export function otherKeys(editor, { id, keys }, fields, title) {
  const others = Object.entries(keys).filter(([key, value]) =>
    key === "mounts" && id !== idOf()
      ? !Array.isArray(value) || value.length === 0
      : !fields.some((field) => field.key === key) || fieldText(key, value) === undefined,
  );
  /** @param {string} key */
  function remove(key) {
    const rest = others.filter(([other]) => other !== key);
    delete keys[key];
    editor.rebuild(rest.length ? `${id}-kept-${rest[0][0]}` : `${id}-${fields[0].key}`);
  }
  return keptList({ id, title, keys: Object.fromEntries(others), remove });
}
