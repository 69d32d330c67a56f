// The layout of task graphs, which needs no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BOX_HEIGHT, BOX_WIDTH, layOut } from "../../live/web/page/job-layout.js";

const link = (from, to) => ({ from, to, kind: "success" });
const upTo = (count) => [...Array(count).keys()];

const GRAPHS = {
  "one task": [1, []],
  "a chain that runs against the tasks' order": [3, [link(2, 1), link(1, 0), link(2, 0)]],
  "a long chain": [40, upTo(39).map((task) => link(task, task + 1))],
  "a fan": [40, upTo(38).flatMap((task) => [link(0, task + 1), link(task + 1, 39)])],
  "unrelated tasks": [40, []],
};

for (const [name, [count, links]] of Object.entries(GRAPHS))
  test(`${name} is laid out within any width, in order and apart`, () => {
    for (const room of [280, 700, 1260]) {
      const { width, height, boxes, arrows } = layOut(count, links, room);
      assert.ok(width <= room, `${width} px of ${room}`);
      assert.equal(arrows.length, links.length);
      const precedes = (a, b) => a.x + BOX_WIDTH < b.x || a.y + BOX_HEIGHT < b.y;
      for (const { from, to } of links) assert.ok(precedes(boxes[from], boxes[to]));
      for (const [task, box] of boxes.entries()) {
        assert.ok(box.x >= 0 && box.x + BOX_WIDTH <= width);
        assert.ok(box.y >= 0 && box.y + BOX_HEIGHT <= height);
        for (const other of boxes.slice(0, task))
          assert.ok(precedes(box, other) || precedes(other, box));
      }
    }
  });
