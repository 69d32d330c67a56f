// Signs in, fills the header, and shows the screen that the address names.

import { Refusal, apiEvents, call, poll } from "./api.js";
import { showCluster } from "./cluster.js";
import { byId, element, setAttributes, setText } from "./dom.js";
import { complain } from "./notices.js";
import { showQueue } from "./queue.js";
import { getToken, info, setInfo, setToken } from "./session.js";

/**
 * `id` is 0 where the address names no job, and `query` is what follows its "?".
 * @typedef {{id: number, mode: "new" | "copy" | "modify", query: URLSearchParams}} Params
 */
/**
 * Fills `container`, which is empty and in the document. `signal` is aborted when the user leaves.
 * @typedef {(container: HTMLElement, params: Params, signal: AbortSignal) => unknown} Screen
 */

/** @type {Screen} */
const showJob = (...all) => import("./job.js").then((module) => module.showJob(...all));
/** @type {Screen} */
const showForm = (...all) => import("./form.js").then((module) => module.showForm(...all));

/** @type {{path: RegExp, title: string, show: Screen, mode?: Params["mode"]}[]} */
const ROUTES = [
  { path: /^\/queue$/, title: "Queue", show: showQueue },
  { path: /^\/cluster$/, title: "Cluster", show: showCluster },
  { path: /^\/new$/, title: "New job", show: showForm },
  { path: /^\/jobs\/(\d{1,15})$/, title: "Job", show: showJob },
  { path: /^\/jobs\/(\d{1,15})\/copy$/, title: "Copy job", show: showForm, mode: "copy" },
  { path: /^\/jobs\/(\d{1,15})\/modify$/, title: "Modify job", show: showForm, mode: "modify" },
];

const main = byId("screen");
let leaving = new AbortController();
let isSignedIn = false;

/**
 * Ends the present screen, and returns the container of the next.
 * @param {string} title
 */
function clearScreen(title) {
  leaving.abort();
  leaving = new AbortController();
  document.title = `${title} · ${info.name ?? "twinq"}`;
  setAttributes(main, { "aria-label": title });
  const container = element("div");
  main.replaceChildren(container);
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  return container;
}

/**
 * @param {string} title
 * @param {HTMLElement[]} content
 */
function showPanel(title, ...content) {
  const heading = element("h1", {}, title);
  clearScreen(title).append(element("section", { class: "panel lone" }, heading, ...content));
}

async function showScreen() {
  const [, named = "", query] = /^#([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  const path = named.replace(/\/$/, "") || "/queue";
  for (const link of byId("navigation").children)
    setAttributes(link, { "aria-current": link.getAttribute("href") === `#${path}` && "page" });
  const route = ROUTES.find((each) => each.path.test(path));
  if (!route) {
    const back = element("a", { href: "#/queue" }, "Go to the queue");
    showPanel("No such page", element("p", {}, "Nothing is at this address. ", back, "."));
    return;
  }
  const id = Number(route.path.exec(path)?.[1] ?? 0);
  const container = clearScreen(id ? `${route.title} ${id}` : route.title);
  const { signal } = leaving;
  const params = { id, mode: route.mode ?? "new", query: new URLSearchParams(query) };
  try {
    await route.show(container, params, signal);
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof Refusal)) throw error;
    container.append(element("p", { class: "notice danger", role: "alert" }, error.message));
  }
}

/** @param {boolean} value */
function setSignedIn(value) {
  isSignedIn = value;
  byId("navigation").hidden = byId("account").hidden = !value;
}

/** @param {string} why */
function showSignIn(why) {
  setToken(null);
  setSignedIn(false);
  showPanel(
    "Sign in",
    element(
      "p",
      {},
      `${why} To sign in, run this on the cluster and open the link that it prints:`,
    ),
    element("pre", {}, "twinq web"),
    element("p", { class: "hint" }, "The link is private. Whoever has it can act as you."),
  );
}

function signIn() {
  setSignedIn(false);
  if (!getToken()) {
    showSignIn("You are not signed in.");
    return;
  }
  clearScreen("Signing in").append(element("p", { class: "empty" }, "Signing in…"));
  const { signal } = leaving;
  poll(async () => {
    setInfo(await call("info", {}, signal));
    setText(byId("cluster-name"), info.name ?? "twinq");
    setText(byId("user-name"), info.is_operator ? `${info.user} (operator)` : info.user);
    setSignedIn(true);
    showScreen();
  }, signal);
}

async function signOut() {
  try {
    await call("sign-out");
    showSignIn("You have signed out.");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.status === 401) return;
    showSignIn("You have signed out of this browser.");
    complain(`Your sign-in link still works, since ${error.message}.`);
  }
}

function followAddress() {
  const token = /^#sign-in=(.*)$/.exec(location.hash)?.[1];
  if (token !== undefined) {
    setToken(token);
    history.replaceState(null, "", "#/queue");
  }
  if (isSignedIn && token === undefined) showScreen();
  else signIn();
}

apiEvents.addEventListener("signed-out", () =>
  showSignIn("Your sign-in link is not valid, has run out or was withdrawn."),
);
byId("sign-out").addEventListener("click", signOut);
addEventListener("hashchange", followAddress);
followAddress();
