// Who is signed in, and what time the server has.

/** @import {Info} from "./api-types.js" */

// A proxy may put several clusters under one origin.
const TOKEN_KEY = `twinq-token:${new URL(".", location.href).pathname}`;

/** What the server last said of itself and of the user. Screens are shown only once it has. */
export let info = /** @type {Info} */ ({});
let serverAheadMs = 0;

/** @param {Info} latest */
export function setInfo(latest) {
  info = latest;
  serverAheadMs = latest.now_ms - Date.now();
}

/** By the server's clock, which the browser's need not agree with. */
export function nowMs() {
  return Date.now() + serverAheadMs;
}

export function getToken() {
  return localStorage.getItem(TOKEN_KEY);
}

/** @param {() => void} listener Called when another tab of this browser signs in or out */
export function onTokenElsewhere(listener) {
  addEventListener("storage", ({ key }) => key === TOKEN_KEY && listener());
}

/** @param {string | null} token */
export function setToken(token) {
  if (token === null) localStorage.removeItem(TOKEN_KEY);
  else localStorage.setItem(TOKEN_KEY, token);
}

/**
 * Whether the user is the job's owner or an operator. This only chooses what to offer.
 * @param {{user: string}} job
 */
export function mayManage(job) {
  return Boolean(info.is_operator) || job.user === info.user;
}
