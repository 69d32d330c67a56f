// Cancel, hold and release.

/** @import {Job} from "./api-types.js" */
import { Refusal, call } from "./api.js";
import { button, element, setAttributes, setText } from "./dom.js";
import { announce, complain } from "./notices.js";
import { info, mayManage } from "./session.js";

/**
 * Asks before something that cannot be undone. The focus starts on `no`.
 * @param {{title: string, text: string, yes: string, no: string}} words
 * @returns {Promise<boolean>}
 */
export function confirmFirst({ title, text, yes, no }) {
  /** @type {HTMLDialogElement} */
  const dialog = element(
    "dialog",
    { "aria-labelledby": "question", "aria-describedby": "consequence" },
    element("h2", { id: "question" }, title),
    element("p", { id: "consequence" }, text),
    element(
      "div",
      { class: "row" },
      button(no, () => dialog.close(), { autofocus: true }),
      button(yes, () => dialog.close("yes"), { class: "primary danger" }),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("hashchange", () => dialog.close(), { once: true });
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

/** @param {Job} job */
function confirmCancel(job) {
  const whose = job.user === info.user ? "" : ` It belongs to ${job.user}.`;
  const fate = job.start_ms ? "will be stopped" : "will leave the queue";
  return confirmFirst({
    title: `Cancel job ${job.id}?`,
    text: `${job.name ? `“${job.name}”` : "It"} ${fate}.${whose} This cannot be undone.`,
    yes: "Cancel job",
    no: "Keep job",
  });
}

/**
 * A hold keeps instances from starting, so it is offered only while some have not.
 * @param {Job} job
 * @returns {"hold" | "release" | undefined}
 */
function holdOrRelease({ holds = "", hold_until_ms, state, instances }) {
  if (hold_until_ms || (info.is_operator ? holds : holds.includes("u"))) return "release";
  const { total = 1, running = 0, completed = 0, failed = 0 } = instances ?? {};
  const hasMoreToStart = state === "waiting" || running + completed + failed < total;
  return hasMoreToStart && !holds ? "hold" : undefined;
}

const DONE = { cancel: "cancelled", hold: "held", release: "released" };

/**
 * @param {keyof DONE} operation
 * @param {number} id
 */
async function carryOut(operation, id) {
  try {
    await call(operation, { id });
    announce(`Job ${id} was ${DONE[operation]}.`);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    complain(`Could not ${operation} job ${id}: ${error.message}`);
  }
}

/**
 * The buttons for what the user may do to a job. `update` is given the job whenever it is read.
 * @param {() => void} onChange Called after each action, to read the job again.
 * @param {{isSmall?: boolean}} options
 */
export function jobActions(onChange, { isSmall = false } = {}) {
  /** @type {Job} */
  let job;
  let isBusy = false;

  /** @param {keyof DONE | undefined} operation */
  async function act(operation) {
    if (isBusy || !operation) return;
    isBusy = true;
    if (operation !== "cancel" || (await confirmCancel(job))) await carryOut(operation, job.id);
    isBusy = false;
    onChange();
  }

  // One button both holds and releases, so that it keeps the focus.
  const attributes = { class: isSmall && "small", hidden: true };
  const hold = button("Hold", () => act(holdOrRelease(job)), attributes);
  const cancel = button("Cancel", () => act("cancel"), attributes);
  return {
    element: element("span", { class: "row actions" }, hold, cancel),
    /** @param {Job} latest */
    update(latest) {
      job = latest;
      const isOpen = mayManage(job) && job.state !== "finished" && !job.is_ending;
      const operation = holdOrRelease(job);
      const label = operation === "release" ? "Release" : "Hold";
      setText(hold, label);
      setAttributes(hold, {
        hidden: !isOpen || !operation,
        "aria-label": `${label} job ${job.id}`,
      });
      setAttributes(cancel, { hidden: !isOpen, "aria-label": `Cancel job ${job.id}` });
    },
  };
}
