// Makes pages with the binary that RAMUS names, and opens them from disk in the Chromium on PATH.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const scratch = fs.mkdtempSync(path.join(tmpdir(), "ramus-viewer-"));
const browser = await chromium.launch({ executablePath: execFileSync("which", ["chromium"]).toString().trim() });
const RAMUS = process.env.RAMUS ?? "ramus";
const ramus = (...args) => execFileSync(RAMUS, args, { cwd: scratch, stdio: "pipe" });

export const projectFile = (name) => fs.readFileSync(new URL(`../../${name}`, import.meta.url), "utf8");

export async function close() {
  await browser.close();
  fs.rmSync(scratch, { recursive: true });
}

export function record(name, script, options) {
  fs.writeFileSync(path.join(scratch, name), script);
  ramus("run", name, "--format", "log", "--record", "run.jsonl", ...options.split(" "));
  return fs.readFileSync(path.join(scratch, "run.jsonl"), "utf8");
}

export function includes(text, ...parts) {
  for (const part of parts) assert.ok(text.includes(part), `"${part}" is not in: ${text}`);
}

/** The recording of a script's first test, which fails. */
export function recordFailure(name, script) {
  fs.writeFileSync(path.join(scratch, name), script);
  assert.throws(() => ramus("test", name, "--record", "failures"), { status: 1 });
  const [file] = fs.readdirSync(path.join(scratch, "failures"));
  return fs.readFileSync(path.join(scratch, "failures", file), "utf8");
}

export function open(test, recording, { name = "run.jsonl", ...options } = {}) {
  fs.writeFileSync(path.join(scratch, name), recording);
  ramus("view", name, "-o", "page.html");
  return visit(test, pathToFileURL(path.join(scratch, "page.html")).href, { offline: true, ...options });
}

/** The page of `ramus run --live`, and that command as `child`. */
export async function openLive(test, script, ...options) {
  fs.writeFileSync(path.join(scratch, "live.bt"), script);
  const child = spawn(RAMUS, ["run", "live.bt", "--live", ...options], { cwd: scratch, stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await once(child.stdout, "data");
  const view = visit(test, /http:\S+/.exec(line)[0], {});
  test.after(() => child.kill());
  return { ...(await view), child };
}

/** When the test ends, the page must have had no error, and have asked for nothing but itself. */
async function visit(test, url, options) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, colorScheme: "light", ...options });
  const troubles = [];
  page.setDefaultTimeout(Number(process.env.PATIENCE ?? 120_000));
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("request", (request) => request.url() === url || troubles.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(url);
  const text = async (selector) => (await page.locator(selector).innerText()).replace(/\s+/g, " ").trim();
  return {
    page,
    text,
    /** The execution indices of the cards with this mark. */
    marked: (mark) => page.locator(`.card.${mark} text[text-anchor]`).allTextContents(),
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    /** Goes to the first event whose row has this text. */
    async seek(words) {
      await page.keyboard.press("Home");
      for (let left = 100; left > 0; left--) {
        if ((await text("#rows > [aria-selected=true]")).includes(words)) return;
        await page.keyboard.press("ArrowDown");
      }
      assert.fail(`no event has "${words}"`);
    },
    /** Selects the part with this execution index, and gives what is said of its branch. */
    async select(index) {
      await page.locator(`.card:has(text[text-anchor]:text-is("${index}"))`).click();
      return text("#branch");
    },
  };
}
