// Dependencies between tasks. The form has them by number, as in "1, end:3". A job file may also
// name tasks, and there a name wins over a number.

/** @typedef {import("./form-model.js").Value} Value */
/** @typedef {{kind: string, target: number | string}} Link A task's number, or what names none. */
/** @typedef {Map<string, number[]>} Names The numbers of the tasks that have each name. */

const KIND = /^(success|start|failure|end|afterok|after|afternotok|afterany):\s*/i;
const NUMBER = /^\+?\d{1,15}(\.0*)?$/;
const ITEM = /(?:\\.|[^,;])+/gs;

/**
 * @param {{keys: import("./form-model.js").Keys}[]} tasks
 * @returns {Names}
 */
export function namesOf(tasks) {
  /** @type {Names} */
  const names = new Map();
  tasks.forEach(({ keys }, index) => {
    const name = String(keys.name ?? "");
    const numbers = names.get(name) ?? [];
    numbers.push(index + 1);
    if (name) names.set(name, numbers);
  });
  return names;
}

/**
 * @param {string} text
 * @param {string} kind what applies unless the text starts with another
 * @returns {{kind: string, name: string}}
 */
function splitKind(text, kind) {
  return { kind: KIND.exec(text)?.[1] ?? kind, name: text.replace(KIND, "") };
}

/**
 * Any of the forms of `after` as one list.
 * @param {Value | undefined} value
 * @param {string} kind
 * @returns {{kind: string, name: string}[]}
 */
function itemsOf(value, kind) {
  if (value === null || value === undefined) return [];
  if (Array.isArray(value)) {
    return value.flatMap((item) =>
      typeof item === "string" ? splitKind(item, kind) : itemsOf(item, kind),
    );
  }
  if (typeof value === "object")
    return Object.entries(value).flatMap(([key, item]) => itemsOf(item, key));
  return (String(value).match(ITEM) ?? [])
    .filter((item) => item.trim())
    .map((item) => splitKind(item.trim().replace(/\\(.)/gs, "$1"), kind));
}

/**
 * @param {Value | undefined} value
 * @param {(name: string) => number[] | undefined} find
 * @returns {Link[]}
 */
function linksOf(value, find) {
  return itemsOf(value, "success").flatMap(({ kind, name }) => {
    const parts = find(name) ? [name] : (name.match(/[^: ]+:?/g) ?? [name]);
    /** @type {Link[]} */
    const links = [];
    for (const part of parts) {
      const word = parts.length > 1 ? part.replace(/:$/, "") : part;
      if (part === `${KIND.exec(part)?.[1]}:`) kind = word;
      else links.push(...(find(word) ?? [word]).map((target) => ({ kind, target })));
    }
    return links;
  });
}

/**
 * A task that shares its name with others does not wait for itself.
 * @param {Names} names
 * @param {string} name
 * @param {number} own the number of the task that waits
 */
function byName(names, name, own) {
  const numbers = names.get(name);
  return numbers?.filter((number) => number !== own || numbers.length === 1);
}

/** @param {string} name */
function byNumber(name) {
  return NUMBER.test(name) ? [Number(name)] : undefined;
}

/**
 * @param {string} kind
 * @param {string | number} target
 */
function spell(kind, target) {
  return kind === "success" && target !== "" ? String(target) : `${kind}:${target}`;
}

/** @param {Link[]} links */
function textOf(links) {
  return [...new Set(links.map(({ kind, target }) => spell(kind, target)))].join(", ");
}

/**
 * @param {string} text
 * @param {Names} names
 * @param {number} own
 */
export function typedLinks(text, names, own) {
  return linksOf(text, (name) => byNumber(name) ?? byName(names, name, own));
}

/**
 * What the field shows for the `after` of task number `own` in a job file.
 * @param {Value | undefined} after
 * @param {Names} names
 * @param {number} own
 */
export function afterToText(after, names, own) {
  return textOf(linksOf(after, (name) => byName(names, name, own) ?? byNumber(name)));
}

/**
 * The `after` for what was typed. Where a task is named "2", task number 2 is written "02".
 * @param {string} text
 * @param {Names} names
 * @param {number} own
 * @returns {string[]}
 */
export function textToAfter(text, names, own) {
  return typedLinks(text, names, own).map(({ kind, target }) => {
    let word = String(target);
    while (typeof target === "number" && names.has(word)) word = `0${word}`;
    return spell(kind, word);
  });
}

/**
 * The text of `links` once task number `deleted` is gone, and those behind it have moved up.
 * @param {Link[]} links
 * @param {number} deleted
 */
export function textWithout(links, deleted) {
  return textOf(
    links
      .filter(({ target }) => target !== deleted)
      .map(({ kind, target }) => ({
        kind,
        target: typeof target === "number" && target > deleted ? target - 1 : target,
      })),
  );
}
