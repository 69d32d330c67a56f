// The output of the attempt that is shown, by stream and vnode.

/** @import {Attempt} from "./api-types.js" */
/** @import {Move} from "./job-log.js" */
/** @import {JobRecord} from "./job-record.js" */
import { element, keyedList, setText } from "./dom.js";
import { formatNumber } from "./format.js";
import { Log } from "./job-log.js";
import { panel, showText, stepButton } from "./job-parts.js";
import { attemptLabel } from "./job-words.js";
import { mayManage } from "./session.js";

/**
 * Its vnodes that write output, each with its node.
 * @param {Attempt | undefined} attempt
 */
function vnodesOf(attempt) {
  const nodes = (attempt?.runs ?? []).flatMap(({ node, vnodes }) => Array(vnodes).fill(node));
  return (attempt?.outputs ?? []).map(({ vnode }) => ({ vnode, node: String(nodes[vnode]) }));
}

/** @param {Attempt} attempt */
function isJoined({ outputs = [] }) {
  return outputs.every(({ stdout, stderr }) => stdout === stderr);
}

export class OutputPanel {
  /** @type {Log | undefined} */
  #log;
  /** @type {Attempt | undefined} */
  #attempt;
  #hasChosenStream = false;

  #stream = element(
    "select",
    { "aria-label": "Stream" },
    element("option", { value: "stdout" }, "Output (stdout)"),
    element("option", { value: "stderr" }, "Errors (stderr)"),
  );
  #vnode = element("select", { "aria-label": "Vnode" });
  #showVnodes = keyedList(
    this.#vnode,
    (/** @type {{vnode: number, node: string}} */ { vnode }) => vnode,
    ({ vnode }) => {
      const option = element("option", { value: vnode });
      return {
        element: option,
        update: ({ node }) => setText(option, `Vnode ${vnode} on ${node}`),
      };
    },
  );
  #subject = element("p", { class: "hint" });
  #note = element("p", { class: "notice" });
  #place = element("div");
  #extent = element("span", { class: "hint" });
  #steps = {
    start: stepButton("Start", () => this.#move("start")),
    earlier: stepButton("Earlier", () => this.#move("earlier")),
    later: stepButton("Later", () => this.#move("later")),
    end: stepButton("End", () => this.#move("end")),
  };
  #controls = element(
    "div",
    { class: "row job-steps", role: "group", "aria-label": "Parts of the output" },
    this.#extent,
    ...Object.values(this.#steps).map((step) => step.element),
  );
  element = panel(
    "Output",
    [this.#vnode, this.#stream],
    this.#subject,
    this.#note,
    this.#place,
    this.#controls,
  );

  /**
   * @param {JobRecord} record
   * @param {{onChange: () => void, onRead: () => void}} listeners `onChange` is called when the
   *   user wants other text, and `onRead` when the user scrolls back or selects.
   */
  constructor(record, listeners) {
    this.record = record;
    this.listeners = listeners;
    this.#stream.addEventListener("change", () => (this.#hasChosenStream = true));
    for (const select of [this.#stream, this.#vnode])
      select.addEventListener("change", listeners.onChange);
  }

  get wantsMore() {
    return Boolean(this.#log?.wantsMore);
  }

  /** @param {Move} move */
  #move(move) {
    if (this.#log) this.#log.move = move;
    if (move !== "end") this.listeners.onRead();
    this.listeners.onChange();
  }

  /** @param {Attempt} attempt */
  #open(attempt) {
    const { id, signal } = this.record;
    const vnode = Number(this.#vnode.value);
    const source = { job: id, attempt: attempt.id, vnode, stream: this.#stream.value };
    if (JSON.stringify(source) === JSON.stringify(this.#log?.source)) return this.#log;
    const log = new Log(source, signal);
    log.element.addEventListener("selectstart", this.listeners.onRead);
    log.element.addEventListener("scroll", () => {
      if (!log.isAtEnd) this.listeners.onRead();
      else if (log.excerpt?.isFull) this.listeners.onChange();
    });
    return log;
  }

  /**
   * Unless the user has chosen, a failure that wrote no output shows its errors.
   * @param {Attempt} attempt
   */
  async #readLog(attempt) {
    if (!this.#hasChosenStream && attempt.id !== this.#attempt?.id) this.#stream.value = "stdout";
    let log = this.#open(attempt);
    await log?.read();
    const isSilent = attempt.outcome === "failed" && log?.element.hidden && !isJoined(attempt);
    if (isSilent && !this.#hasChosenStream && this.#stream.value === "stdout") {
      this.#stream.value = "stderr";
      log = this.#open(attempt);
      await log?.read();
    }
    return log;
  }

  /** @param {Attempt | undefined} attempt */
  async read(attempt) {
    this.#showVnodes(vnodesOf(attempt));
    // The old text stays until the new has come, so that the page does not jump.
    const log = attempt && mayManage(this.record.job) ? await this.#readLog(attempt) : undefined;
    this.#attempt = attempt;
    this.element.hidden = !attempt;
    if (log !== this.#log) this.#replaceLog(log);
  }

  /** @param {Log | undefined} log */
  #replaceLog(log) {
    const hadFocus = this.#place.contains(document.activeElement);
    this.#log = log;
    this.#place.replaceChildren(log?.element ?? "");
    log?.element.scrollTo(0, log.element.scrollHeight);
    if (hadFocus)
      (log?.element.hidden === false ? log : this).element.focus({ preventScroll: true });
  }

  #describeLack() {
    const { job } = this.record;
    const log = this.#log;
    if (!mayManage(job))
      return `This job belongs to ${job.user}. Only its owner and operators can read its output.`;
    if (log?.refusal) return `The output is not available: ${log.refusal}.`;
    if (!log?.element.hidden) return "";
    return log.isFinished ? "Nothing was written here." : "Nothing has been written here yet.";
  }

  #showExtent() {
    const { start = 0, end = 0, size = 0, isFull = false } = this.#log?.excerpt ?? {};
    const bytes = [start + 1, end, size].map(formatNumber);
    setText(this.#extent, `Bytes ${bytes[0]} to ${bytes[1]} of ${bytes[2]}`);
    this.#steps.earlier.enable(start > 0);
    this.#steps.later.enable(isFull);
    this.#controls.hidden = start === 0 && !isFull;
  }

  update() {
    const attempt = this.#attempt;
    this.element.hidden = !attempt;
    if (!attempt) return;
    const subject = [attemptLabel(this.record.tasks, attempt), this.#log?.path];
    setText(this.#subject, subject.filter(Boolean).join(" · "));
    showText(this.#note, this.#describeLack());
    this.#stream.hidden = !this.#log || isJoined(attempt);
    this.#vnode.hidden = this.#vnode.length < 2;
    this.#showExtent();
  }
}
