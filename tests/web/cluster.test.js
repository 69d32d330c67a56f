import assert from "node:assert/strict";
import { describe } from "node:test";
import { until, useWeb } from "./harness.js";

const SITE = `
nodes:
  box: {count: 1, cores: 4, memory: 4G, gpus: 2}
  tiny: {count: 30, cores: 1, memory: 1G}
policy: {fairshare: {half_life: 7d}}
`;
const MARKUP = "<b>fan</b>";

const region = (page, name) => page.getByRole("region", { name, exact: true });

describe("the cluster", () => {
  const web = useWeb(SITE);

  web.test("it shows load, the plan and shares, and a bar leads to its job", async () => {
    const job = { command: "sleep 600", cores: 3, memory: "2G", gpus: 2, limit: "1h" };
    await web.server.submit({ ...job, name: MARKUP });
    const second = await web.server.submit({ ...job, name: "second" });
    await web.server.twinq(["reserve", "make", "repairs", "--duration", "2h", "--nodes", "tiny1"]);
    const page = await web.open("#/cluster");
    await page
      .getByRole("row", { name: /^box1.*In use 3 of 4 2 GiB of 4 GiB 2 of 2 Job 1/ })
      .waitFor();
    await page.getByText("3 of 34", { exact: true }).waitFor();
    await region(page, "Shares").getByText("1 running, 1 waiting").first().waitFor();

    const plan = region(page, "Plan ahead");
    await plan.getByText("repairs").waitFor();
    const bars = [MARKUP, "second"].map((name) =>
      plan.getByRole("link", { name }).locator(".plan-bar"),
    );
    const [now, then] = [await bars[0].boundingBox(), await bars[1].boundingBox()];
    assert.ok(Math.abs(now.x + now.width - then.x) < 5, "the second starts as the first ends");
    assert.equal(await page.locator("main b").count(), 0);

    await page.setViewportSize({ width: 360, height: 700 });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await plan.getByLabel("Look ahead").selectOption("10 minutes");
    await plan.getByText("1 job will start later").waitFor();
    await plan.getByLabel("Look ahead").selectOption("Automatic");
    await bars[1].click();
    await page.waitForURL(`**/#/jobs/${second}`);
  });

  web.test("nodes come in pages, and are found by name and by health", async () => {
    await web.server.call("set-nodes", { nodes: "tiny25", health: "drained", note: MARKUP });
    const page = await web.open("#/cluster");
    const nodes = region(page, "Nodes");
    const rows = (count) =>
      until(async () => (await nodes.locator("tbody tr").count()) === count, `${count} are listed`);
    await rows(12);
    await page.getByText("30 of 31", { exact: true }).waitFor();
    await nodes.getByRole("button", { name: "Last" }).click();
    await rows(7);

    const field = nodes.getByLabel("Nodes to list");
    await field.fill("nonesuch");
    await field.press("Enter");
    assert.match(await nodes.getByRole("alert").textContent(), /nonesuch/);
    await field.fill("tiny[24-26]");
    await field.press("Enter");
    await rows(3);
    await nodes.getByLabel("Only down or drained").check();
    await rows(1);
    await page.reload();
    await rows(1);
    await nodes.getByRole("row", { name: `Drained ${MARKUP}` }).waitFor();
  });
});
