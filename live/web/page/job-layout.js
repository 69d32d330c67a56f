// Where the boxes and arrows of a task graph go, by Sugiyama's method: tasks stand in rows by their
// dependencies, and an arrow that passes a row has a lane in it, so that none crosses a box.

/**
 * @typedef {{from: number, to: number, kind: string}} Link
 * @typedef {{x: number, y: number}} Point
 * @typedef {Link & {stretches: string[], middle: Point}} Arrow It has a path for each gap between
 *   rows, and `middle` is that of the last. Arrows that share a lane have the same path there.
 * @typedef {{width: number, height: number, boxes: Point[], arrows: Arrow[]}} Layout
 *
 * @typedef {object} Slot A task's box, or a lane
 * @property {number} row
 * @property {number} breadth
 * @property {number} centre Across its row
 * @property {Set<Slot>} upstream
 */

export const BOX_WIDTH = 156;
export const BOX_HEIGHT = 52;
const MARGIN = 6;
const SLOT_GAP = 10;
const LANE_BREADTH = 6;
const ROOM_FOR_LANES = 2 * (LANE_BREADTH + SLOT_GAP);
const MOST_IN_A_COLUMN = 7;

/** The measures of a graph whose arrows point right, and of one whose arrows point down. */
const RIGHTWARD = { breadth: BOX_HEIGHT, depth: BOX_WIDTH, gap: 76 };
const DOWNWARD = { breadth: BOX_WIDTH, depth: BOX_HEIGHT, gap: 44 };

/**
 * The tasks by the length of the longest chain that leads to them.
 * @param {number} count
 * @param {Link[]} links
 */
function layersOf(count, links) {
  /** @type {number[]} */
  const depths = [];
  /** @type {(task: number) => number} */
  const depthOf = (task) =>
    (depths[task] ??= Math.max(
      0,
      ...links.filter((link) => link.to === task).map((link) => depthOf(link.from) + 1),
    ));
  /** @type {number[][]} */
  const layers = [];
  for (let task = 0; task < count; task++) (layers[depthOf(task)] ??= []).push(task);
  return layers;
}

/**
 * Splits a layer evenly into rows.
 * @param {number[]} layer
 * @param {number} most
 */
function wrap(layer, most) {
  const count = Math.ceil(layer.length / most);
  const size = Math.ceil(layer.length / count);
  return Array.from({ length: count }, (_, row) => layer.slice(row * size, (row + 1) * size));
}

/**
 * Gives each link the slots that it runs through, and adds its lanes to `rows`. Links of one kind
 * share the lanes of their busier end.
 * @param {Link[]} links
 * @param {Slot[]} boxes
 * @param {Slot[][]} rows
 */
function route(links, boxes, rows) {
  /** @type {Map<string, Slot>} */
  const lanes = new Map();
  return links.map(({ from, to, kind }) => {
    const fansOut =
      links.filter((link) => link.from === from).length >=
      links.filter((link) => link.to === to).length;
    const slots = [boxes[from]];
    for (let row = boxes[from].row + 1; row < boxes[to].row; row++) {
      const key = `${row} ${kind} ${fansOut ? `from ${from}` : `to ${to}`}`;
      const lane = lanes.get(key) ?? { row, breadth: LANE_BREADTH, centre: 0, upstream: new Set() };
      if (!lanes.has(key)) rows[row].unshift(lane);
      lanes.set(key, lane);
      slots.push(lane);
    }
    slots.push(boxes[to]);
    slots.slice(1).forEach((slot, at) => slot.upstream.add(slots[at]));
    return slots;
  });
}

/** @param {Slot[]} slots */
function breadthOf(slots) {
  return slots.reduce((sum, slot) => sum + slot.breadth + SLOT_GAP, 0);
}

/** @param {number[]} numbers */
function mean(numbers) {
  return numbers.reduce((sum, number) => sum + number, 0) / numbers.length;
}

/**
 * Puts each slot as near to the middle of those that lead to it as its neighbours allow.
 * @param {Slot[]} row
 * @param {number} breadth
 */
function place(row, breadth) {
  for (const slot of row)
    slot.centre = slot.upstream.size
      ? mean([...slot.upstream].map((it) => it.centre))
      : breadth / 2;
  row.sort((a, b) => a.centre - b.centre);
  /** @type {(run: Slot[]) => number} */
  const startOf = (run) =>
    Math.min(
      Math.max(mean(run.map((slot) => slot.centre)) - breadthOf(run) / 2, 0),
      breadth - breadthOf(run),
    );
  /** @type {Slot[][]} */
  const runs = [];
  for (const slot of row) {
    let run = [slot];
    for (
      let last;
      (last = runs.at(-1)) && startOf(last) + breadthOf(last) > startOf(run);
      runs.pop()
    )
      run = [...last, ...run];
    runs.push(run);
  }
  for (const run of runs) {
    const start = startOf(run);
    run.forEach((slot, at) => {
      slot.centre = start + breadthOf(run.slice(0, at)) + (slot.breadth + SLOT_GAP) / 2;
    });
  }
}

/**
 * @param {Slot[]} slots
 * @param {typeof DOWNWARD} measures
 * @param {(along: number, across: number) => Point} pointAt
 */
function trace(slots, { depth, gap }, pointAt) {
  /** @type {(along: number, across: number) => string} */
  const at = (along, across) => Object.values(pointAt(along, across)).join(",");
  const startOf = (/** @type {Slot} */ slot) => slot.row * (depth + gap);
  const stretches = slots.slice(1).map((to, step) => {
    const from = slots[step].centre;
    const end = startOf(to);
    const half = end - gap / 2;
    // It ends straight: through a lane, or so that its head points at the box.
    const last = at(step + 2 < slots.length ? end + depth : end, to.centre);
    const bends = [at(half, from), at(half - 8, to.centre), at(end - 8, to.centre)];
    return `M${at(end - gap, from)}C${bends.join(" ")}L${last}`;
  });
  const [from, to] = slots.slice(-2);
  return { stretches, middle: pointAt(startOf(to) - gap / 2 - 4, (from.centre + to.centre) / 2) };
}

/**
 * Lays out tasks that have no cycle: from left to right if that fits the width, and else downward,
 * where a layer that is too wide takes several rows.
 * @param {number} count
 * @param {Link[]} links
 * @param {number} widthPx
 * @returns {Layout}
 */
export function layOut(count, links, widthPx) {
  const layers = layersOf(count, links);
  const room = widthPx - 2 * MARGIN;
  const isRightward =
    layers.length > 1 &&
    layers.length * (RIGHTWARD.depth + RIGHTWARD.gap) - RIGHTWARD.gap <= room &&
    layers.every((layer) => layer.length <= MOST_IN_A_COLUMN);
  const measures = isRightward
    ? RIGHTWARD
    : { ...DOWNWARD, gap: links.length ? DOWNWARD.gap : SLOT_GAP };
  const inARow = Math.floor((room - (links.length ? ROOM_FOR_LANES : 0)) / (BOX_WIDTH + SLOT_GAP));
  /** @type {Slot[]} */
  const boxes = [];
  const rows = layers
    .flatMap((layer) => wrap(layer, isRightward ? MOST_IN_A_COLUMN : Math.max(inARow, 1)))
    .map((tasks, row) =>
      tasks.map(
        (task) =>
          (boxes[task] = { row, breadth: measures.breadth, centre: 0, upstream: new Set() }),
      ),
    );
  const routes = route(links, boxes, rows);
  const breadth = Math.max(...rows.map(breadthOf));
  for (const row of rows) place(row, breadth);

  /** @type {(along: number, across: number) => Point} */
  const pointAt = (along, across) => ({
    x: Math.round(MARGIN + (isRightward ? along : across - SLOT_GAP / 2)),
    y: Math.round(MARGIN + (isRightward ? across - SLOT_GAP / 2 : along)),
  });
  const pitch = measures.depth + measures.gap;
  const corner = pointAt(rows.length * pitch - measures.gap, breadth - SLOT_GAP / 2);
  return {
    width: corner.x + MARGIN,
    height: corner.y + MARGIN,
    boxes: boxes.map((box) => pointAt(box.row * pitch, box.centre - box.breadth / 2)),
    arrows: links.map((link, at) => ({ ...link, ...trace(routes[at], measures, pointAt) })),
  };
}
