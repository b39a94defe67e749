// Finding one's way: in a big tree, in a small window, among agents, and by keyboard.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { close, includes, open, projectFile, record, recordFailure } from "./pages.mjs";

after(close);

const minion = (options = "") => record("minion.bt", projectFile("examples/minion.bt"), `--set target=7${options}`);

async function isInSight(page, selector, frame) {
  const [box, outer] = [await page.locator(selector).first().boundingBox(), await page.locator(frame).boundingBox()];
  return box.x >= outer.x && box.x < outer.x + outer.width && box.y >= outer.y && box.y < outer.y + outer.height;
}

test("a tree of 200 nodes begins folded, follows the action, and is searched", async (t) => {
  const branch = (n) => `@when(n == ${n}, abort: both) sequence "job ${n}" { succeed()  succeed()  idle() "work ${n}" }`;
  const branches = Array.from({ length: 50 }, (_, n) => branch(n)).join("\n");
  const script = `blackboard B { extern n: int }\ntree T uses B { selector {\n${branches} } }`;
  const { page, text, press } = await open(t, record("t.bt", script, "--set n=47@1s --ticks 20"));
  const shown = () => page.locator(".card:not(.hidden)", { hasText: "work" }).count();
  assert.equal(await shown(), 1);
  assert.ok(await isInSight(page, '.card.active:has-text("work 47")', "#tree"));
  await press("p");
  assert.ok(await isInSight(page, ".card.cause", "#tree"));

  await press("/");
  await page.keyboard.type("work 2");
  assert.equal(await text("#matches"), "1 of 11");
  await press("Enter");
  includes(await text("#branch"), "work 20", "is not running");
  await page.check("#show-script");
  assert.ok(await isInSight(page, ".card.selected", "#tree"));
  includes(await text("#script .current"), "work 20");
  await page.screenshot({ path: "screenshots/big.png" });

  await page.click("#fold-all");
  assert.equal(await shown(), 50);
  await page.fill("#search", "job 49");
  await press("Escape");
  await page.locator(".card", { hasText: "job 49" }).locator(".fold").click();
  assert.equal(await shown(), 49);
});

test("choosing one agent after another keeps the time", async (t) => {
  const { page, text } = await open(t, minion(" --agents 5"));
  const { width } = await page.locator("#scrubber").boundingBox();
  await page.locator("#scrubber").click({ position: { x: width / 4, y: 10 } });
  const before = await text("#moment");
  for (const index of [1, 2, 3, 4, 0]) await page.selectOption("#agent", { index });
  assert.equal(await text("#moment"), before);
});

test("a failing test's page has its expectation and its time", async (t) => {
  const script = `blackboard B { n: int }\ntree T uses B { idle() }\ntest "it counts" for T {\n advance(1s)\n expect n == 1\n}`;
  const { text } = await open(t, recordFailure("t.bt", script));
  includes(await text("#failure"), "it counts failed at 1.00s", "t.bt:5", "n == 1");
});

test("a narrow window stays at the panel that is being read", async (t) => {
  const { page, press, select } = await open(t, minion(), { viewport: { width: 420, height: 700 } });
  await select("4");
  await page.locator("#branch").scrollIntoViewIfNeeded();
  const before = await page.evaluate(() => scrollY);
  await press("ArrowUp", "ArrowUp", "p");
  assert.ok(Math.abs((await page.evaluate(() => scrollY)) - before) < 200);
  assert.ok((await page.locator("#rows > div > :last-child").first().boundingBox()).width > 80);
  await page.screenshot({ path: "screenshots/narrow.png", fullPage: true });
});

test("space presses a focused button, and a decorator is reached by keyboard", async (t) => {
  const { page, text, press } = await open(t, minion());
  await page.focus("#abort-back");
  await press(" ");
  assert.equal(await text("#play"), "Play");
  includes(await text("#event"), "abort");
  await page.locator(".card[data-part]", { hasText: "selector" }).focus();
  for (let left = 10; left > 0 && !(await page.locator(":focus").textContent()).includes("@when"); left--) await press("Tab");
  await press("Enter");
  includes(await page.locator(".card.selected").textContent(), "@when");
});
