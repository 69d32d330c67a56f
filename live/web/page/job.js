// The screen of one job. One poll reads all its panels in turn, and ends once nothing can change.

import { Refusal, poll } from "./api.js";
import { element } from "./dom.js";
import { AttemptsPanel } from "./job-attempts.js";
import { OutputPanel } from "./job-output.js";
import { JobRecord } from "./job-record.js";
import { summaryPanel } from "./job-summary.js";
import { tasksPanel } from "./job-tasks.js";
import { usagePanel } from "./job-usage.js";

/** @param {number} id */
function unknownJob(id) {
  return element(
    "section",
    { class: "panel lone" },
    element("h1", {}, `Job ${id} is not known`),
    element("p", {}, "No job has this number, or it finished so long ago that it was forgotten."),
    element("p", {}, element("a", { href: "#/queue" }, "Go to the queue")),
  );
}

/**
 * @param {HTMLElement} container
 * @param {import("./app.js").Params} params
 * @param {AbortSignal} signal
 */
export function showJob(container, { id }, signal) {
  const record = new JobRecord(id, signal);
  const summary = summaryPanel(id, onChange);
  /** @type {AttemptsPanel} */
  const attempts = new AttemptsPanel(record, { onChange, onShow: () => output.element.focus() });
  const tasks = tasksPanel(record, (task) => attempts.chooseTask(task), signal);
  const output = new OutputPanel(record, { onChange, onRead: () => attempts.pin() });
  const usage = usagePanel(record);
  const panels = [summary, tasks, attempts, output, usage].map((panel) => panel.element);

  function update() {
    if (!container.contains(summary.element)) container.replaceChildren(...panels);
    summary.update(record);
    tasks.update(attempts.task);
    attempts.update();
    output.update();
  }

  function onChange() {
    update();
    refresh();
  }

  /** Returns whether there may be more to come. */
  async function readAll() {
    await record.read();
    await attempts.read();
    update();
    await output.read(attempts.shown);
    output.update();
    await usage.read(attempts.shown);
    await record.readPlaceInQueue();
    summary.update(record);
    return record.job.state !== "finished" || !attempts.page.isFilled || output.wantsMore;
  }

  container.append(element("p", { class: "empty" }, `Loading job ${id}…`));
  const refresh = poll(async () => {
    try {
      return await readAll();
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== "unknown-job") throw error;
      container.replaceChildren(unknownJob(id));
      return false;
    }
  }, signal);
}
