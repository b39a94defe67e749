// Cases in which the last event that names a node is not why it stands still.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { close, includes, open, projectFile, record } from "./pages.mjs";

after(close);

const HEAD = `blackboard B { extern sees: bool  extern ammo: int }
  task Fire() { on start { return running } }
  task Slow() { on start { return running }  on abort { return running } }`;
const selector = (t, body, options) => open(t, record("t.bt", `${HEAD}\ntree T uses B { selector { ${body} } }`, options));

async function find({ page, text }, words) {
  await page.fill("#search", words);
  return text("#branch");
}

test("a branch that has taken over waits for the abort", async (t) => {
  const script = projectFile("tests/formats/release-0.1/examples/boss.bt");
  const view = await open(t, record("boss.bt", script, "--tree Fight --set health=40@1.2s --ticks 14"));
  const told = await find(view, "change phase");
  includes(told, "is due", "took over", "The abort of Strike");
  assert.doesNotMatch(told, /blocked/);
});

test("an old block gives way to what has failed before it since", async (t) => {
  const body = "sequence { check(sees)  @when(ammo > 0) Fire() }  wait(200ms)";
  const told = await find(await selector(t, body, "--set sees=true --set sees=false@1s --set ammo=5@1s --ticks 20"), "Fire");
  includes(told, "No search has reached Fire", "ended in failure");
  assert.doesNotMatch(told, /blocked/);
});

test("a loop without a run is the reason", async (t) => {
  for (const loop of ["@loop(0)", "@loop(while: sees)"]) {
    const view = await selector(t, `sequence { ${loop} Fire()  idle() }`, "--ticks 3");
    includes(await find(view, "Fire"), "did not run: @loop [2] has no run to make");
  }
});

test("of two conditions, the one that refused a takeover is named", async (t) => {
  const view = await selector(t, "@when(sees, abort: both) @when(ammo > 0) Fire()  idle()", "--set sees=true@1s --ticks 15");
  includes(await find(view, "Fire"), "@when [2] is false: ammo > 0");
});

test("the advice keeps an abort that is there, and a key's changes are not hidden", async (t) => {
  const view = await selector(t, "@when(sees, abort: self) Fire()  idle()", "--set sees=true@1s --set sees=false@2s --ticks 30");
  includes(await find(view, "Fire"), "it needs abort: both", "sees was false, and is again, after a change");
});

test("a recording may end during a slow abort", async (t) => {
  const view = await selector(t, "@when(sees, abort: both) Fire()  Slow()", "--set sees=true@1s --ticks 15");
  includes(await find(view, "Slow"), "is being aborted");
});

test("a game's recording goes through a reload, a restore and a fault", async (t) => {
  const view = await open(t, readFileSync(`${process.env.RECORDINGS}/game.jsonl`, "utf8"), { viewport: { width: 1600, height: 900 } });
  const { page, text, marked, seek, select } = view;
  includes(await text("#event"), "a hook panicked");
  includes(await select("2"), "Eat [2] is not running", "The agent faulted");
  includes(await text("#script"), "Juggle()");
  await page.screenshot({ path: "screenshots/game.png" });
  await seek("start Work [3]");
  assert.deepEqual(await marked("active"), ["0", "3"]);
  includes(await text("#script"), "// More to come.");
  await seek("start Eat [2]");
  includes(await select("5"), "Work [5] was aborted: @when [1] turned true");
  await view.press("n");
  includes(await text("#keys"), "hungry false", "bored true");
});
