// Draws a job's tasks as boxes, with an arrow for each dependency.

/** @import {View} from "./dom.js" */
/** @import {Arrow, Link, Point} from "./job-layout.js" */
import { element, keyedList, setAttributes, svg } from "./dom.js";
import { BOX_HEIGHT, BOX_WIDTH, layOut } from "./job-layout.js";

/** @typedef {{count: number, links: Link[], chosen?: number}} Graph */

const LABEL_WIDTH = 64;
const LABEL_HEIGHT = 13;

/**
 * A stretch that arrows share is drawn once, or their dashes would fill each other's gaps. Those of
 * the chosen task lie on top.
 * @param {Arrow[]} arrows
 * @param {number | undefined} chosen
 */
function drawArrows(arrows, chosen) {
  const isChosen = (/** @type {Arrow} */ { from, to }) => from === chosen || to === chosen;
  /** @type {Map<string, SVGElement>} */
  const paths = new Map();
  for (const arrow of [...arrows, ...arrows.filter(isChosen)]) {
    const look = isChosen(arrow) ? "chosen" : "plain";
    for (const d of arrow.stretches) {
      const head = d === arrow.stretches.at(-1) && `url(#job-head-${look})`;
      const classes = `job-arrow job-on-${arrow.kind} job-${look}`;
      paths.delete(arrow.kind + d);
      paths.set(arrow.kind + d, svg("path", { class: classes, d, "marker-end": head }));
    }
  }
  return paths.values();
}

/**
 * Names each kind but success, once for each task that waits for it.
 * @param {Arrow[]} arrows
 */
function drawLabels(arrows) {
  const marked = arrows.filter(({ kind }) => kind !== "success");
  const labelled = new Map(marked.map((arrow) => [`${arrow.to} ${arrow.kind}`, arrow]));
  /** @type {Point[]} */
  const taken = [];
  /** @type {(place: Point) => boolean} */
  const isFree = ({ x, y }) =>
    taken.every((it) => Math.abs(it.x - x) >= LABEL_WIDTH || Math.abs(it.y - y) >= LABEL_HEIGHT);
  return [...labelled.values()].map(({ kind, middle: { x, y } }) => {
    const places = [y, y + LABEL_HEIGHT, y - LABEL_HEIGHT].map((each) => ({ x, y: each }));
    const place = places.find(isFree) ?? { x, y };
    taken.push(place);
    return svg("text", place, `on ${kind}`);
  });
}

/** @param {string} name */
function arrowhead(name) {
  const size = { markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse" };
  return svg(
    "marker",
    { id: `job-head-${name}`, refX: 7, refY: 4, orient: "auto", ...size },
    svg("path", { d: "M0,0L8,4L0,8z" }),
  );
}

/**
 * @param {(task: number) => View<number>} createCard
 * @param {AbortSignal} signal
 */
export function taskGraph(createCard, signal) {
  const arrows = svg("g", { "aria-hidden": "true" });
  const boxes = svg("g");
  const heads = svg("defs", {}, arrowhead("plain"), arrowhead("chosen"));
  const drawing = svg("svg", { role: "group", "aria-label": "Task graph" }, heads, arrows, boxes);
  const frame = element("div", { class: "job-graph" }, drawing);
  /** @type {Graph | undefined} */
  let graph;
  let drawn = "";
  /** @type {ReturnType<typeof layOut>} */
  let layout;

  const showBoxes = keyedList(boxes, Number, (/** @type {number} */ task) => {
    const card = createCard(task);
    const box = svg("foreignObject", { width: BOX_WIDTH, height: BOX_HEIGHT }, card.element);
    return {
      element: box,
      update() {
        setAttributes(box, layout.boxes[task]);
        card.update(task);
      },
    };
  });

  function draw() {
    if (!graph) return;
    const { count, links, chosen } = graph;
    const wanted = JSON.stringify([graph, frame.clientWidth]);
    if (wanted !== drawn) {
      drawn = wanted;
      layout = layOut(count, links, frame.clientWidth);
      setAttributes(drawing, { width: layout.width, height: layout.height });
      arrows.replaceChildren(...drawArrows(layout.arrows, chosen), ...drawLabels(layout.arrows));
    }
    showBoxes([...Array(count).keys()]);
  }

  // To draw within the observer's call would resize what it observes.
  const observer = new ResizeObserver(() => requestAnimationFrame(draw));
  observer.observe(frame);
  signal.addEventListener("abort", () => observer.disconnect());
  return {
    element: frame,
    /** @param {Graph | undefined} latest Without one it is hidden. */
    update(latest) {
      graph = latest;
      frame.hidden = !graph;
      draw();
    },
  };
}
