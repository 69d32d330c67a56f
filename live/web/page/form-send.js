// The foot of the form, which submits the job or its changes.

/** @import {Job} from "./api-types.js" */
/** @import {Editor} from "./form.js" */
import { Refusal, call, poll } from "./api.js";
import { button, element, setAttributes } from "./dom.js";
import { changesOf, isBlank, jobOf, pick, withoutHolds } from "./form-model.js";
import { Outlook } from "./form-outlook.js";
import { complain, tellDone } from "./notices.js";
import { info } from "./session.js";

const WATCH_MS = 3000;

/**
 * What has become of a job that no longer waits.
 * @param {Job | undefined} job Undefined once the server has forgotten it.
 */
function fateOf(job) {
  if (!job || job.state === "finished" || job.is_ending) return "has ended";
  return job.start_ms === undefined ? undefined : "has begun";
}

export class Sender {
  #editor;
  #outlook;
  #submit;
  #fate = element("div", { role: "alert", tabindex: -1 });
  #buttons = element("div", { class: "row form-send" });
  #isSending = false;
  /** The job that is to be changed, for as long as it waits. */
  #waiting;

  /** @param {Editor} editor */
  constructor(editor) {
    const { mode, original, signal } = editor;
    this.#editor = editor;
    this.#waiting = mode === "modify" ? original : undefined;
    const label = this.#waiting ? "Save changes" : "Submit job";
    this.#submit = element("button", { type: "submit", class: "primary" }, label);
    const back = original && element("a", { href: `#/jobs/${original.id}` }, "Back to the job");
    this.#buttons.append(this.#submit, back ?? "");
    if (this.#waiting) this.#notice(original);
    this.#outlook = new Outlook(editor, () =>
      isBlank(editor.draft) ? undefined : { id: this.#waiting?.id, submission: this.#submission() },
    );
    if (this.#waiting) poll(() => this.#stillWaits(), signal, { everyMs: WATCH_MS });
    this.element = element(
      "div",
      { class: "panel" },
      this.#fate,
      this.#outlook.element,
      this.#buttons,
    );
  }

  edited() {
    this.#outlook.renew();
  }

  /** For the form's own button. */
  send() {
    if (!this.#submit.hidden) this.#once(() => (this.#waiting ? this.#modify() : this.#create()));
  }

  #submission() {
    const { draft, mode, surroundings } = this.#editor;
    const job = mode === "modify" && !this.#waiting ? withoutHolds(jobOf(draft)) : jobOf(draft);
    return { ...pick(surroundings, (key) => !draft.dropped.includes(key)), job };
  }

  /** @param {() => Promise<boolean>} act Returns whether the form is done with. */
  async #once(act) {
    if (this.#isSending) return;
    this.#setSending(true);
    this.#outlook.suspend();
    try {
      if (await act()) return;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.status === 0)
        error.message += ". It may have got there, so look at the queue first.";
      if (this.#editor.signal.aborted) complain(`The job was not taken: ${error.message}`);
      else this.#outlook.refuse(error);
    }
    this.#setSending(false);
  }

  /** @param {boolean} isSending */
  #setSending(isSending) {
    this.#isSending = isSending;
    for (const each of this.element.querySelectorAll(".primary"))
      setAttributes(each, { "aria-disabled": isSending && "true" });
  }

  async #create() {
    const { id, warnings } = await call("submit", { submission: this.#submission() });
    return this.#finish(id, "was submitted", warnings);
  }

  async #modify() {
    const { draft, original } = this.#editor;
    const id = Number(original?.id);
    const changes = changesOf(draft.baseline ?? {}, jobOf(draft));
    if (Object.keys(changes).length === 0) return this.#finish(id, "was left as it is", []);
    try {
      const { warnings } = await call("modify", { id, changes, unless_begun: true });
      return this.#finish(id, "was modified", warnings);
    } catch (error) {
      const isLate = error instanceof Refusal && error.code === "wrong-state";
      if (!isLate || (await this.#stillWaits())) throw error;
      return false;
    }
  }

  /**
   * @param {number} id
   * @param {string} done
   * @param {string[]} warnings
   */
  #finish(id, done, warnings) {
    this.#waiting = undefined;
    this.#editor.forget();
    if (!this.#editor.signal.aborted) location.hash = `#/jobs/${id}`;
    tellDone(`Job ${id} ${done}`, warnings);
    return true;
  }

  async #stillWaits() {
    const ids = [this.#editor.original?.id];
    const { jobs } = await call("jobs", { ids });
    if (this.#waiting && this.#notice(jobs[0])) this.#outlook.renew();
    return Boolean(this.#waiting);
  }

  /**
   * Returns whether the job no longer waits. The offer is a button of its own, and in another
   * place, so that a click which was meant to save changes cannot submit a job.
   * @param {Job | undefined} latest
   */
  #notice(latest) {
    const fate = fateOf(latest);
    if (!fate || !this.#waiting) return false;
    const { id, user } = this.#waiting;
    const offer =
      user === info.user &&
      button("Submit as a new job", () => this.#once(() => this.#create()), { class: "primary" });
    const text = `Job ${id} ${fate}, and only a job that waits can be modified here.`;
    const rest = offer ? " What the form holds can still run as a job of its own." : "";
    this.#fate.append(element("p", { class: "notice warning" }, text + rest));
    if (offer) this.#buttons.append(offer);
    if (document.activeElement === this.#submit) this.#fate.focus();
    this.#submit.hidden = true;
    this.#waiting = undefined;
    return true;
  }
}
