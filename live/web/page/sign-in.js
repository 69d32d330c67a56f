// Signs in and out, and fills the header.

import { Refusal, apiEvents, call, poll } from "./api.js";
import { byId, setText } from "./dom.js";
import { complain, showAway } from "./notices.js";
import { getToken, info, onTokenElsewhere, setInfo, setToken } from "./session.js";

/**
 * `onSignedOut` is called only when that was asked for, and not when a token is refused.
 * @type {{onSignedIn: () => void, onSignedOut: () => void}}
 */
let listeners;
let asking = new AbortController();

/** @param {boolean} isSignedIn */
function showParts(isSignedIn) {
  for (const id of ["navigation", "account", "screen"]) byId(id).hidden = !isSignedIn;
  byId("sign-in").hidden = isSignedIn;
}

/** @param {string} reason */
function askForLink(reason) {
  asking.abort();
  setToken(null);
  showAway(false);
  showParts(false);
  setText(byId("sign-in-reason"), reason);
  byId("sign-in").focus();
}

/**
 * If the address is a sign-in link, keeps its token and puts `address` in its place.
 * @param {string} address
 */
export function takeLink(address) {
  const token = /^#sign-in=(.*)$/.exec(location.hash)?.[1];
  if (token === undefined) return false;
  setToken(token);
  history.replaceState(null, "", address || "#/queue");
  return true;
}

/** Asks the server whose the token is, until it answers. */
export function signIn() {
  if (!getToken()) return askForLink("You are not signed in.");
  asking.abort();
  asking = new AbortController();
  const { signal } = asking;
  poll(async () => {
    setInfo(await call("info", {}, signal));
    setText(byId("cluster-name"), info.name ?? "twinq");
    setText(byId("user-name"), info.is_operator ? `${info.user} (operator)` : info.user);
    showParts(true);
    listeners.onSignedIn();
    return false;
  }, signal);
}

async function signOut() {
  try {
    await call("sign-out");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.status !== 401) complain(`Your sign-in link still works, since ${error.message}.`);
  }
  listeners.onSignedOut();
  askForLink("You have signed out.");
}

/** @param {typeof listeners} given */
export function watchSignIn(given) {
  listeners = given;
  byId("sign-out").addEventListener("click", signOut);
  onTokenElsewhere(signIn);
  apiEvents.addEventListener("signed-out", () =>
    askForLink("Your sign-in link is not valid, has run out or was withdrawn."),
  );
}
