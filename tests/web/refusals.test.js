// What the server refuses a browser, whatever the page's own scripts would do.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { describe } from "node:test";
import { USERS, needsRoot, useWeb } from "./harness.js";

const HELD = { command: "true", hold: true };

/** The status that the page's own origin gets. */
function post(page, path, token, body) {
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const request = { method: "POST", headers, body: JSON.stringify(body) };
  return page.evaluate(async (given) => (await fetch(...given)).status, [path, request]);
}

describe("refusals", () => {
  const web = useWeb();
  const tokenOf = async (user) => (await web.server.twinq(["web", "--token"], { user })).trim();

  let stray;
  /** The harness's own tab may speak only to the server. */
  const strayPage = async () => (stray ??= await web.browser.newPage());

  web.test("without a valid sign-in, only the page's files are served", async () => {
    const page = await strayPage();
    for (const path of ["api/queue", "api/job?id=1", "metrics", "store.db"])
      assert.equal((await page.goto(`${web.server.origin}/${path}`)).status(), 401, path);
    assert.equal((await page.goto(`${web.server.origin}/`)).status(), 200);
    assert.equal(await post(page, "api/submit", "0.0", { submission: { job: HELD } }), 401);
  });

  web.test("a body over the limit is refused, and one under it is not", async () => {
    const [page, token] = [await web.open(), await tokenOf()];
    assert.equal(await post(page, "api/info", token, { text: "x".repeat(2_000_000) }), 200);
    assert.equal(await post(page, "api/info", token, { text: "x".repeat(3_000_000) }), 413);
  });

  web.test("a user cannot touch or read another's job", needsRoot, async () => {
    const id = await web.server.submit({ command: "echo secret" });
    await web.server.untilState(id, "finished");
    const [attempt] = (await web.server.call("attempts", { job: id })).attempts;
    const held = await web.server.submit(HELD);
    const [page, token] = [await web.open("#/queue", { user: USERS[0] }), await tokenOf(USERS[0])];
    assert.equal(await post(page, "api/output", token, { job: id, attempt: attempt.id }), 403);
    for (const operation of ["cancel", "release", "hold", "modify"])
      assert.equal(await post(page, `api/${operation}`, token, { id: held, changes: {} }), 403);
    assert.equal((await web.server.job(held)).state, "held");
  });

  web.test("another name for this machine is refused", async () => {
    const page = await strayPage();
    // Chromium takes every such name for loopback.
    const response = await page.goto(web.server.origin.replace("127.0.0.1", "other.localhost"));
    assert.equal(response.status(), 403);
    assert.match((await response.json()).message, /host's name/);
  });

  web.test("another origin can neither call the API nor frame the page", async (context) => {
    const other = http.createServer((request, response) => response.end("<!doctype html>"));
    context.after(() => other.close());
    await once(other.listen(0, "127.0.0.1"), "listening");
    const page = await strayPage();
    await page.goto(`http://127.0.0.1:${other.address().port}/`);
    const { origin } = web.server;

    const id = await web.server.submit(HELD);
    await assert.rejects(post(page, `${origin}/api/cancel`, await tokenOf(), { id }), /fetch/);
    assert.equal((await web.server.job(id)).state, "held");

    await page.setContent(`<iframe src="${origin}/"></iframe>`);
    assert.doesNotMatch(await page.frames()[1].title(), /twinq/);

    await page.setContent(`<form method="post" action="${origin}/api/cancel"><button>Go</form>`);
    const [response] = await Promise.all([page.waitForResponse(/cancel/), page.click("button")]);
    assert.equal(response.status(), 403);
  });
});
