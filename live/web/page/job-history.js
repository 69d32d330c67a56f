// One page of a job's attempts, the latest first. It asks only for what may have changed.

/** @import {Attempt} from "./api-types.js" */
import { call } from "./api.js";

/** @typedef {{job: number, task?: number, without_completed: boolean}} Filter */

const ATTEMPTS_A_PAGE = 10;
/** Each request looks at up to 1,000 attempts. A longer search goes on at the next poll. */
const MOST_REQUESTS = 10;

export class AttemptPage {
  /** @type {Attempt[]} */
  attempts = [];
  /** Whether attempts before `#olderThan` have still to be looked at. */
  hasOlder = true;
  /** @type {number | undefined} */
  #olderThan;
  /** @type {number | undefined} */
  #newest;

  /**
   * @param {Filter} filter
   * @param {AbortSignal} signal
   * @param {AttemptPage} [newer] The page before this one
   */
  constructor(filter, signal, newer) {
    this.filter = filter;
    this.signal = signal;
    this.newer = newer;
    this.#olderThan = newer?.attempts.at(-1)?.id;
  }

  get isFilled() {
    return !this.hasOlder || this.attempts.length === ATTEMPTS_A_PAGE;
  }

  /**
   * @param {Attempt} [other] One that need not be on the page
   * @returns {Promise<Attempt | undefined>} `other` as it is now
   */
  async read(other) {
    const renewed = await this.#readUnfinished(other);
    if (!this.newer && this.#newest !== undefined) await this.#readNewer();
    for (let count = 0; count < MOST_REQUESTS && !this.isFilled; count++) await this.#readOlder();
    return renewed;
  }

  /** @param {Attempt | undefined} other */
  async #readUnfinished(other) {
    const ids = [...this.attempts, ...(other ? [other] : [])]
      .filter(({ state }) => state !== "finished")
      .map(({ id }) => id);
    if (ids.length === 0) return other;
    const { attempts } = await call("attempts", { ids }, this.signal);
    const renew = (/** @type {Attempt} */ old) => attempts.find(({ id }) => id === old.id) ?? old;
    this.attempts = this.attempts
      .map(renew)
      .filter(({ outcome }) => !(this.filter.without_completed && outcome === "completed"));
    return other && renew(other);
  }

  async #readNewer() {
    const request = { ...this.filter, latest: ATTEMPTS_A_PAGE, after: this.#newest };
    const { attempts, next, newest } = await call("attempts", request, this.signal);
    this.#newest = newest ?? this.#newest;
    // With `next`, there is a gap between these and the ones in hand.
    const all = next ? attempts : [...attempts, ...this.attempts];
    this.attempts = all.slice(0, ATTEMPTS_A_PAGE);
    if (!next && all.length <= ATTEMPTS_A_PAGE) return;
    this.hasOlder = true;
    this.#olderThan = next ?? this.attempts.at(-1)?.id;
  }

  async #readOlder() {
    const latest = ATTEMPTS_A_PAGE - this.attempts.length;
    const request = { ...this.filter, latest, before: this.#olderThan };
    const { attempts, next, newest } = await call("attempts", request, this.signal);
    this.#newest ??= newest ?? 0;
    this.attempts = [...this.attempts, ...attempts];
    this.hasOlder = next !== undefined;
    this.#olderThan = next;
  }
}
