// Finds the form's controls as a user does, by their labels.

import fs from "node:fs";

export const SITE = `
nodes:
  east: {count: 1, cores: 4, memory: 4G, disk: 10G, gpus: 1, location: east, features: [fast]}
  west: {count: 1, cores: 2, memory: 2G, location: west}
queues:
  batch: {default: true}
  long: {}
templates:
  standard: {default: true}
  urgent: {defaults: {priority: 12}, constraints: {min_priority: 10, max_priority: 14}}
  vast: {defaults: {location: east, queue: long}, constraints: {max_priority: 4000}}
`;

export function job(page) {
  return page.getByRole("group", { name: "Job", exact: true });
}

export function task(page, number) {
  return page.getByRole("group", { name: `Task ${number}`, exact: true });
}

export function field(within, label) {
  return within.getByLabel(label, { exact: true });
}

export function press(within, name) {
  return within.getByRole("button", { name, exact: true }).click();
}

export function unfold(within) {
  return within.getByText("Detailed options").click();
}

/** `values` is by label. */
export async function fill(within, values) {
  for (const [label, value] of Object.entries(values)) {
    const control = field(within, label);
    const isList = await control.evaluate((each) => each.tagName === "SELECT");
    await (isList ? control.selectOption(value) : control.fill(value));
  }
}

export function optionsOf(control) {
  return control.locator("option").allTextContents();
}

export function outlook(page, text) {
  return page.locator("#form-outlook:not([aria-busy])").getByText(text).waitFor();
}

/** Waits for the job's screen, and returns the job's id. */
export async function shownJob(page) {
  await page.waitForURL(/#\/jobs\/\d+$/);
  return Number(page.url().split("/").pop());
}

/** Returns what the server has stored. */
export async function submit(web, page, name = "Submit job") {
  await press(page, name);
  const id = await shownJob(page);
  return { id, ...(await web.server.call("job", { id })).submission };
}

export async function load(page, name, buffer, fileName = "saved.yaml") {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, name)]);
  await chooser.setFiles({ name: fileName, mimeType: "text/plain", buffer: Buffer.from(buffer) });
}

/** Returns the text of the file. */
export async function save(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return fs.readFileSync(await download.path(), "utf8");
}
