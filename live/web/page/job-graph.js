// Draws a job's tasks as boxes, with an arrow for each dependency.

/** @import {View} from "./dom.js" */
/** @import {Arrow, Link} from "./job-layout.js" */
import { element, keyedList, setAttributes, svg } from "./dom.js";
import { BOX_HEIGHT, BOX_WIDTH, layOut } from "./job-layout.js";

/** @typedef {{count: number, links: Link[], chosen?: number}} Graph */

/**
 * @param {Arrow} arrow
 * @param {number | undefined} chosen
 */
function drawArrow({ from, to, kind, path }, chosen) {
  const isChosen = from === chosen || to === chosen;
  return svg("path", {
    class: `job-arrow job-on-${kind}${isChosen ? " job-chosen" : ""}`,
    d: path,
    "marker-end": `url(#job-head-${isChosen ? "chosen" : "plain"})`,
  });
}

/**
 * Names each kind but success, once for each task that waits for it.
 * @param {Arrow[]} arrows
 */
function drawLabels(arrows) {
  const marked = arrows.filter(({ kind }) => kind !== "success");
  const labelled = new Map(marked.map((arrow) => [`${arrow.to} ${arrow.kind}`, arrow]));
  return [...labelled.values()].map(({ kind, middle }) => svg("text", middle, `on ${kind}`));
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
      const paths = layout.arrows.map((arrow) => drawArrow(arrow, chosen));
      const onTop = paths.filter((path) => path.classList.contains("job-chosen"));
      arrows.replaceChildren(...paths, ...onTop, ...drawLabels(layout.arrows));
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
