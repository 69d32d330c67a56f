import assert from "node:assert/strict";
import { describe } from "node:test";
import { USERS, needsRoot, useWeb } from "./harness.js";

const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();

describe("signing in", () => {
  const web = useWeb();

  web.test("without a valid link the page says how to get one", async () => {
    const { page } = web;
    await page.goto(`${web.server.origin}/#/cluster`);
    await page.getByText("You are not signed in.").waitFor();
    assert.ok(await page.getByText("twinq web", { exact: true }).isVisible());
    assert.ok(await page.getByRole("link", { name: "Queue" }).isHidden());

    await page.goto(`${web.server.origin}/#sign-in=0.wrong`);
    await page.getByText("link is not valid").waitFor();

    await page.goto(await web.server.link());
    await heading(page, "Cluster");
    assert.equal(page.url(), `${web.server.origin}/#/cluster`);
  });

  web.test("it lasts through a reload, and signing out withdraws the link", async () => {
    const page = web.page;
    const link = await web.server.link();
    await page.goto("about:blank");
    await page.goto(link);
    await heading(page, "Queue");
    await page.reload();
    await heading(page, "Queue");
    await page.goto(`${web.server.origin}/#/nowhere`);
    await heading(page, "No such page");
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByText("You have signed out.").waitFor();
    assert.equal(await page.evaluate(() => localStorage.length), 0);
    await page.goto(link);
    await page.getByText("was withdrawn").waitFor();
  });

  web.test("what was typed outlasts a link that is withdrawn", async () => {
    const page = await web.open("#/cluster");
    const field = page.getByLabel("Nodes to list");
    await field.fill("half a na");
    await web.server.twinq(["web", "--sign-out"]);
    await heading(page, "Sign in");
    assert.ok(await field.isHidden());
    const otherTab = await page.context().newPage();
    await otherTab.goto(await web.server.link());
    await heading(page, "Cluster");
    await otherTab.close();
    assert.equal(await field.inputValue(), "half a na");
  });

  web.test("another user's link shows nothing of the last user's", needsRoot, async () => {
    const page = await web.open("#/cluster");
    await page.getByLabel("Nodes to list").fill("private");
    await page.goto(await web.server.link(USERS[0]));
    await page.getByRole("banner").getByText(USERS[0]).waitFor();
    assert.equal(await page.getByLabel("Nodes to list").inputValue(), "");
  });
});
