// The cluster's nodes, a page at a time.

/** @import {Amounts, ClusterNode, Nodes} from "./api-types.js" */
import { keepInAddress, pageIn } from "./address.js";
import { Refusal, call } from "./api.js";
import { element, keyedList, setAttributes, setBadge, setText } from "./dom.js";
import { formatNumber, formatSize } from "./format.js";
import { listTable, meter } from "./lists.js";
import { lastPage, pager } from "./pager.js";

const PAGE_SIZE = 12;
const MOST_JOBS_SHOWN = 8;

/** @param {number} thousandths */
const formatUnits = (thousandths) => formatNumber(thousandths / 1000);

/** @type {{key: keyof Amounts, label: string, format: (amount: number) => string}[]} */
export const RESOURCES = [
  { key: "millicores", label: "Cores", format: formatUnits },
  { key: "memory_mib", label: "Memory", format: (mib) => (mib ? formatSize(mib) : "0") },
  { key: "milligpus", label: "GPUs", format: formatUnits },
];

/** @param {ClusterNode} node */
function describeNode({ health, power, attempts }) {
  if (health === "down") return { words: "Down", tone: "danger" };
  if (health === "drained")
    return { words: attempts?.length ? "Draining" : "Drained", tone: "warning" };
  if (power === "off") return { words: "Off", tone: "" };
  if (power === "booting") return { words: "Booting", tone: "warning" };
  return attempts?.length ? { words: "In use", tone: "info" } : { words: "Idle", tone: "good" };
}

/** @param {(typeof RESOURCES)[number]} resource */
function loadCell({ key, label, format }) {
  const bar = meter();
  const amounts = element("div", { class: "hint" });
  const cell = element(
    "td",
    {},
    element("div", { class: "narrow-label" }, label),
    amounts,
    bar.element,
  );
  return {
    element: cell,
    /** @param {ClusterNode} node */
    update(node) {
      const [held, capacity] = [node.held?.[key] ?? 0, node.capacity[key] ?? 0];
      setAttributes(cell, { class: !capacity && "has-none" });
      setText(amounts, capacity ? `${format(held)} of ${format(capacity)}` : "none");
      bar.update(held / capacity);
    },
  };
}

function jobsCell() {
  const links = element("span", { class: "node-jobs" });
  const more = element("span", { class: "hint" });
  const showLinks = keyedList(
    links,
    (/** @type {number} */ id) => id,
    (id) => ({
      element: element("a", { href: `#/jobs/${id}`, "aria-label": `Job ${id}` }, String(id)),
      update() {},
    }),
  );
  return {
    element: element("td", {}, links, more),
    /** @param {ClusterNode} node */
    update({ attempts = [] }) {
      const ids = [...new Set(attempts.map(({ job }) => job))];
      showLinks(ids.slice(0, MOST_JOBS_SHOWN));
      const leftOut = ids.length - MOST_JOBS_SHOWN;
      setText(more, leftOut > 0 ? `and ${formatNumber(leftOut)} more` : "");
    },
  };
}

/** @param {ClusterNode} node */
function nodeRow({ name }) {
  const kind = element("div", { class: "hint" });
  const badge = element("span");
  const note = element("div", { class: "hint" });
  const cells = [...RESOURCES.map(loadCell), jobsCell()];
  return {
    element: element(
      "tr",
      {},
      element("th", { scope: "row" }, element("div", {}, name), kind),
      element("td", {}, badge, note),
      ...cells.map((cell) => cell.element),
    ),
    /** @param {ClusterNode} node */
    update(node) {
      setText(kind, [...new Set([node.class, ...(node.features ?? [])])].join(", "));
      setBadge(badge, describeNode(node));
      setText(note, node.note ?? "");
      for (const cell of cells) cell.update(node);
    },
  };
}

/** @typedef {{nodes: string, unwell: boolean, page: number}} Choice */

/**
 * @param {Choice} choice
 * @param {(changes: Partial<Choice>) => void} choose
 */
function nodeFilters(choice, choose) {
  const field = element("input", {
    type: "search",
    value: choice.nodes,
    placeholder: "Class, name or n[1-4]",
    "aria-label": "Nodes to list",
    "aria-describedby": "nodes-fault",
    spellcheck: "false",
  });
  const unwell = element("input", { type: "checkbox", checked: choice.unwell });
  const form = element(
    "form",
    { class: "row filters", role: "search" },
    field,
    element("button", { type: "submit" }, "Find"),
    element("label", { class: "check" }, unwell, "Only down or drained"),
  );
  const apply = () => choose({ nodes: field.value.trim(), unwell: unwell.checked });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    apply();
  });
  field.addEventListener("input", () => field.value || apply());
  unwell.addEventListener("change", apply);
  return { form, field };
}

/**
 * @param {URLSearchParams} query
 * @param {() => void} refresh Makes the screen call `load` soon.
 */
export function nodesPanel(query, refresh) {
  /** @type {Choice} */
  let choice = {
    nodes: query.get("nodes") ?? "",
    unwell: query.has("unwell"),
    page: pageIn(query),
  };

  /** @param {Partial<Choice>} changes */
  function choose(changes) {
    choice = { ...choice, page: 0, ...changes };
    keepInAddress({ ...choice, page: choice.page && choice.page + 1 }, { isStep: false });
    refresh();
  }

  const { form, field } = nodeFilters(choice, choose);
  const fault = element("p", {
    id: "nodes-fault",
    class: "notice danger",
    role: "alert",
    hidden: true,
  });
  const columns = ["Node", "State", ...RESOURCES.map(({ label }) => label), "Jobs"];
  const { table, body } = listTable("nodes-table", "Nodes", columns);
  const showRows = keyedList(body, (/** @type {ClusterNode} */ node) => node.name, nodeRow);
  const empty = element("p", { class: "empty" }, "Loading…");
  const pages = pager("nodes", PAGE_SIZE, (page) => choose({ page }));

  /**
   * @param {ClusterNode[]} nodes
   * @param {number} total
   * @param {string} refusal
   */
  function show(nodes, total, refusal) {
    setText(fault, refusal);
    fault.hidden = !refusal;
    setAttributes(field, { "aria-invalid": Boolean(refusal) && "true" });
    showRows(nodes);
    table.hidden = nodes.length === 0;
    empty.hidden = !table.hidden || !fault.hidden;
    const none = choice.nodes ? "None of these nodes is" : "No node is";
    setText(empty, choice.unwell ? `${none} down or drained.` : "There are no nodes.");
    pages.update(choice.page, total);
  }

  return {
    heading: form,
    content: [fault, table, empty, pages.element],
    /**
     * Reads and shows the chosen page. Gives nothing if the choice is refused.
     * @param {AbortSignal} signal
     * @returns {Promise<Nodes | undefined>}
     */
    async load(signal) {
      const asked = choice;
      const offset = asked.page * PAGE_SIZE;
      const request = { nodes: asked.nodes || undefined, is_unwell: asked.unwell, offset };
      try {
        const reply = await call("nodes", { ...request, count: PAGE_SIZE }, signal);
        const last = lastPage(reply.total, PAGE_SIZE);
        if (asked === choice && asked.page > last) choose({ page: last });
        if (asked === choice) show(reply.nodes, reply.total, "");
        return reply;
      } catch (error) {
        if (!(error instanceof Refusal) || error.code !== "bad-request") throw error;
        if (asked === choice) show([], 0, error.message);
        return undefined;
      }
    },
  };
}
