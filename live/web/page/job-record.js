// Reads a job and its tasks, asking no more of the server than the screen needs.

/** @import {Job, QueuedJob, Replies, Surveyed, Task} from "./api-types.js" */
import { call } from "./api.js";

/** The server schedules nothing while it writes out tasks, so many are read less often. */
const MOST_TASKS = 5000;
const REST_MS_A_TASK = 2;
const MOST_ENDINGS = 200;

export class JobRecord {
  job = /** @type {Job} */ ({});
  /** @type {Task[]} */
  tasks = [];
  /** @type {Replies["job"]["submission"]} */
  submission;
  /** @type {QueuedJob | undefined} The job as the queue has it, while any of it waits */
  queued;
  /** @type {Surveyed} */
  survey = {};

  /** How much older `tasks` are than `job` */
  tasksAgeMs = 0;

  #tasksReadMs = 0;
  /** @type {Map<number, string | undefined>} */
  #outcomes = new Map();
  #hasAllOutcomes = false;
  #failedWhenRead = 0;

  /**
   * @param {number} id
   * @param {AbortSignal} signal
   */
  constructor(id, signal) {
    this.id = id;
    this.signal = signal;
  }

  async read() {
    if (this.job.state === "finished") return;
    const ageMs = performance.now() - this.#tasksReadMs;
    if (ageMs < (this.job.task_count ?? 0) * REST_MS_A_TASK) {
      const [job] = (await call("jobs", { ids: [this.id] }, this.signal)).jobs;
      if (job && job.state !== "finished") {
        Object.assign(this, { job, tasksAgeMs: ageMs });
        return;
      }
    }
    const request = { id: this.id, most_tasks: MOST_TASKS };
    const { job, tasks, submission } = await call("job", request, this.signal);
    await this.#readOutcomes(job);
    Object.assign(this, { job, tasks, submission, tasksAgeMs: 0 });
    this.#tasksReadMs = performance.now();
  }

  /**
   * A task's counts do not tell a failure from a cancellation. Its attempts do.
   * @param {Job} job
   */
  async #readOutcomes(job) {
    const failed = job.instances?.failed ?? 0;
    if (failed === this.#failedWhenRead) return;
    const request = { job: this.id, latest: MOST_ENDINGS, without_completed: true };
    const { attempts, next } = await call("attempts", request, this.signal);
    for (const { task, outcome, is_final } of attempts)
      if (is_final && (outcome !== "cancelled" || !this.#outcomes.has(task)))
        this.#outcomes.set(task, outcome);
    this.#hasAllOutcomes = !next;
    this.#failedWhenRead = failed;
  }

  /**
   * How a task that did not complete has ended, if that is known.
   * @param {number} task
   */
  outcomeOf(task) {
    return this.#outcomes.get(task) ?? (this.#hasAllOutcomes ? "cancelled" : undefined);
  }

  /** Whether some of it has still to start. */
  get waits() {
    const { total = 1, running = 0, completed = 0, failed = 0 } = this.job.instances ?? {};
    const { state, is_ending } = this.job;
    return state !== "finished" && !is_ending && running + completed + failed < total;
  }

  async readPlaceInQueue() {
    const reply = this.waits ? await call("queue", { id: this.id }, this.signal) : undefined;
    this.queued = reply?.jobs[0];
    this.survey = reply ?? {};
  }
}
