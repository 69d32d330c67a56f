// The screen of one job.

import assert from "node:assert/strict";
import fs from "node:fs";
import { describe } from "node:test";
import { USERS, needsRoot, until, useWeb } from "./harness.js";

const SITE = "nodes:\n  box: {count: 2, cores: 4, memory: 4G}\nserver: {sample_interval: 1s}\n";

const gated = (gate) => `until [ -e ${gate} ]; do sleep 0.05; done`;
const region = (page, name) => page.getByRole("region", { name, exact: true });
const buttonNamed = (page, name) => page.getByRole("button", { name, exact: true });
const logOf = (page) => page.getByRole("group", { name: "Text of the output" });
const rowsOf = (page) => region(page, "Attempts").locator("tbody tr");
const column = (page, name) => rowsOf(page).locator(`[data-column="${name}"]`).allTextContents();

async function untilColumn(page, name, expected) {
  const reads = async () => String(await column(page, name)) === String(expected);
  await until(reads, `the column ${name} reads ${expected}`);
}

describe("a job's screen", () => {
  const web = useWeb(SITE);

  /** To save time, it makes the page poll often, as it does whenever it comes back into view. */
  async function openJob(id, options) {
    const page = await web.open(`#/jobs/${id}`, options);
    await page.evaluate(() => {
      window.hurrying = setInterval(
        () => document.dispatchEvent(new Event("visibilitychange")),
        300,
      );
    });
    return page;
  }

  async function openFinished(job) {
    const id = await web.server.submit(job);
    await web.server.untilState(id, "finished");
    return web.open(`#/jobs/${id}`);
  }

  web.test("its graph follows dependent tasks, and polling ends with the job", async () => {
    const id = await web.server.submit({
      name: "<b>genome</b>",
      tasks: [
        { name: "fetch", command: gated("fetched") },
        { name: "align", after: "fetch", sweep: "1-3", command: "echo part *" },
        { name: "alert", after: "failure:align", command: "true" },
      ],
    });
    const page = await web.open(`#/jobs/${id}`);
    await page.getByRole("heading", { name: `Job ${id}: <b>genome</b>` }).waitFor();
    const graph = page.getByRole("group", { name: "Task graph" });
    await buttonNamed(graph, "2. align: Waiting, 0 of 3 completed").waitFor();
    await buttonNamed(graph, "1. fetch: Running").focus();
    assert.equal(await graph.locator(".job-arrow").count(), 2);
    assert.deepEqual(await graph.locator("text").allTextContents(), ["on failure"]);
    assert.equal(await page.getByRole("link", { name: "Modify" }).count(), 0);

    web.server.write("fetched", "");
    await buttonNamed(graph, "2. align: Completed, 3 of 3 completed").waitFor();
    await buttonNamed(graph, "3. alert: Cancelled").waitFor();
    await page.getByRole("status").getByText("Completed", { exact: true }).waitFor();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await region(page, "Tasks").getByText("echo part *").waitFor();
    await untilColumn(page, "Index", [3, 2, 1]);
    await logOf(page).getByText("part 3").waitFor();
    await region(page, "CPU and memory").getByText("2. align, index 3, attempt 1").waitFor();

    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    await page.evaluate(() => fetch("icon.svg"));
    assert.deepEqual(requests, [`${web.server.origin}/icon.svg`]);
  });

  web.test("output grows as text, and leaves a reader who has scrolled back alone", async () => {
    const id = await web.server.submit({ command: gated("written"), stdout: "grows.txt" });
    const page = await openJob(id);
    await page.getByText("Nothing has been written here yet.").waitFor();
    const file = `${web.server.folder}/grows.txt`;
    await until(() => fs.existsSync(file), "the job has opened its output");
    const log = logOf(page);
    const write = async (text, shown) => {
      fs.appendFileSync(file, text);
      await log.getByText(shown).waitFor();
    };
    const fromEnd = () => log.evaluate((it) => it.scrollHeight - it.scrollTop - it.clientHeight);

    await write("<img src=x> \x1b[31mred\x1b[0m\r\n10%\r50%\r\x1b[3", "50%");
    await write("2m100%\x07\n", "100%");
    assert.equal(await log.textContent(), "<img src=x> red\n100%␇\n");
    assert.equal(await log.locator("*").count(), 0);
    await write(`${"line\n".repeat(200)}first end\n`, "first end");
    assert.ok((await fromEnd()) < 2);

    await log.evaluate((it) => {
      it.scrollTo(0, 40);
      getSelection().setBaseAndExtent(it.firstChild, 0, it.firstChild, 4);
    });
    await write("second end\n", "second end");
    assert.deepEqual(await log.evaluate((it) => [it.scrollTop, String(getSelection())]), [
      40,
      "<img",
    ]);
    fs.truncateSync(file);
    await write("anew\n", "anew");
    assert.equal(await log.textContent(), "anew\n");
    web.server.write("written", "");
  });

  web.test("long output is kept in bounds, and can be read back and forth", async () => {
    const page = await openFinished({ command: "seq -f 'é %g' 60000; echo oops >&2" });
    async function readsOn(first) {
      await until(
        async () => (await logOf(page).textContent()).startsWith(`é ${first}\n`),
        `the output starts at line ${first}`,
      );
      const lines = (await logOf(page).textContent()).trimEnd().split("\n");
      assert.ok(lines.length > 9000 && lines.length <= 10000, `${lines.length} lines`);
      assert.ok(lines.every((line, at) => line === `é ${first + at}`));
    }
    await readsOn(50002);
    for (const [step, first] of [
      ["Earlier", 45003],
      ["Start", 1],
      ["Later", 5001],
    ]) {
      await buttonNamed(page, step).click();
      await readsOn(first);
    }
    await logOf(page).evaluate((it) => it.scrollTo(0, it.scrollHeight));
    await readsOn(10001);
    await buttonNamed(page, "End").click();
    await readsOn(50002);
    await page.getByLabel("Stream").selectOption("stderr");
    await logOf(page).getByText("oops").waitFor();
  });

  web.test("a failure with no output shows its errors", async () => {
    const page = await openFinished({ command: "nonesuch" });
    await logOf(page).getByText("not found").waitFor();
    await page.getByLabel("Stream").selectOption("stdout");
    await page.getByText("Nothing was written here.").waitFor();
  });

  web.test("a job on two nodes has graphs and output for each", async () => {
    const command = `echo "from $TWINQ_VNODE"; ${gated("measured")}`;
    const id = await web.server.submit({
      command,
      nodes: 2,
      cores: 2,
      memory: "1G",
      run_on: "all",
    });
    const page = await openJob(id);
    await page.setViewportSize({ width: 360, height: 700 });
    for (const node of ["box1", "box2"]) {
      const cpu = page.getByRole("img", { name: new RegExp(`^CPU on ${node} .* of 2 cores`) });
      const memory = page.getByRole("img", { name: new RegExp(`^Memory on ${node} .* of 1 GiB`) });
      await cpu.getByText("asked for 2 cores").waitFor();
      await memory.getByText("asked for 1 GiB").waitFor();
      assert.match(
        await memory.locator(".job-line").getAttribute("d"),
        /^M0,100(V[\d.]+H[\d.]+)+$/,
      );
    }
    await page.getByText("As a table").first().click();
    await page.getByRole("group", { name: "Use of box1" }).getByText(/MiB/).first().waitFor();
    await page.getByLabel("Vnode").selectOption("Vnode 1 on box2");
    await logOf(page).getByText("from 1").waitFor();
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await page.route("**/api/usage", async (route) => {
      const { nodes } = await (await route.fetch()).json();
      const total = { ...nodes[0], node: "all 40 nodes", millicores: 80000, is_total: true };
      await route.fulfill({ json: { ok: true, nodes: [total, ...nodes], nodes_left_out: 38 } });
    });
    await page.getByRole("heading", { name: "Total of all 40 nodes" }).waitFor();
    await page.getByText("The total includes 38 nodes with no separate graphs.").waitFor();
    const ofOneNode = page.getByRole("img", { name: /^CPU on box1/ });
    await ofOneNode.getByText("1 core", { exact: true }).waitFor();
    web.server.write("measured", "");
  });

  web.test("it follows a retry, until an attempt is chosen", async () => {
    const command = `echo try $TWINQ_ATTEMPT; ${gated("try$TWINQ_ATTEMPT")}; exit 3`;
    const id = await web.server.submit({ command, retries: 2, stdout: "try-{attempt}.txt" });
    const page = await openJob(id);
    await logOf(page).getByText("try 1").waitFor();
    web.server.write("try1", "");
    await logOf(page).getByText("try 2").waitFor();
    assert.deepEqual(await column(page, "Outcome"), ["Running", "Failed"]);
    assert.deepEqual(await column(page, "Exit code"), ["", "3"]);

    await page.getByRole("button", { name: /^Show .*attempt 1$/ }).click();
    await logOf(page).getByText("try 1").waitFor();
    web.server.write("try2", "");
    web.server.write("try3", "");
    await page.getByText("Failed: exit code 3").waitFor();
    await page.getByRole("button", { name: /: Failed$/ }).waitFor();
    await untilColumn(page, "Attempt", [3, 2, 1]);
    assert.equal(await logOf(page).textContent(), "try 1\n");
    await page.getByLabel("Follow the latest").check();
    await logOf(page).getByText("try 3").waitFor();
  });

  web.test("many tasks and attempts come in pages", async () => {
    const never = Array(1100).fill({ after: 1 });
    const page = await openFinished({
      command: "true",
      tasks: [{ sweep: "1-12", command: "test * != 2" }, ...never],
    });
    await page.getByText("The graph is too large to draw.").waitFor();
    await region(page, "Tasks")
      .getByRole("button", { name: /^Task 1: / })
      .click();
    await untilColumn(page, "Index", [12, 11, 10, 9, 8, 7, 6, 5, 4, 3]);
    await buttonNamed(page, "Older").click();
    await untilColumn(page, "Index", [2, 1]);
    await page.getByLabel("Hide completed").check();
    await untilColumn(page, "Index", [2]);
    await buttonNamed(page, "Last").click();
    await buttonNamed(page, "Task 1101: Cancelled").waitFor();
    await page.getByLabel("Task number").fill("700");
    await page.keyboard.press("Enter");
    await untilColumn(page, "Task", ["Task 700"]);
  });

  web.test("a waiting job says why and until when, and can be held and cancelled", async () => {
    await web.server.cancelAll();
    const first = await web.server.submit({
      command: "sleep 600",
      nodes: 2,
      cores: 4,
      limit: "1h",
    });
    const second = await web.server.submit({ command: "true", limit: "1m" });
    const third = await web.server.submit({ command: "true", after: `end:${second}` });
    const page = await openJob(third);
    await page.getByText(`It waits for the end of job ${second}.`).getByRole("link").click();
    await page.getByText(/a lack of free cores.* forecast to start in (1 h|5\d min)/).waitFor();
    for (const name of ["Copy", "Modify"]) {
      const address = await page.getByRole("link", { name }).getAttribute("href");
      assert.equal(address, `#/jobs/${second}/${name.toLowerCase()}`);
    }
    await buttonNamed(page, `Hold job ${second}`).click();
    await page.getByText("Its owner holds it.").waitFor();
    await buttonNamed(page, "Task 1: Held").waitFor();
    await buttonNamed(page, `Cancel job ${second}`).click();
    await buttonNamed(page, "Cancel job").click();
    await page.getByText(/^Cancelled by /).waitFor();
    await rowsOf(page)
      .getByText(/^Not run/)
      .waitFor();
    await web.server.call("cancel", { id: first, kill_delay_ms: 0 });

    await page.goto(`${web.server.origin}/#/jobs/999999`);
    await page.getByRole("heading", { name: "Job 999999 is not known" }).waitFor();
  });

  web.test("a job from qsub shows its script", async () => {
    const script = Buffer.from("#!/bin/sh\r\necho é\n").toString("base64");
    const job = { command: "sh $TWINQ_SCRIPT", hold: true };
    const submission = { job, script, directory: web.server.folder };
    const page = await openJob((await web.server.call("submit", { submission })).id);
    assert.equal(await region(page, "Tasks").locator("pre").textContent(), "#!/bin/sh\necho é\n");
  });

  web.test("another user sees neither command nor output nor actions", needsRoot, async () => {
    const id = await web.server.submit({ command: `echo secret; ${gated("seen")}` });
    const page = await openJob(id, { user: USERS[0] });
    await page.getByText("This job belongs to root. Only its owner and operators").waitFor();
    await page.getByRole("img", { name: /^CPU on / }).waitFor();
    assert.doesNotMatch(await page.getByRole("main").innerText(), /secret|Cancel|Copy|Modify/);
    web.server.write("seen", "");
  });

  web.test("it tells the age of many tasks' states", async () => {
    const tasks = Array(10000).fill({ cores: 1 });
    const id = await web.server.submit({ command: "true", hold: true, tasks });
    await web.page.clock.install();
    const page = await openJob(id);
    await buttonNamed(page, "Task 1: Held").waitFor();
    await page.clock.fastForward(5100);
    await page.getByText(/^These states are \d+ s old/).waitFor();
  });
});
