// Shows the screen that the address names, to whoever is signed in.

import { Refusal } from "./api.js";
import { showCluster } from "./cluster.js";
import { byId, element, setAttributes } from "./dom.js";
import { showForm } from "./form.js";
import { showJob } from "./job.js";
import { showQueue } from "./queue.js";
import { info } from "./session.js";
import { signIn, takeLink, watchSignIn } from "./sign-in.js";

/**
 * `id` is 0 where the address names no job, and `query` is what follows its "?".
 * @typedef {{id: number, mode: "new" | "copy" | "modify", query: URLSearchParams}} Params
 */
/**
 * Fills `container`, which is empty and in the document. `signal` is aborted when the user leaves.
 * @typedef {(container: HTMLElement, params: Params, signal: AbortSignal) => unknown} Screen
 */

/** @type {{path: RegExp, title: string, show: Screen, mode?: Params["mode"]}[]} */
const ROUTES = [
  { path: /^\/queue$/, title: "Queue", show: showQueue },
  { path: /^\/cluster$/, title: "Cluster", show: showCluster },
  { path: /^\/new$/, title: "New job", show: showForm },
  { path: /^\/jobs\/(\d{1,15})$/, title: "Job", show: showJob },
  { path: /^\/jobs\/(\d{1,15})\/copy$/, title: "Copy job", show: showForm, mode: "copy" },
  { path: /^\/jobs\/(\d{1,15})\/modify$/, title: "Modify job", show: showForm, mode: "modify" },
];

const screen = byId("screen");
let leaving = new AbortController();
/** Whose screen it is, and at what address. It is only hidden while a sign-in is renewed. */
let shown = { user: "", address: "" };

function endScreen() {
  leaving.abort();
  leaving = new AbortController();
  screen.replaceChildren();
  shown = { user: "", address: "" };
}

/**
 * Ends the present screen, and returns the container of the next.
 * @param {string} title
 */
function clearScreen(title) {
  endScreen();
  shown = { user: info.user, address: location.hash };
  document.title = `${title} · ${info.name ?? "twinq"}`;
  setAttributes(screen, { "aria-label": title });
  screen.focus({ preventScroll: true });
  scrollTo(0, 0);
  return screen.appendChild(element("div"));
}

async function showScreen() {
  const [, named = "", query] = /^#([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  const path = named.replace(/\/$/, "") || "/queue";
  for (const link of byId("navigation").children)
    setAttributes(link, { "aria-current": link.getAttribute("href") === `#${path}` && "page" });
  const route = ROUTES.find((each) => each.path.test(path));
  if (!route) {
    const back = element("a", { href: "#/queue" }, "Go to the queue");
    const text = element("p", {}, "Nothing is at this address. ", back, ".");
    const panel = element(
      "section",
      { class: "panel lone" },
      element("h1", {}, "No such page"),
      text,
    );
    clearScreen("No such page").append(panel);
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

watchSignIn({
  onSignedIn() {
    if (shown.user !== info.user || shown.address !== location.hash) showScreen();
  },
  onSignedOut: endScreen,
});
addEventListener("hashchange", ({ oldURL }) => {
  if (takeLink(new URL(oldURL).hash)) signIn();
  else if (!screen.hidden) showScreen();
});
takeLink("");
signIn();
