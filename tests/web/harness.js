// Runs a real server on a state folder of its own, and opens its page in Chromium.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

const PATIENCE_MS = Number(process.env.PATIENCE_S ?? 120) * 1000; // only a failing test waits so long
const SITE = "nodes:\n  box: {count: 1, cores: 4, memory: 4G}\n";
const WIDE = { width: 1280, height: 720 };
const NOWHERE = "#/elsewhere";

export const isRoot = process.getuid() === 0;
export const needsRoot = { skip: !isRoot && "needs root, to act as other users" };
// Every Debian system has these, so the tests add no account.
export const USERS = ["daemon", "games"];

/** Waits until `condition` gives something true, and returns that. */
export async function until(condition, what) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const value = await condition();
    if (value) return value;
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await sleep(50);
  }
}

function idOf(user, option) {
  return Number(execFileSync("id", [option, user]));
}

export class Server {
  constructor(site = SITE) {
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), "twinq-web-"));
    fs.chmodSync(this.folder, 0o1777);
    this.state = path.join(this.folder, "state");
    this.log = path.join(this.folder, "server.log");
    this.address = "127.0.0.1:0";
    this.write("site.yaml", site);
    // Other users may not reach the build folder.
    const built = path.resolve(process.env.TWINQ ?? "build/twinq");
    const programs = path.join(this.folder, "programs");
    fs.mkdirSync(programs);
    execFileSync("cp", ["-a", built, path.join(path.dirname(built), "libexec"), programs]);
    this.program = path.join(programs, "twinq");
    const PATH = `${programs}:${programs}/libexec/twinq:${process.env.PATH}`;
    this.environment = { ...process.env, TWINQ_STATE: this.state, TZ: "UTC", PATH };
  }

  /** Writes a file in the server's scratch folder, and returns its path. */
  write(name, content) {
    const file = path.join(this.folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  /** After `stop`, it starts again on the same port. */
  async start() {
    const log = fs.openSync(this.log, "a");
    this.process = spawn(this.program, ["serve", "-c", "site.yaml", "--web", this.address], {
      cwd: this.folder,
      env: this.environment,
      stdio: ["ignore", log, log],
    });
    fs.closeSync(log);
    this.exited = once(this.process, "exit");
    const link = await until(() => {
      assert.equal(this.process.exitCode, null, fs.readFileSync(this.log, "utf8"));
      return this.link().catch(() => null);
    }, "the server gives a link");
    ({ origin: this.origin, host: this.address } = new URL(link));
  }

  async stop() {
    this.process.kill("SIGTERM");
    const [status] = await this.exited;
    this.process = undefined;
    assert.equal(status, 0, fs.readFileSync(this.log, "utf8"));
  }

  /** Runs a twinq command, as `user` if one is given, and returns what it prints. */
  async twinq(words, { user } = {}) {
    const identity = user && { uid: idOf(user, "-u"), gid: idOf(user, "-g") };
    const options = { cwd: this.folder, env: this.environment, ...identity };
    return (await promisify(execFile)(this.program, words.map(String), options)).stdout;
  }

  /** A new sign-in link. */
  async link(user) {
    return /http\S+/.exec(await this.twinq(["web"], { user }))[0];
  }

  /** An operation of the socket, which must succeed. */
  async call(op, request = {}) {
    const socket = net.connect(path.join(this.state, "socket"));
    socket.write(`${JSON.stringify({ op, ...request })}\n`);
    const [line] = await once(readline.createInterface(socket), "line");
    socket.destroy();
    const reply = JSON.parse(line);
    assert.ok(reply.ok, line);
    return reply;
  }

  /** Submits a job with the keys of a job file, and returns its id. */
  async submit(job) {
    const environment = { PATH: this.environment.PATH };
    const submission = { job, directory: this.folder, environment };
    return (await this.call("submit", { submission })).id;
  }

  async job(id) {
    return (await this.call("jobs", { ids: [id] })).jobs[0];
  }

  untilState(id, state) {
    return until(async () => (await this.job(id)).state === state, `job ${id} is ${state}`);
  }

  /** Ends every job. The latest go first, so that none starts as the others end. */
  async cancelAll() {
    await until(async () => {
      const { jobs } = await this.call("jobs");
      for (const { id } of jobs.reverse())
        await this.call("cancel", { id, kill_delay_ms: 0 }).catch(() => "it has just ended");
      return jobs.length === 0;
    }, "all jobs have ended");
  }

  async clearAway() {
    try {
      if (!this.process) await this.start();
      await this.cancelAll();
      await this.stop();
    } finally {
      this.process?.kill("SIGKILL");
      fs.rmSync(this.folder, { recursive: true, force: true });
    }
  }
}

export function launchChromium() {
  const executablePath = process.env.PATH.split(":")
    .map((folder) => path.join(folder, "chromium"))
    .find((file) => fs.existsSync(file));
  assert.ok(executablePath, "these tests need chromium on PATH");
  const off = ["gpu", "quic", "background-networking", "component-update", "sync"];
  return chromium.launch({ executablePath, args: off.map((name) => `--disable-${name}`) });
}

/** Chromium logs each refusal as an error, though the page expects them. */
function isRefusal(message) {
  return (
    message.text().startsWith("Failed to load resource") && message.location().url.includes("/api/")
  );
}

/** One server and one tab, for all the tests of a file: a new tab costs more than most tests. */
class Web {
  faults = [];

  async openTab() {
    const context = await this.browser.newContext({ timezoneId: "UTC", viewport: WIDE });
    context.setDefaultTimeout(PATIENCE_MS);
    // Chromium logs what breaks the content security policy as an error, too.
    context.on("console", (message) => {
      if (message.type() === "error" && !isRefusal(message))
        this.faults.push(`${message.text()} (${message.location().url})`);
    });
    context.on("weberror", (error) => this.faults.push(error.error().stack));
    context.on("request", (request) => {
      if (new URL(request.url()).origin !== this.server.origin)
        this.faults.push(`a request for ${request.url()}`);
    });
    this.page = await context.newPage();
    await this.page.goto(`${this.server.origin}/${NOWHERE}`);
  }

  /** The tab, signed in as `user` and showing `route`. */
  async open(route = "#/queue", { user } = {}) {
    const { page, server } = this;
    const link = await server.link(user);
    await Promise.all([page.waitForResponse(/api\/info/), page.goto(link)]);
    await page
      .getByRole("banner")
      .getByText(user ?? os.userInfo().username)
      .waitFor();
    await page.goto(`${server.origin}/${route}`);
    return page;
  }

  async #clearTab() {
    const { page } = this;
    page.removeAllListeners("request");
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await page.setViewportSize(WIDE);
    await page.goto(`${this.server.origin}/${NOWHERE}`);
    await page.evaluate(() => {
      clearInterval(window.hurrying);
      document.getElementById("messages").replaceChildren();
      sessionStorage.clear();
    });
  }

  /** As node:test's, but it clears the tab afterwards, and fails on any fault in it. */
  test(name, ...rest) {
    const body = rest.pop();
    test(name, rest[0] ?? {}, async (context) => {
      try {
        await body(context);
      } finally {
        await this.#clearTab();
        assert.deepEqual(this.faults.splice(0), []);
      }
    });
  }
}

/**
 * Call it first within a `describe`. `prepare` is given the server before that starts, to write
 * files that the site needs.
 */
export function useWeb(site, prepare) {
  const web = new Web();
  before(async () => {
    web.server = new Server(site);
    await prepare?.(web.server);
    web.browser = await launchChromium();
    await web.server.start();
    await web.openTab();
  });
  after(async () => {
    await web.browser?.close();
    await web.server?.clearAway();
  });
  return web;
}
