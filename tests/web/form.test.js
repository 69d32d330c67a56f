// The form that creates, copies and modifies a job.

import assert from "node:assert/strict";
import { describe } from "node:test";
import {
  SITE,
  field,
  fill,
  job,
  load,
  optionsOf,
  outlook,
  press,
  shownJob,
  submit,
  task,
  unfold,
} from "./form-helpers.js";
import { testReuse } from "./form-reuse.js";
import { until, useWeb } from "./harness.js";

function addImages(server) {
  for (const image of ["east/trainer", "east/debian", "west/debian"])
    server.write(`images/${image}.sif`, "");
  const store = (name) => `${name}: ${server.folder}/images/${name}`;
  server.write("site.yaml", `${SITE}server:\n  images: {${store("east")}, ${store("west")}}\n`);
}

/** Presses Tab until the focus is on the control of that name, which must lie ahead. */
async function tabTo(page, name) {
  const focused = () =>
    page.locator(":focus").evaluate((each) => (each.labels?.[0] ?? each).textContent.trim());
  for (let presses = 0; presses < 30; presses++) {
    await page.keyboard.press("Tab");
    if ((await focused()) === name) return;
  }
  assert.fail(`Tab does not reach ${name}`);
}

function faultOf(control) {
  return control.and(control.page().locator("[aria-invalid=true]")).evaluate((each) => {
    const [id] = each.getAttribute("aria-describedby").split(" ");
    return each.parentElement.querySelector(`#${id}`).textContent;
  });
}

describe("the form", () => {
  const web = useWeb(SITE, addImages);

  web.test("three dependent tasks are made, watched and read by keyboard alone", async () => {
    const page = await web.open("#/new");
    const { keyboard } = page;
    const type = (name, text) => tabTo(page, name).then(() => keyboard.type(text));
    const enter = (name) => tabTo(page, name).then(() => keyboard.press("Enter"));
    await field(page, "Job name").waitFor();
    await type("Job name", "chain\n");
    await type("Running path", web.server.folder);
    await type("Command", "echo 6 >a");
    for (const [command, after] of [
      ["echo 7 >b", "1"],
      ["echo product $(($(cat a) * $(cat b)))", "1, 2"],
    ]) {
      await enter("Add a task");
      await keyboard.insertText(web.server.folder);
      await type("Command", command);
      await enter("Detailed options");
      await type("Depends on tasks", `${after}\n`);
    }
    await outlook(page, "It would start at once");
    assert.deepEqual((await web.server.call("jobs")).jobs, []);
    await enter("Submit job");
    const id = await shownJob(page);
    await page.getByText("product 42").waitFor();
    await page.getByRole("status").getByText("Completed", { exact: true }).waitFor();
    const { job: ended, submission } = await web.server.call("job", { id });
    assert.deepEqual([ended.name, ended.instances.completed], ["chain", 3]);
    assert.deepEqual(
      submission.job.tasks.map(({ after }) => after),
      [undefined, ["1"], ["1", "2"]],
    );
  });

  web.test("every field reaches the stored submission, once", async () => {
    const page = await web.open("#/new");
    await load(page, "Load a job…", "{hold: true, tasks: [{command: 'true'}, {command: x}]}");
    await page.getByText("The job was loaded").waitFor();
    assert.deepEqual(await task(page, 2).locator("label:visible").allTextContents(), [
      "Running path",
      "Command",
      "Image",
    ]);
    assert.deepEqual(await job(page).locator("label:visible").allTextContents(), [
      "Job name",
      "Location",
      "Priority",
    ]);
    await unfold(job(page));
    await unfold(task(page, 2));
    await press(task(page, 2), "Add a bucket mount");
    await press(task(page, 2), "Add a bucket mount");
    await press(task(page, 2), "Remove mount 1");
    const ofJob = [
      ["Job name", "name", "<b>all</b>"],
      ["Location", "location", "east"],
      ["Priority", "priority", "7"],
      ["Template", "template", "standard"],
      ["Queue", "queue", "long"],
      ["Job time limit", "limit", "2h"],
      ["Node groups", "features", "fast"],
      ["Named nodes", "on_nodes", "east1"],
      ["Least cores a node", "min_node_cores", "2"],
      ["Most cores a node", "max_node_cores", "8"],
      ["Least memory a node", "min_node_memory", "1G"],
      ["Most memory a node", "max_node_memory", "8G"],
      ["Exclusive", "exclusive", "false"],
    ];
    const ofTask = [
      ["Running path", "directory", "/tmp"],
      ["Command", "command", "echo *\necho done"],
      ["Image", "image", "trainer"],
      ["Cores", "cores", "0.5"],
      ["GPUs", "gpus", "0.25"],
      ["Memory", "memory", "512M"],
      ["Disk", "disk", "1G"],
      ["Vnodes", "vnodes", "2"],
      ["Retries", "retries", "3"],
      ["Time limit", "limit", "15m"],
      ["Input path", "stdin", "in.txt"],
      ["Output path", "stdout", "logs/"],
      ["Error output path", "stderr", "errors/"],
      ["Run the command on", "run_on", "all"],
      ["Start vnodes together", "together", "true"],
      ["Sweep", "sweep", "1-9:2"],
      ["Task name", "name", "second"],
    ];
    const ofMount = [
      ["Bucket", "bucket", "samples"],
      ["Mount path", "path", "/data"],
      ["Endpoint", "endpoint", "store.invalid"],
      ["File of keys", "credentials", "none"],
      ["Access", "read_only", "true"],
    ];
    const by = (column, rows) => Object.fromEntries(rows.map((row) => [row[column], row[2]]));
    await fill(job(page), by(0, ofJob));
    await fill(task(page, 2), { ...by(0, [...ofTask, ...ofMount]), "Depends on tasks": "end:1" });
    const sent = [];
    page.on("request", (request) => request.url().endsWith("/submit") && sent.push(request));
    await page
      .getByRole("button", { name: "Submit job" })
      .evaluate((each) => [each.click(), each.click()]);
    const { submission } = await web.server.call("job", { id: await shownJob(page) });
    const second = { ...by(1, ofTask), after: ["end:1"], mounts: [by(1, ofMount)] };
    assert.deepEqual(submission.job, {
      ...by(1, ofJob),
      hold: "true",
      tasks: [{ command: "true" }, second],
    });
    assert.equal(sent.length, 1);
    await page.getByRole("link", { name: "New job" }).click();
    assert.equal(await field(page, "Job name").inputValue(), "");
  });

  web.test("an error stands beside its field, and what was typed stays", async () => {
    const page = await web.open("#/new");
    await fill(page, { "Job name": "faulty" });
    await outlook(page, "Fill in “Task 1, Command”");
    assert.equal(await page.locator("[aria-invalid]").count(), 0);
    await press(page, "Submit job");
    assert.match(await faultOf(field(page, "Command")), /no command/);
    await unfold(task(page, 1));
    await fill(page, { Command: "true", Memory: "4x" });
    const memory = field(page, "Memory");
    assert.match(await faultOf(memory), /4x/);
    await unfold(task(page, 1));
    await press(page, "Add a task");
    await press(page, "Fold all");
    await press(page, "Submit job");
    await memory.and(page.locator(":focus")).waitFor();
    assert.match(await faultOf(memory), /4x/);
    await press(page, "Delete task 2");

    await page.reload();
    assert.match(await faultOf(memory), /4x/);
    await press(page, "Sign out");
    await page.getByText("You have signed out").waitFor();
    await page.goto(await web.server.link());
    await page.getByRole("link", { name: "New job" }).click();
    assert.equal(await memory.inputValue(), "4x");

    await press(page, "Add a bucket mount");
    await fill(page, { Memory: "", Bucket: "samples", "Mount path": "../up" });
    assert.match(await faultOf(field(page, "Mount path")), /cannot hold/);
    await press(page, "Remove mount 1");
    await unfold(job(page));
    await fill(page, { "Job time limit": "soon" });
    assert.match(await faultOf(field(page, "Job time limit")), /soon/);
    await fill(page, { "Job time limit": "", Cores: "99" });
    assert.match(await faultOf(field(page, "Cores")), /more cores than/);
    await press(page, "Start over");
    await press(page.getByRole("dialog"), "Start over");
    await outlook(page, "Give a command");
    assert.equal(await field(page, "Job name").inputValue(), "");
  });

  web.test("deleting a task keeps the others' dependencies, whatever their names", async () => {
    const page = await web.open("#/new");
    const tasks = [
      { name: "first" },
      { name: "b" },
      { name: "c" },
      { name: "2", after: "first" },
      { after: { end: ["c", "2"], success: 1 } },
    ];
    await load(page, "Load a job…", JSON.stringify({ hold: true, command: "true", tasks }));
    const after = (number) => field(task(page, number), "Depends on tasks").inputValue();
    assert.equal(await after(5), "end:3, end:4, 1");
    await press(page, "Delete task 1");
    await page.getByText("Tasks 4 and 5 will no longer wait for it").waitFor();
    await press(page, "Delete task");
    await task(page, 5).waitFor({ state: "detached" });
    assert.deepEqual([await after(3), await after(4)], ["", "end:2, end:3"]);
    const { id } = await submit(web, page);
    const stored = (await web.server.call("job", { id })).tasks;
    assert.deepEqual(
      stored[3].after.map((link) => stored[link.task].name),
      ["c", "2"],
    );
  });

  web.test("priorities follow the template, and images the location", async () => {
    const page = await web.open("#/new");
    const priority = field(page, "Priority");
    await unfold(job(page));
    assert.deepEqual(await optionsOf(priority), ["Default (0)", ..."0123456789"]);
    await fill(page, { Priority: "3", Template: "urgent", Command: "true" });
    assert.deepEqual(await optionsOf(priority), [
      "Default (12)",
      "10",
      "11",
      "12",
      "13",
      "14",
      "3",
    ]);
    await outlook(page, /priority 3/);
    assert.deepEqual(await optionsOf(field(page, "Image")), ["None", "debian"]);
    await fill(page, { Template: "vast", Priority: "2500" });
    assert.deepEqual(await optionsOf(field(page, "Image")), ["None", "debian", "trainer"]);
    assert.deepEqual(await optionsOf(field(page, "Queue")), ["Default (long)", "batch", "long"]);
    await fill(page, { Location: "east", Template: "urgent", Priority: "" });
    assert.deepEqual(await optionsOf(field(page, "Image")), ["None", "debian", "trainer"]);
    await fill(page, { "Running path": web.server.folder });
    const { id, job: stored } = await submit(web, page);
    assert.deepEqual([stored.priority, (await web.server.job(id)).priority], [undefined, 12]);
  });

  web.test("the answer to an earlier edit is dropped", async () => {
    const page = await web.open("#/new");
    const held = [];
    await page.route("**/api/preview", (route) => held.push(route));
    await unfold(task(page, 1));
    await fill(page, { Command: "true", Memory: "4x" });
    await until(() => held.length === 1, "a preview is asked for");
    await fill(page, { Memory: "1G" });
    await held[0].continue();
    await until(() => held.length === 2, "another is asked for");
    assert.equal(await page.locator("[aria-invalid]").count(), 0);
    await held[1].continue();
    await outlook(page, "It would start at once");
  });

  testReuse(web);
});
