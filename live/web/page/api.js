// Calls the operations of docs/web-api.md, once or again and again.

/** @import {Field, Replies} from "./api-types.js" */
import { complain, showAway } from "./notices.js";
import { getToken } from "./session.js";

const POLL_MS = 1500;
const PATIENCE_MS = 60_000;
const LONGEST_CLICK_MS = 1000;

/** Gets the event "signed-out" when the server does not take the token. */
export const apiEvents = new EventTarget();

/** `code` is the reply's `error`. With no reply it is "unavailable", and `status` is 0. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {{error: string, message: string, field?: Field}} reply
   */
  constructor(status, { error, message, field }) {
    super(message);
    this.status = status;
    this.code = error;
    this.field = field;
  }
}

/** @type {Promise<unknown>} */
let clickEnded = Promise.resolve();
addEventListener("pointerdown", () => {
  clickEnded = new Promise((resolve) => {
    addEventListener("pointerup", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, LONGEST_CLICK_MS);
  });
});

/**
 * @param {string} operation
 * @param {object} request
 * @param {AbortSignal} [signal]
 */
async function exchange(operation, request, signal) {
  const patience = AbortSignal.timeout(PATIENCE_MS);
  let status = 0;
  try {
    const response = await fetch(`api/${operation}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${getToken()}`, "Content-Type": "application/json" },
      body: JSON.stringify(request),
      signal: signal ? AbortSignal.any([signal, patience]) : patience,
    });
    status = response.status;
    return { status, reply: await response.json() };
  } catch {
    // A proxy's own refusals are not JSON.
    const reply =
      status === 413
        ? { error: "bad-request", message: "the request is too large" }
        : { error: "unavailable", message: "the server is not answering" };
    return { status, reply };
  }
}

/**
 * Throws a Refusal, or the signal's reason once that is aborted. A reply waits for the end of a
 * click, so that what it changes cannot move from under the pointer.
 * @template {keyof Replies} Operation
 * @param {Operation} operation
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Replies[Operation]>}
 */
export async function call(operation, request = {}, signal) {
  const token = getToken();
  if (!token) throw new Refusal(401, { error: "not-signed-in", message: "you are not signed in" });
  const { status, reply } = await exchange(operation, request, signal);
  await clickEnded;
  signal?.throwIfAborted();
  if (reply.error !== "unavailable") showAway(false);
  if (reply.ok) return reply;
  if (status === 401 && token === getToken()) apiEvents.dispatchEvent(new Event("signed-out"));
  throw new Refusal(status, reply);
}

/**
 * Runs `step` now, and again `everyMs` after each run ends, until it returns false or `signal` is
 * aborted. It rests while the page is hidden. A server that is away or busy is tried again; other
 * refusals go to `onRefusal`, and polling goes on.
 * @param {() => Promise<boolean | void>} step
 * @param {AbortSignal} signal
 * @param {{everyMs?: number, onRefusal?: (refusal: Refusal) => void}} options
 * @returns {() => void} Runs it again as soon as it is not running, even if it had returned false.
 */
export function poll(step, signal, { everyMs = POLL_MS, onRefusal } = {}) {
  let timer = 0;
  let isRunning = false;
  let isDue = false;
  let isDone = false;
  let lastComplaint = "";

  /** @param {unknown} error */
  function handle(error) {
    if (!(error instanceof Refusal)) reportError(error);
    else if (error.code === "unavailable") showAway(true);
    else if (error.code === "too-many" || error.status === 401) return;
    else if (onRefusal) onRefusal(error);
    else if (error.message !== lastComplaint) complain((lastComplaint = error.message));
  }

  async function run() {
    clearTimeout(timer);
    isDue = isRunning;
    if (isRunning || signal.aborted) return;
    isDone = false;
    if (document.hidden) return;
    isRunning = true;
    try {
      isDone = (await step()) === false;
    } catch (error) {
      if (!signal.aborted) handle(error);
    }
    isRunning = false;
    if (isDue || !isDone) timer = setTimeout(run, isDue ? 0 : everyMs);
  }

  document.addEventListener("visibilitychange", () => isDone || run(), { signal });
  run();
  return run;
}
