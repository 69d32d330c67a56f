// What the attempt that is shown uses on each of its nodes, against what it asked for.

/** @import {Attempt, NodeUsage} from "./api-types.js" */
/** @import {Scale} from "./job-chart.js" */
/** @import {JobRecord} from "./job-record.js" */
import { call } from "./api.js";
import { element, keyedList, setAttributes, setText, svg } from "./dom.js";
import { formatCores, formatDuration, formatPercent, formatSize, plural } from "./format.js";
import { amountScale, drawChart, timeScale } from "./job-chart.js";
import { messageOfRefusal, panel, showText } from "./job-parts.js";
import { attemptLabel } from "./job-words.js";
import { pagedList } from "./pager.js";

/** @typedef {{time: Scale, cores: Scale, memory: Scale}} Scales */
/** @typedef {NodeUsage["points"][number]} Point */

const NODES_A_PAGE = 8;
/** All nodes come in one reply, so many are read less often. */
const REST_MS_A_NODE = 100;

/** @param {number} millicores */
function roundCores(millicores) {
  return formatCores(Math.round(millicores / 10) * 10);
}

/**
 * @param {NodeUsage[]} nodes
 * @param {0 | 1 | 2} part Of a point
 */
function highest(nodes, part) {
  return nodes.flatMap(({ points }) => points).reduce((max, at) => Math.max(max, at[part]), 0);
}

/**
 * All nodes share their scales, so that they can be compared.
 * @param {NodeUsage[]} nodes
 * @returns {Scales}
 */
function scalesOf(nodes) {
  /** @type {(key: "millicores" | "memory_mib", part: 1 | 2) => number} */
  const top = (key, part) =>
    nodes.reduce((max, node) => Math.max(max, node[key] ?? 0), highest(nodes, part));
  return {
    time: timeScale(highest(nodes, 0)),
    cores: amountScale(top("millicores", 1), 250, formatCores),
    memory: amountScale(top("memory_mib", 2), 4, formatSize),
  };
}

/**
 * @param {number} used
 * @param {number} asked
 * @param {(amount: number) => string} format
 */
function against(used, asked, format) {
  return (
    format(used) +
    (asked ? `, ${formatPercent(used / asked)} of ${format(asked)}` : "; no amount was asked for")
  );
}

/** @param {Point[]} points */
function meanMillicores(points) {
  const sum = points.reduce(
    (all, [ms, used], at) => all + used * (ms - (points[at - 1]?.[0] ?? 0)),
    0,
  );
  return sum / (points.at(-1)?.[0] || 1);
}

/** @param {string} title */
function chartFigure(title) {
  const figures = element("span", { class: "muted" });
  const drawing = svg("svg", { role: "img" });
  const caption = element("figcaption", {}, element("strong", {}, title), " ", figures);
  return {
    element: element("figure", { class: "job-chart" }, caption, element("div", {}, drawing)),
    /**
     * @param {string} node
     * @param {string} words
     * @param {SVGElement[]} content
     */
    update(node, words, content) {
      setText(figures, words);
      setAttributes(drawing, { "aria-label": `${title} on ${node} over time: ${words}` });
      drawing.replaceChildren(...content);
    },
  };
}

/** @param {string} node */
function pointTable(node) {
  const body = element("tbody");
  const head = ["Until", "Mean CPU", "Most memory"].map((name) =>
    element("th", { scope: "col" }, name),
  );
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...head)), body);
  const frame = element(
    "div",
    { tabindex: 0, role: "group", "aria-label": `Use of ${node}` },
    table,
  );
  return {
    element: element(
      "details",
      { class: "job-points" },
      element("summary", {}, "As a table"),
      frame,
    ),
    update: keyedList(body, String, (/** @type {Point} */ [ms, millicores, mib]) => {
      const until = ms < 10000 ? `${(ms / 1000).toFixed(1)} s` : formatDuration(ms);
      const cells = [until, roundCores(millicores), formatSize(mib)];
      return {
        element: element("tr", {}, ...cells.map((text) => element("td", {}, text))),
        update() {},
      };
    }),
  };
}

/** @param {{usage: NodeUsage}} first */
function nodeCharts({ usage: { node, is_total } }) {
  const cpu = chartFigure("CPU");
  const memory = chartFigure("Memory");
  const table = pointTable(node);
  const title = element("h3", {}, is_total ? `Total of ${node}` : node);
  return {
    element: element(
      "div",
      { class: "job-node" },
      title,
      cpu.element,
      memory.element,
      table.element,
    ),
    /** @param {{usage: NodeUsage, scales: Scales}} item */
    update({ usage, scales }) {
      const { points, millicores, memory_mib } = usage;
      /** @type {(part: 1 | 2) => [number, number][]} */
      const series = (part) => points.map((point) => [point[0], point[part]]);
      const lack = points.length === 0 && "not measured";
      cpu.update(
        node,
        lack || `mean ${against(meanMillicores(points), millicores, roundCores)}`,
        drawChart(series(1), millicores, scales.time, scales.cores),
      );
      memory.update(
        node,
        lack || `peak ${against(highest([usage], 2), memory_mib, formatSize)}`,
        drawChart(series(2), memory_mib, scales.time, scales.memory),
      );
      table.update(points);
    },
  };
}

/** @param {JobRecord} record */
export function usagePanel(record) {
  /** @type {Attempt | undefined} As it was when `nodes` were read */
  let attempt;
  /** @type {NodeUsage[]} */
  let nodes = [];
  let dueMs = 0;

  const subject = element("p", { class: "hint" });
  const note = element("p", { class: "notice" });
  const charts = element("div");
  const showCharts = keyedList(charts, ({ usage }) => usage.node, nodeCharts);
  const pages = pagedList("nodes", NODES_A_PAGE, (/** @type {NodeUsage[]} */ page) => {
    const shared = scalesOf(nodes.filter(({ is_total }) => !is_total));
    showCharts(
      page.map((usage) => ({ usage, scales: usage.is_total ? scalesOf([usage]) : shared })),
    );
  });
  const section = panel("CPU and memory", [], subject, note, charts, pages.element);
  section.hidden = true;

  /**
   * Returns why graphs are missing, if any are.
   * @param {Attempt} shown
   */
  async function readNodes({ id, state }) {
    let leftOut;
    try {
      ({ nodes, nodes_left_out: leftOut } = await call(
        "usage",
        { job: record.id, attempt: id },
        record.signal,
      ));
    } catch (error) {
      const refusal = messageOfRefusal(error);
      nodes = [];
      return `There are no graphs: ${refusal}.`;
    }
    if (nodes.some(({ points }) => points.length > 0))
      return leftOut
        ? `The total includes ${plural(leftOut, "node")} with no separate graphs.`
        : "";
    nodes = [];
    return state === "finished"
      ? "It has no measurements. It may have ended too soon."
      : "Nothing has been measured yet.";
  }

  return {
    element: section,
    /** @param {Attempt | undefined} shown */
    async read(shown) {
      const isSame = shown?.id === attempt?.id && shown?.state === attempt?.state;
      if (isSame && (shown?.state === "finished" || performance.now() < dueMs)) return;
      if (shown) {
        showText(note, await readNodes(shown));
        setText(subject, attemptLabel(record.tasks, shown));
        pages.update(nodes);
      }
      attempt = shown;
      dueMs = performance.now() + nodes.length * REST_MS_A_NODE;
      section.hidden = !shown;
    },
  };
}
