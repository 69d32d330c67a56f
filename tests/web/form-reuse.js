// Files, copies and changes. form.test.js runs these, so that they share its server and browser.

import assert from "node:assert/strict";
import fs from "node:fs";
import { field, fill, job, load, outlook, press, save, submit, task } from "./form-helpers.js";
import { USERS, needsRoot } from "./harness.js";

const WHOLE_OF_WEST = { command: "sleep 600", location: "west", cores: 2, limit: "1h" };

export function testReuse(web) {
  web.test("a job and a task are saved and loaded with nothing lost", async () => {
    const page = await web.open("#/new");
    const tasks = [
      { name: "fetch", command: "echo é", nodes: "1", sweep: { start: "1", end: "3" } },
      { after: { end: "fetch" }, command: "true", memory: null },
    ];
    const keys = { name: "kept", hold: "true", memory: "1G", environment: { A: "1" }, tasks };
    const text = `\ufeff${JSON.stringify({ ...keys, keep: "false" }, null, 1)}`.replaceAll(
      "\n",
      "\r\n",
    );
    await load(page, "Load a job…", Buffer.from(text, "utf16le"));
    await press(page, "Remove keep");
    await job(page).getByText("{A: 1}").waitFor();
    assert.equal(await field(task(page, 1), "Sweep").inputValue(), "1-3");
    const saved = await save(page, "Save to a file");
    const id = Number(await web.server.twinq(["submit", web.server.write("saved.yaml", saved)]));
    assert.deepEqual((await web.server.call("job", { id })).submission.job, keys);

    await load(page, "Load a task…", await save(page, "Save task 1 to a file"));
    await task(page, 3).waitFor();
    const third = { ...tasks[0], memory: "1G", environment: { A: "1" } };
    // Two tasks now have the name, and the second must wait for only the first.
    const all = [tasks[0], { ...tasks[1], after: ["end:1"] }, third];
    assert.deepEqual((await submit(web, page)).job, { ...keys, tasks: all });
  });

  web.test("a file that cannot be loaded is refused, and 200 tasks are folded", async () => {
    const page = await web.open("#/new");
    const jobOf = (count) =>
      JSON.stringify({ command: "true", hold_until: "2h", tasks: Array(count).fill({ cores: 1 }) });
    await fill(page, { "Job name": "mine" });
    for (const [content, cause] of [
      [Buffer.alloc(2 ** 20 + 1, " "), /over 1 MiB/],
      [Buffer.from("command: é", "latin1"), /save it as UTF-8/],
      ["comand: make", /comand/],
      [jobOf(1001), /at most 1,000 tasks/],
    ]) {
      await load(page, "Load a job…", content);
      await page.locator("#messages").getByText(cause).waitFor();
    }
    assert.equal(await field(page, "Job name").inputValue(), "mine");
    await load(page, "Load a job…", jobOf(200));
    await press(page, "Load job");
    await page.locator(".form-task").nth(199).waitFor();
    assert.equal(await page.locator("textarea").count(), 0);
    await page.locator("h3").getByText("Task 200").click();
    assert.equal(await page.locator("textarea").getAttribute("placeholder"), "true");
    await outlook(page, "It would wait because of a hold");
    await outlook(page, /start in (2 h|1 h \d+ min),/);
  });

  web.test("a copy has the original's surroundings, but not its holds", async () => {
    const script = web.server.write("run.sh", "#!/bin/sh\necho $WORD >copied\n");
    const words = [
      "submit",
      "--set",
      "hold=true",
      "--set",
      "mail_on=end",
      "--env",
      "WORD=again",
      "--limit",
      "5m",
      script,
    ];
    const id = Number(await web.server.twinq(words));
    const original = (await web.server.call("job", { id })).submission;
    const page = await web.open(`#/jobs/${id}/copy`);
    await fill(page, { "Job name": "twin" });
    await outlook(page, "no mail will be sent");
    const { id: copyId, ...copy } = await submit(web, page);
    await page.locator("#messages").getByText("no mail will be sent").waitFor();
    delete original.job.hold;
    assert.deepEqual(copy, { ...original, job: { ...original.job, name: "twin" } });
    await web.server.untilState(copyId, "finished");
    assert.equal(fs.readFileSync(`${web.server.folder}/copied`, "utf8"), "again\n");
  });

  web.test("another user's job is neither copied nor modified", needsRoot, async () => {
    const id = await web.server.submit({ command: "true", hold: true });
    const page = await web.open(`#/jobs/${id}/copy`, { user: USERS[0] });
    await page.getByText(`Only its owner may copy job ${id}`).waitFor();
    await page.goto(page.url().replace("copy", "modify"));
    await page.getByText(`Only its owner and operators may modify job ${id}`).waitFor();
    assert.equal(await page.locator("form").count(), 0);
  });

  web.test("a job that waits shows its start, and is modified until it begins", async () => {
    const blocker = await web.server.submit(WHOLE_OF_WEST);
    await web.server.untilState(blocker, "running");
    const id = await web.server.submit({
      ...WHOLE_OF_WEST,
      name: "old",
      priority: 3,
      fail_fast: true,
    });
    await web.page.clock.install();
    const page = await web.open(`#/jobs/${id}/modify`);
    await outlook(page, /would start in (1 h|5\d min), at \d.*lack of free cores/);
    await Promise.all([page.waitForRequest(/api\/preview/), page.clock.fastForward(30000)]);
    await fill(page, { "Job name": "new", Priority: "" });
    const [request, modified] = await Promise.all([
      page.waitForRequest(/api\/modify/),
      submit(web, page, "Save changes"),
    ]);
    assert.deepEqual(request.postDataJSON(), {
      id,
      changes: { name: "new", priority: null },
      unless_begun: true,
    });
    assert.deepEqual(
      [modified.id, modified.job],
      [id, { ...WHOLE_OF_WEST, name: "new", fail_fast: true }],
    );

    await page.goto(`${page.url()}/modify`);
    await press(page, "Add a task");
    await fill(task(page, 2), { Command: "true" });
    const first = { command: "sleep 600", cores: 2, limit: "1h", fail_fast: true };
    const grown = { name: "new", location: "west", tasks: [first, { command: "true" }] };
    assert.deepEqual((await submit(web, page, "Save changes")).job, grown);

    await page.goto(`${page.url()}/modify`);
    await fill(page, { "Job name": "late" });
    await page.route("**/api/modify", async (route) => {
      await web.server.call("cancel", { id: blocker, kill_delay_ms: 0 });
      await web.server.untilState(id, "running");
      await route.continue();
    });
    await press(page, "Save changes");
    await page.getByText(`Job ${id} has begun`).waitFor();
    const late = await submit(web, page, "Submit as a new job");
    assert.deepEqual([late.id, late.job], [id + 1, { ...grown, name: "late" }]);
    assert.equal((await web.server.job(id)).name, "new");
    await web.server.cancelAll();
  });
}
