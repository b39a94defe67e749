// Makes pages with the binary that RAMUS names, and opens them from disk in the Chromium on PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const scratch = fs.mkdtempSync(path.join(tmpdir(), "ramus-viewer-"));
const browser = await chromium.launch({ executablePath: execFileSync("which", ["chromium"]).toString().trim() });
const ramus = (...args) => execFileSync(process.env.RAMUS ?? "ramus", args, { cwd: scratch, stdio: "pipe" });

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

/** When the test ends, the page must have had no error, and have asked for nothing but itself. */
export async function open(test, recording, { name = "run.jsonl", colorScheme = "light" } = {}) {
  fs.writeFileSync(path.join(scratch, name), recording);
  ramus("view", name, "-o", "page.html");
  const url = pathToFileURL(path.join(scratch, "page.html")).href;
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, colorScheme, offline: true });
  const troubles = [];
  page.setDefaultTimeout(120_000);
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
    /** Selects the part with this execution index, and gives what is said of its branch. */
    async select(index) {
      await page.locator(`.card:has(text[text-anchor]:text-is("${index}"))`).click();
      return text("#branch");
    },
  };
}
