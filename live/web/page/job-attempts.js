// The table of a job's attempts, in which one is chosen to have its output and use shown.

/** @import {Attempt} from "./api-types.js" */
/** @import {JobRecord} from "./job-record.js" */
import { button, element, keyedList, setAttributes, setBadge, setText } from "./dom.js";
import {
  describeState,
  formatDuration,
  formatFullTime,
  formatTime,
  listNodes,
  plural,
} from "./format.js";
import { AttemptPage } from "./job-history.js";
import { panel, showText, stepButton } from "./job-parts.js";
import { attemptLabel, messageOf, taskLabel } from "./job-words.js";
import { nowMs } from "./session.js";

const COLUMNS = [
  "Task",
  "Index",
  "Attempt",
  "Nodes",
  "Started",
  "Time",
  "Outcome",
  "Exit code",
  "Message",
];

/** @param {Attempt} attempt */
function describeMessage(attempt) {
  const { count = 1, start_ms, remark } = attempt;
  const dropped = !start_ms && (count > 1 ? `${plural(count, "instance")} not run` : "Not run");
  return [dropped, remark || messageOf(attempt)].filter(Boolean).join(": ");
}

/** @param {Attempt} attempt */
function timeOf({ start_ms, end_ms, used }) {
  if (!start_ms) return "";
  const ms = used?.ran_ms ?? (end_ms ?? nowMs()) - start_ms;
  return end_ms && ms < 1000 ? "< 1 s" : formatDuration(ms);
}

/**
 * @param {JobRecord} record
 * @param {(attempt: Attempt) => void} onChoose
 */
function attemptRow(record, onChoose) {
  /** @type {Attempt} */
  let shown;
  const cells = COLUMNS.map((name) => element("td", { "data-column": name }));
  const [task, index, number, nodes, started, time, outcome, exit, message] = cells;
  const badge = outcome.appendChild(element("span"));
  const choose = button("Show", () => onChoose(shown), { class: "small" });
  const row = element("tr", {}, ...cells, element("td", {}, choose));
  return {
    element: row,
    /** @param {{attempt: Attempt, isShown: boolean}} item */
    update({ attempt, isShown }) {
      const { start_ms, exit_code, signal } = (shown = attempt);
      setText(task, taskLabel(record.tasks, attempt.task));
      setText(index, String(attempt.index ?? ""));
      setText(number, start_ms ? String(attempt.attempt) : "");
      setText(nodes, listNodes(attempt.nodes ?? ""));
      setText(started, start_ms ? formatTime(start_ms, nowMs()) : "");
      setAttributes(started, { title: start_ms && formatFullTime(start_ms) });
      setText(time, timeOf(attempt));
      setBadge(badge, describeState(attempt));
      setText(exit, signal ? `signal ${signal}` : String(exit_code ?? ""));
      setText(message, describeMessage(attempt));
      setAttributes(row, { "aria-current": isShown && "true" });
      setAttributes(choose, {
        hidden: !start_ms,
        "aria-label": `Show ${attemptLabel(record.tasks, attempt)}`,
      });
    },
  };
}

export class AttemptsPanel {
  /** @type {Attempt | undefined} The one whose output and use are shown */
  shown;

  #onlyTask = element("span", { class: "hint job-only" });
  #allTasks = button("Show all tasks", () => this.chooseTask(undefined), { class: "small" });
  #follow = element("input", { type: "checkbox", checked: true });
  #hideCompleted = element("input", { type: "checkbox" });
  #options = [
    element("label", { class: "check" }, this.#hideCompleted, "Hide completed"),
    element("label", { class: "check" }, this.#follow, "Follow the latest"),
  ];
  #body = element("tbody");
  #empty = element("p", { class: "empty" });
  #newer = stepButton("Newer", () => this.#turnTo(this.page.newer ?? this.page));
  #older = stepButton("Older", () =>
    this.#turnTo(new AttemptPage(this.page.filter, this.record.signal, this.page)),
  );
  #pager = element(
    "nav",
    { class: "row job-steps", "aria-label": "Pages of attempts" },
    this.#newer.element,
    this.#older.element,
  );
  #table = element(
    "table",
    { class: "job-attempts" },
    element(
      "thead",
      {},
      element(
        "tr",
        {},
        ...COLUMNS.map((name) => element("th", { scope: "col" }, name)),
        element("th", { scope: "col" }, element("span", { class: "visually-hidden" }, "Output")),
      ),
    ),
    this.#body,
  );
  #showRows = keyedList(
    this.#body,
    ({ attempt }) => attempt.id,
    () => attemptRow(this.record, (attempt) => this.#choose(attempt)),
  );
  element = panel(
    "Attempts",
    [this.#onlyTask, this.#allTasks, ...this.#options],
    element("div", { class: "scrolls" }, this.#table),
    this.#empty,
    this.#pager,
  );

  /**
   * @param {JobRecord} record
   * @param {{onChange: () => void, onShow: () => void}} listeners `onChange` is called when the
   *   user wants other attempts, and `onShow` too when the user has chosen one.
   */
  constructor(record, { onChange, onShow }) {
    this.record = record;
    this.onChange = onChange;
    this.onShow = onShow;
    this.page = this.#firstPage(undefined);
    this.#hideCompleted.addEventListener("change", () => this.#turnTo(this.#firstPage(this.task)));
    this.#follow.addEventListener("change", () => {
      if (this.#follow.checked) this.#turnTo(this.#firstPage(this.task));
    });
  }

  /** The task to which the attempts are narrowed. */
  get task() {
    return this.page.filter.task;
  }

  /** @param {number | undefined} task */
  #firstPage(task) {
    const filter = { job: this.record.id, task, without_completed: this.#hideCompleted.checked };
    return new AttemptPage(filter, this.record.signal);
  }

  /** @param {AttemptPage} page */
  #turnTo(page) {
    this.page = page;
    this.onChange();
  }

  /** @param {number | undefined} task */
  chooseTask(task) {
    if (document.activeElement === this.#allTasks) this.element.focus({ preventScroll: true });
    this.shown = undefined;
    this.#follow.checked = true;
    this.#turnTo(this.#firstPage(task));
  }

  /** @param {Attempt} attempt */
  #choose(attempt) {
    this.shown = attempt;
    this.pin();
    this.onChange();
    this.onShow();
  }

  /** Keeps the attempt that is shown from giving way to a later one. */
  pin() {
    this.#follow.checked = false;
  }

  async read() {
    const { page, shown } = this;
    const renewed = await page.read(shown);
    if (page !== this.page || shown !== this.shown) return;
    const started = page.attempts.filter(({ start_ms }) => start_ms);
    // What releases a node comes last, and is seldom what the user looks for.
    const latest = started.find(({ type }) => !type) ?? started.at(0);
    const follows = this.#follow.checked && !page.newer;
    this.shown = (follows ? latest : undefined) ?? renewed ?? latest;
  }

  #describeEmptiness() {
    if (!this.page.isFilled) return "Looking for attempts…";
    if (this.page.newer) return "There are no older attempts.";
    if (this.page.filter.without_completed) return "There are no attempts but completed ones.";
    const subject = this.task === undefined ? "This job" : "This task";
    return `${subject} ${this.record.job.state === "finished" ? "never ran" : "has not started"}.`;
  }

  update() {
    const { page, task, record, shown } = this;
    const { attempts } = page;
    showText(this.#onlyTask, task !== undefined && `Only “${taskLabel(record.tasks, task)}”`);
    for (const option of this.#options) option.hidden = !record.job.start_ms;
    this.#allTasks.hidden = task === undefined;
    this.#showRows(attempts.map((attempt) => ({ attempt, isShown: attempt.id === shown?.id })));
    this.#table.hidden = attempts.length === 0;
    showText(this.#empty, attempts.length === 0 && this.#describeEmptiness());
    const hasOlder = page.hasOlder && page.isFilled;
    this.#newer.enable(Boolean(page.newer));
    this.#older.enable(hasOlder);
    this.#pager.hidden = !page.newer && !hasOlder;
  }
}
