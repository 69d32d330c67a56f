// The screen that creates, copies and modifies a job.

/** @import {Choices, Job, Replies} from "./api-types.js" */
/** @import {Params} from "./app.js" */
/** @import {Draft, Keys} from "./form-model.js" */
import { confirmFirst } from "./actions.js";
import { call, poll } from "./api.js";
import { button, element } from "./dom.js";
import { fieldsAndDetails, idOf, keptList, otherKeys } from "./form-controls.js";
import { JOB_FIELDS } from "./form-fields.js";
import { chooseFile, saveFile } from "./form-files.js";
import { draftOf, isBlank, isMap, jobOf, pick, withoutHolds } from "./form-model.js";
import { Sender } from "./form-send.js";
import { tasksSection } from "./form-tasks.js";
import { plural } from "./format.js";
import { announce, complain, tellDone } from "./notices.js";
import { info } from "./session.js";

const FIRST_CONTROL = `${idOf()}-name`;

/** @param {Params} params */
function titleOf({ mode, id }) {
  return { new: "New job", copy: `Copy job ${id}`, modify: `Modify job ${id}` }[mode];
}

/**
 * Why the form cannot start from that job, if it cannot. An operator sees any job, but a copy would
 * run its commands with the operator's rights.
 * @param {Params["mode"]} mode
 * @param {Replies["job"]} reply
 */
function obstacleTo(mode, { job, submission }) {
  if (job.slurm_job) return `Job ${job.id} was sent to Slurm, which has its script.`;
  if (mode === "copy" && job.user !== info.user) return `Only its owner may copy job ${job.id}.`;
  return submission ? undefined : `Only its owner and operators may ${mode} job ${job.id}.`;
}

/** What the parts of the form share. */
export class Editor {
  /** @type {Draft} */
  draft;
  /** @type {Job | undefined} */
  original;
  /**
   * The original's submission, less its job.
   * @type {Keys}
   */
  surroundings;
  #job;
  #storageKey;
  #fields = element("div");
  #sender;
  #hasStorageFailed = false;

  /**
   * Throws a RangeError if the job has too many tasks.
   * @param {Params} params
   * @param {Choices} choices
   * @param {Replies["job"] | undefined} reply
   * @param {AbortSignal} signal
   */
  constructor({ mode, id }, choices, reply, signal) {
    this.mode = mode;
    this.choices = choices;
    this.signal = signal;
    this.original = reply?.job;
    this.surroundings = pick(reply?.submission ?? {}, (key) => key !== "job");
    this.#job = reply?.submission?.job ?? { tasks: [{}] };
    this.#storageKey = `twinq-draft:${location.pathname}:${info.user}:${mode}:${id}`;
    const stored = sessionStorage.getItem(this.#storageKey);
    this.draft = stored ? JSON.parse(stored) : this.#freshDraft();
    if (stored && !isBlank(this.draft)) announce("This is the draft that you left.");
    this.#sender = new Sender(this);
    this.element = element("form", { autocomplete: "off" }, this.#fields, this.#sender.element);
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#sender.send();
    });
    this.element.addEventListener("keydown", (event) => {
      const isInField = event.target instanceof Element && event.target.matches("input, select");
      if (event.key === "Enter" && isInField && !event.isComposing) event.preventDefault();
    });
    this.#build();
  }

  /** After a key of the draft has changed. */
  edited() {
    this.#store();
    this.#sender.edited();
  }

  /** After a fold has opened or closed, which alone is not worth keeping a draft for. */
  folded() {
    if (this.#isEdited()) this.#store();
  }

  /**
   * After a change to what the draft is made of.
   * @param {string} focusId
   */
  rebuild(focusId) {
    this.#build();
    document.getElementById(focusId)?.focus();
    this.edited();
  }

  forget() {
    sessionStorage.removeItem(this.#storageKey);
  }

  async startOver() {
    const source = this.original ? `job ${this.original.id} as it was` : "nothing";
    if (!(await this.#mayReplace(`The form will start again from ${source}.`, "Start over")))
      return;
    this.draft = this.#freshDraft();
    this.rebuild(FIRST_CONTROL);
    this.forget();
  }

  loadJob() {
    chooseFile("job", this.signal, async (job, warnings) => {
      const loaded = draftOf(job);
      if (!(await this.#mayReplace("The file's job will take its place.", "Load job"))) return;
      this.draft = { ...loaded, baseline: this.draft.baseline, dropped: this.draft.dropped };
      this.rebuild(FIRST_CONTROL);
      tellDone("The job was loaded", warnings);
    });
  }

  async saveJob() {
    const left = Object.keys(this.#keptSurroundings()).join(", ");
    const isSaved = await saveFile("job", jobOf(this.draft));
    if (isSaved && left) tellDone("The job was saved", [`a job file lacks the original's ${left}`]);
  }

  #isEdited() {
    return sessionStorage.getItem(this.#storageKey) !== null || this.#hasStorageFailed;
  }

  #freshDraft() {
    const draft = draftOf(this.mode === "copy" ? withoutHolds(this.#job) : this.#job);
    if (this.mode === "modify") draft.baseline = structuredClone(jobOf(draft));
    return draft;
  }

  #store() {
    try {
      sessionStorage.setItem(this.#storageKey, JSON.stringify(this.draft));
    } catch {
      this.forget();
      if (!this.#hasStorageFailed)
        complain("The browser has no room for this draft, so it is lost if you leave the form.");
      this.#hasStorageFailed = true;
    }
  }

  /**
   * @param {string} text
   * @param {string} yes
   */
  async #mayReplace(text, yes) {
    const question = { title: "Discard what was typed?", text, yes, no: "Keep it" };
    return !this.#isEdited() || isBlank(this.draft) || confirmFirst(question);
  }

  #keptSurroundings() {
    return pick(this.surroundings, (key) => !this.draft.dropped.includes(key));
  }

  #surroundingsList() {
    const keys = this.#keptSurroundings();
    if (isMap(keys.environment))
      keys.environment = plural(Object.keys(keys.environment).length, "variable");
    if (keys.script) keys.script = "as it was submitted";
    if (typeof keys.umask === "number") keys.umask = keys.umask.toString(8).padStart(3, "0");
    const remove = (/** @type {string} */ key) => {
      this.draft.dropped.push(key);
      this.rebuild(FIRST_CONTROL);
    };
    return keptList({
      id: "form-original",
      title: `Kept from how job ${this.original?.id} was submitted`,
      keys,
      remove: this.mode === "copy" ? remove : undefined,
    });
  }

  #build() {
    const owner = { id: idOf(), keys: this.draft.keys };
    this.#fields.replaceChildren(
      element(
        "div",
        { class: "panel", role: "group", "aria-label": "Job" },
        ...fieldsAndDetails(this, owner, JOB_FIELDS, this.draft),
        otherKeys(this, owner, JOB_FIELDS, "Other settings of the job, and defaults for its tasks"),
        this.#surroundingsList(),
      ),
      tasksSection(this),
    );
  }
}

/**
 * @param {HTMLElement} container
 * @param {Params} params
 * @param {AbortSignal} signal
 */
export function showForm(container, params, signal) {
  const heading = element("div", { class: "heading" }, element("h1", {}, titleOf(params)));
  container.classList.add("form-screen");
  container.append(heading);
  const leaving = new AbortController();
  /** @param {{message: string}} obstacle */
  function giveUp({ message }) {
    container.append(element("p", { class: "notice danger", role: "alert" }, message));
    leaving.abort();
  }
  /** @param {Editor} editor */
  function show(editor) {
    const tools = [
      button("Load a job…", () => editor.loadJob()),
      button("Save to a file", () => editor.saveJob()),
      button("Start over", () => editor.startOver()),
    ];
    heading.append(element("div", { class: "row" }, ...tools));
    container.append(editor.element);
  }
  async function load() {
    const [choices, reply] = await Promise.all([
      call("choices", {}, signal),
      params.mode === "new" ? undefined : call("job", { id: params.id }, signal),
    ]);
    const message = reply && obstacleTo(params.mode, reply);
    try {
      if (message) giveUp({ message });
      else show(new Editor(params, choices, reply, signal));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      giveUp(error);
    }
    return false;
  }
  poll(load, AbortSignal.any([signal, leaving.signal]), { onRefusal: giveUp });
}
