import assert from "node:assert/strict";
import { describe } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { USERS, needsRoot, until, useWeb } from "./harness.js";

const MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
const LONG = { command: "sleep 600", cores: 4, limit: "1h" };

const rowOf = (page, id) =>
  page.locator("tbody tr", { has: page.locator(`[href="#/jobs/${id}"]`) });
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const shows = (page, id, text) => rowOf(page, id).getByText(text).first().waitFor();

function listed(page) {
  const links = page.locator("tbody a");
  return links.evaluateAll((all) => all.map((link) => parseInt(link.textContent)));
}

function untilListed(page, ids) {
  return until(async () => isDeepStrictEqual(await listed(page), ids), `it lists ${ids}`);
}

describe("the queue", () => {
  const web = useWeb();
  let running, waiting, blocked;

  web.test("it follows jobs from an empty queue, and shows names as text", async () => {
    const page = await web.open();
    await page.getByText("There are no active jobs.").waitFor();
    running = await web.server.submit({ ...LONG, name: MARKUP });
    waiting = await web.server.submit({ ...LONG, name: "Second-Fold" });
    blocked = await web.server.submit({ ...LONG, name: "third", after: [waiting] });
    await untilListed(page, [running, waiting, blocked]);
    await shows(page, running, "On box1");
    await shows(page, running, MARKUP);
    assert.equal(await page.locator("main img, main b").count(), 0);
    await shows(page, waiting, "a lack of free cores");
    await shows(page, waiting, /in (1 h|5\d min)/);
    await shows(page, blocked, `the success of job ${waiting}`);
    await shows(page, blocked, /^Blocked$/);
    await press(page, "Blocked 1");
    await untilListed(page, [blocked]);

    await page.setViewportSize({ width: 360, height: 700 });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  });

  web.test("a search is kept in the address", async () => {
    const page = await web.open();
    const field = page.getByLabel("Search jobs");
    await field.fill("second-f");
    await untilListed(page, [waiting]);
    await rowOf(page, waiting).getByRole("link").click();
    await field.waitFor({ state: "detached" });
    await page.goBack();
    await untilListed(page, [waiting]);
    assert.equal(await field.inputValue(), "second-f");
    await field.fill("9999");
    await page.getByText("no active jobs that match “9999”").waitFor();
  });

  web.test("the keyboard holds and releases, and keeps its place as rows move", async () => {
    const last = await web.server.submit(LONG);
    const page = await web.open();
    await untilListed(page, [running, waiting, last, blocked]);
    await page.getByRole("button", { name: `Hold job ${waiting}` }).press("Enter");
    await page.getByText(`Job ${waiting} was held.`).waitFor();
    await untilListed(page, [running, last, waiting, blocked]);
    await shows(page, waiting, /^Held$/);
    assert.equal((await web.server.job(waiting)).state, "held");
    await page.keyboard.press("Enter");
    await untilListed(page, [running, waiting, last, blocked]);
    assert.equal(await page.locator(":focus").getAttribute("aria-label"), `Hold job ${waiting}`);

    await press(page, `Cancel job ${last}`);
    await press(page, "Keep job");
    await press(page, `Cancel job ${last}`);
    assert.equal((await web.server.job(last)).state, "waiting");
    await press(page, "Cancel job");
    await untilListed(page, [running, waiting, blocked]);
    await press(page, "Finished 1");
    await shows(page, last, "Cancelled");
  });

  web.test("a user is offered actions only on that user's jobs", needsRoot, async () => {
    const [user] = USERS;
    await web.server.twinq(["submit", "--hold", "--", "true"], { user });
    const [{ id }] = (await web.server.call("jobs", { users: [user] })).jobs;
    const page = await web.open("#/queue", { user });
    await untilListed(page, [running, waiting, blocked, id]);
    assert.deepEqual(await page.locator("tbody button:visible").allTextContents(), [
      "Release",
      "Cancel",
    ]);
    await page.getByLabel("Only mine").check();
    await untilListed(page, [id]);
    await press(page, `Cancel job ${id}`);
    await press(page, "Cancel job");
    await page.getByText("You have no active jobs.").waitFor();
  });

  web.test("it says when the server is away, and recovers by itself", async () => {
    const page = await web.open();
    await untilListed(page, [running, waiting, blocked]);
    await web.server.stop();
    const notice = page.getByText("this page may be out of date");
    await notice.waitFor();
    await press(page, `Hold job ${waiting}`);
    await page.getByText(`Could not hold job ${waiting}`).waitFor();
    await web.server.start();
    await web.server.call("cancel", { id: blocked });
    await untilListed(page, [running, waiting]);
    assert.ok(await notice.isHidden());
  });

  web.test("a sweep shows how far it has come", async () => {
    await web.server.cancelAll();
    const id = await web.server.submit({ ...LONG, sweep: "1-3" });
    const page = await web.open();
    await shows(
      page,
      id,
      "0 of 3 completed, 1 running. The rest is held up by a lack of free cores",
    );
  });

  web.test("polling rests while the page is hidden", async () => {
    const page = await web.open();
    const counts = await page.evaluate(async () => {
      const { poll } = await import("./api.js");
      const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
      const setHidden = (value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      };
      let steps = 0;
      poll(async () => ++steps < 2, new AbortController().signal, { everyMs: 0 });
      setHidden(true);
      await pause();
      const whileHidden = steps;
      setHidden(false);
      return [whileHidden, steps];
    });
    assert.deepEqual(counts, [1, 2]);
  });

  web.test("a long queue comes in pages", async () => {
    const ids = [];
    while (ids.length < 52) ids.push(await web.server.submit({ command: "true", hold: true }));
    const page = await web.open("#/queue?group=blocked&page=9");
    await untilListed(page, ids.slice(50));
    await press(page, "Previous");
    await untilListed(page, ids.slice(0, 50));
    await page.getByText("1–50 of 52 jobs").waitFor();
    await page.goBack();
    await untilListed(page, ids.slice(50));
  });
});
