// What the form says by its button: when the job would start, or why it is refused.

/** @import {Preview} from "./api-types.js" */
/** @import {Editor} from "./form.js" */
import { Refusal, call, poll } from "./api.js";
import { button, element, setAttributes } from "./dom.js";
import { clearFault, focusFault, locateFault, markFault, revealFault } from "./form-faults.js";
import { formatRelative, formatTime } from "./format.js";

const PAUSE_MS = 500;
const FORECAST_LASTS_MS = 30_000;

/** @param {Preview} preview */
function describeStart({ now_ms, start_ms, end_ms, held_by, is_cut_short }) {
  const cause = held_by ? ` It would wait because of ${held_by}.` : "";
  if (start_ms === undefined) {
    const why = is_cut_short ? "The forecast does not reach its start." : "Its start is not known.";
    return why + cause;
  }
  const start = held_by
    ? `${formatRelative(start_ms, now_ms)}, at ${formatTime(start_ms, now_ms)}`
    : "at once";
  const end = end_ms === undefined ? "" : `, and end by ${formatTime(end_ms, now_ms)}`;
  return `It would start ${start}${end}.${cause}`;
}

/**
 * @param {string} tone
 * @param {import("./dom.js").Child[]} children
 */
function notice(tone, ...children) {
  return element("p", { class: `notice ${tone}` }, ...children);
}

export class Outlook {
  element = element("div", { id: "form-outlook", role: "status", tabindex: -1 });
  #editor;
  #ask;
  #timer = 0;
  /** Rises with every edit, so that the answer to an earlier one is dropped. */
  #version = 0;
  /** The control last blamed. Its fold opens only once, so that the user can close it again. */
  #blamed = "";

  /**
   * @param {Editor} editor
   * @param {() => object | undefined} requestOf For `preview`; undefined if there is nothing yet.
   */
  constructor(editor, requestOf) {
    this.#editor = editor;
    this.#ask = poll(() => this.#preview(requestOf()), editor.signal);
  }

  /** Asks again once the typing pauses. */
  renew() {
    this.suspend();
    setAttributes(this.element, { "aria-busy": "true" });
    this.#timer = setTimeout(this.#ask, PAUSE_MS);
  }

  /** Drops the answer that is awaited, and asks no more. */
  suspend() {
    clearTimeout(this.#timer);
    this.#version++;
  }

  /**
   * Tells why the job was not taken, and moves the focus there.
   * @param {Refusal} refusal
   */
  refuse(refusal) {
    const fault = locateFault(this.#editor.draft, refusal);
    if (fault) focusFault(fault);
    this.#blame(refusal, fault);
    if (!fault) this.element.focus();
  }

  /**
   * @param {object | undefined} request
   * @returns {Promise<false>}
   */
  async #preview(request) {
    const version = this.#version;
    try {
      const preview = request && (await call("preview", request, this.#editor.signal));
      if (version === this.#version) this.#foretell(preview);
    } catch (error) {
      if (!(error instanceof Refusal) || error.code === "unavailable") throw error;
      if (version === this.#version) this.#forewarn(error);
    }
    return false;
  }

  /** @param {HTMLElement[]} notices */
  #show(...notices) {
    // What has not changed is not read out again.
    if (notices.map((each) => each.textContent).join("") !== this.element.textContent)
      this.element.replaceChildren(...notices);
    setAttributes(this.element, { "aria-busy": false });
  }

  /**
   * @param {Preview | undefined} preview
   * @param {string} lacking
   */
  #foretell(preview, lacking = "Give a command") {
    this.#blamed = "";
    clearFault();
    if (!preview) this.#show(notice("", `${lacking} to see when the job would start.`));
    else {
      const warnings = preview.warnings.map((text) => notice("warning", `Warning: ${text}`));
      this.#show(notice("info", describeStart(preview)), ...warnings);
      clearTimeout(this.#timer);
      this.#timer = setTimeout(this.#ask, FORECAST_LASTS_MS);
    }
  }

  /** @param {Refusal} refusal */
  #forewarn(refusal) {
    const fault = locateFault(this.#editor.draft, refusal);
    if (!fault?.isBlank || fault.id === this.#blamed) this.#blame(refusal, fault);
    else if (refusal.code !== "bad-request") this.#blame(refusal, undefined);
    else this.#foretell(undefined, `Fill in “${fault.where}”`);
  }

  /**
   * @param {Refusal} refusal
   * @param {import("./form-faults.js").Fault | undefined} fault
   */
  #blame(refusal, fault) {
    const { message } = refusal;
    clearFault();
    if (fault && fault.id !== this.#blamed) revealFault(fault);
    this.#blamed = fault?.id ?? "";
    if (!fault) {
      this.#show(notice("danger", message[0].toUpperCase() + message.slice(1)));
      return;
    }
    markFault(fault, message);
    const go = button("Show", () => this.refuse(refusal), { class: "small" });
    this.#show(
      notice("danger form-refusal", element("span", {}, `${fault.where}: ${message}`), go),
    );
  }
}
