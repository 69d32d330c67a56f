// The cluster screen: totals, the plan ahead, nodes and shares.

/** @import {Nodes, Plan} from "./api-types.js" */
/** @import {Params} from "./app.js" */
import { call, poll } from "./api.js";
import { RESOURCES, nodesPanel } from "./cluster-nodes.js";
import { planPanel } from "./cluster-plan.js";
import { sharesPanel } from "./cluster-shares.js";
import { element, setText } from "./dom.js";
import { formatNumber } from "./format.js";
import { meter } from "./lists.js";

const POLL_MS = 2000;

/** @param {string} label */
function tile(label) {
  const figure = element("strong", {}, "…");
  const rest = element("span", { class: "hint" });
  const bar = meter();
  const box = element(
    "div",
    { class: "panel" },
    element("dt", { class: "hint" }, label),
    element("dd", {}, element("div", {}, figure, " ", rest), bar.element),
  );
  return {
    element: box,
    /**
     * @param {number} part
     * @param {number} whole
     * @param {(amount: number) => string} format
     */
    update(part, whole, format) {
      box.hidden = whole === 0;
      setText(figure, format(part));
      setText(rest, `of ${format(whole)}`);
      bar.update(part / whole);
    },
  };
}

function totals() {
  const nodes = tile("Nodes up");
  const resources = RESOURCES.map(({ label }) => tile(`${label} in use`));
  return {
    element: element(
      "dl",
      { class: "totals" },
      ...[nodes, ...resources].map((each) => each.element),
    ),
    /** @param {Nodes} reply */
    showNodes({ health: { up, drained, down } }) {
      nodes.update(up, up + drained + down, formatNumber);
    },
    /** @param {Plan} plan */
    showLoad({ capacity, load = [], now_ms }) {
      if (!capacity) return;
      const step = load.findLast(([timeMs]) => timeMs <= now_ms);
      RESOURCES.forEach(({ key, format }, at) =>
        resources[at].update(step?.[at + 1] ?? 0, capacity[key] ?? 0, format),
      );
    },
  };
}

/**
 * @param {string} title
 * @param {{heading?: HTMLElement, content: HTMLElement[]}} panel
 */
function section(title, { heading, content }) {
  return element(
    "section",
    { class: "panel", "aria-label": title, tabindex: -1 },
    element("div", { class: "heading" }, element("h2", {}, title), heading),
    ...content,
  );
}

/**
 * @param {HTMLElement} container
 * @param {Params} params
 * @param {AbortSignal} signal
 */
export function showCluster(container, { query }, signal) {
  const sums = totals();
  const nodes = nodesPanel(query, () => refresh());
  const plan = planPanel();
  const shares = sharesPanel();
  // The plan changes its height most often, so it lies below the nodes, where it moves none of them.
  container.append(
    element("div", { class: "heading" }, element("h1", {}, "Cluster")),
    sums.element,
    section("Nodes", nodes),
    section("Plan ahead", plan),
    section("Shares", shares),
  );
  const refresh = poll(
    async () => {
      const listed = await nodes.load(signal);
      if (listed) sums.showNodes(listed);
      const ahead = await call("plan", {}, signal);
      sums.showLoad(ahead);
      plan.update(ahead);
      shares.update(await call("shares", {}, signal));
    },
    signal,
    { everyMs: POLL_MS },
  );
}
