import assert from "node:assert/strict";
import { after, test } from "node:test";
import { close, includes, open, projectFile, record } from "./pages.mjs";

after(close);

const SAMPLE = projectFile("tests/formats/recording-v1.jsonl");
const minion = () => record("minion.bt", projectFile("examples/minion.bt"), "--set target=7");
const ticks = (count) => ["Home", ...Array(count).fill("ArrowRight")];

for (const colorScheme of ["light", "dark"]) {
  test(`an abort shows its observer, key, writer and source lines, in ${colorScheme}`, async (t) => {
    const { page, text, marked, press, select } = await open(t, minion(), { name: "minion.jsonl", colorScheme });
    await press("Home", "n");
    const lines = projectFile("examples/minion.bt").split("\n");
    const at = (start) => `minion.bt:${lines.findIndex((line) => line.includes(start)) + 1} ${start}`;
    includes(
      await text("#event"),
      "abort MoveTo [4]",
      `Observer @when [2] ${at("@when(target != none && !in_range, abort: self)")}`,
      "Key in_range = true",
      `Writer CheckAttackRange [1] ${at("@service(CheckAttackRange(")}`,
    );
    assert.deepEqual(await marked("cause"), ["1", "2"]);
    includes(await text("#keys .changed"), "in_range true false");
    includes(await select("4"), "MoveTo [4] is not running", "was aborted: @when [2] turned false");
    const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(background === "rgb(255, 255, 255)", colorScheme === "light");
    await page.screenshot({ path: `screenshots/${colorScheme}.png` });
  });
}

test("keys, the scrubber and the list move through time", async (t) => {
  const { page, text, marked, press } = await open(t, SAMPLE);
  includes(await text("#moment"), "1.60s · tick 16");
  await press("Home");
  assert.deepEqual(await marked("active"), []);
  includes(await text("#keys"), 'word "哨兵"', "mood Calm");
  await press("ArrowRight", "ArrowRight");
  assert.deepEqual(await marked("active"), ["0", "14", "17"]);
  await press("ArrowUp");
  assert.deepEqual(await marked("active"), ["0", "14"]);
  await press("ArrowDown", "ArrowRight");
  assert.equal(await page.locator("#keys .changed").count(), 3);
  await press("ArrowRight");
  assert.deepEqual(await marked("active"), ["0", "10", "11", "12"]);
  assert.equal(await page.locator("#keys .changed").count(), 0);
  await press("ArrowLeft");
  includes(await text("#moment"), "tick 4");

  const { width } = await page.locator("#scrubber").boundingBox();
  await page.locator("#scrubber").click({ position: { x: (width * 1.15) / 1.6, y: 10 } });
  includes(await text("#moment"), "1.10s");
  assert.deepEqual(await marked("active"), ["0", "4"]);
  await press("n");
  assert.deepEqual(await marked("aborting"), ["4"]);
  await page.locator("#rows > div", { hasText: "its abort is complete" }).click();
  assert.deepEqual(await marked("aborting"), []);
  await press("End", "p", "p");
  includes(await text("#event"), "abort Flee [4]", "@time_limit [3] of 200ms ran out");
});

test("playing follows the clock, pauses, and stops at the end", async (t) => {
  const { page, text, press } = await open(t, SAMPLE);
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
  await press(" ");
  await page.clock.runFor(560);
  includes(await text("#moment"), "0.50s");
  await press(" ");
  await page.clock.runFor(500);
  includes(await text("#moment"), "0.50s");
  await page.selectOption("#speed", "10");
  await page.click("#play");
  await page.clock.runFor(200);
  includes(await text("#moment"), "1.60s");
  assert.equal(await text("#play"), "Play");
});

test("a branch tells why it is not running", async (t) => {
  const { press, select } = await open(t, SAMPLE);
  await press(...ticks(2));
  includes(await select("17"), "is running, since 0.20s");
  includes(await select("4"), "has gone on to", "was blocked: @when [2] is false: hurt", "hurt was false, and still is");
  includes(await select("12"), "wait(100ms) [12] is not running", "parallel [10] was blocked");
  includes(await select("16"), "fails without starting: target is none");
  includes(await select("18/0"), "is running wait_for(Go) [17], which comes first", "No search has reached");
  await press(...ticks(4));
  includes(await select("6"), "At 0.50s, idle [8] was blocked: @when [7] is false");
  includes(await select("14"), "parallel [10], which has priority", "was interrupted: @when [9] turned true");
  await press(...ticks(7));
  includes(await select("6"), "has started", "idle [8] was blocked: @when [7] is false");
  await press("End");
  includes(await select("0"), "The last pass ended at 1.60s");
  includes(await select("3"), "Flee [4] is not running", "was aborted: @time_limit [3] of 200ms ran out");
});

test("a condition that has come true, but cannot take over, is pointed out", async (t) => {
  const script = "blackboard B { extern go: bool } tree T uses B { selector { @when(go) wait(1s)  idle() } }";
  const { select } = await open(t, record("t.bt", script, "--set go=true@1s"));
  includes(await select("2"), "go was false, and is now true", "To take over, it needs abort");
});

test("another agent is shown at the same time", async (t) => {
  const { page, text, marked, press } = await open(t, SAMPLE);
  await press(...ticks(3));
  await page.selectOption("#agent", { label: "entity(1) · Main" });
  includes(await text("#moment"), "0.40s");
  assert.deepEqual(await marked("active"), ["0", "10", "11", "12"]);
  await page.locator("#rows > div", { hasText: "takeover" }).click();
  includes(await text("#event"), "Writer do [18/0] of entity(0)");
});

test("the tree changes at a reload, and a ring and a crash are mentioned", async (t) => {
  const reloaded = minion().replace(/.*\n/, "").replace('"tree":0', '"tree":1');
  const recording = SAMPLE.replace('"dropped":0', '"dropped":1234') + reloaded + '{"type":"sta';
  const { text, press, select } = await open(t, recording);
  includes(await text("#notice"), "dropped 1,234 earlier events", "cut off");
  includes(await select("5"), "wait(1s) [5]");
  includes(await text("#keys"), "in_range true");
  await press("Home");
  includes(await text("#keys"), "hurt false");
  includes(await text("#branch"), "Select a node");
});

test("labels, names and logged text stay text", async (t) => {
  const text = "</script><!--<img src=x onerror=alert(1)>&lt; {{recording}} $& 巡逻";
  const script = `blackboard B { word: name } tree T uses B { do "${text}" { word = "${text}"  log(word) } }`;
  const view = await open(t, record("<b>.bt", script, "--ticks 1"), { name: "<i>.jsonl" });
  await view.select("0");
  await view.press("ArrowUp");
  for (const panel of ["#event", "#branch", "#keys", "#rows"]) includes(await view.text(panel), text);
  includes(await view.page.locator(".card.selected title").textContent(), "<b>.bt:1", text);
  assert.equal(await view.page.title(), "<i>.jsonl");
  assert.equal(await view.page.locator("img, i").count(), 0);
});

test("a long list is whole in the blackboard and short elsewhere, and a lost push is told", async (t) => {
  const script = `struct P { at: vec3, n: int }  blackboard B { path: list<P, 200>, count: int }
    tree T uses B { do { count += 1  path.push(P(vec3(1, 2, 3), count)) } }`;
  const { page, text } = await open(t, record("t.bt", script, "--ticks 401"));
  await page.locator("#rows > div", { hasText: "the list is full" }).last().click();
  includes(await text("#event"), "full path a push changes nothing");
  await page.locator("#events").evaluate((list) => list.scrollBy(0, -100));
  await page.locator("#rows > div", { hasText: "path = " }).last().click();
  includes(await text("#keys"), "n: 1)", "n: 198)");
  includes(await text("#event"), "path = [P(at: vec3(1.0, 2.0, 3.0), n: 1)", "…");
  assert.ok((await text("#event")).length < 600);
  assert.ok((await page.locator("#keys").boundingBox()).height < 200, "the next key stays in sight");
  await page.screenshot({ path: "screenshots/list.png" });
});

test("100,000 events in a tree of 200 nodes keep the page small, and all can be reached", async (t) => {
  const branch = (n) => `@when(n == ${n}) sequence { succeed()  succeed()  do { n = (n + 1) % 50 } }`;
  const branches = Array.from({ length: 50 }, (_, n) => branch(n)).join("\n");
  const script = `blackboard B { n: int } tree T uses B { selector { ${branches} } }`;
  const { page, text, press } = await open(t, record("t.bt", script, "--ticks 12000"));
  assert.match(await text("#moment"), /tick 12,000 · event (1\d\d,\d\d\d) of \1/);
  includes(await text("#rows > [aria-selected=true]"), "1200.00s end");
  await press("ArrowLeft");
  const card = await page.locator(".card.active").last().boundingBox();
  const frame = await page.locator("#tree").boundingBox();
  assert.ok(card.x > frame.x && card.x < frame.x + frame.width, "the picture follows the active path");
  await page.locator("#events").evaluate((list) => list.scrollTo(0, 0));
  await page.locator("#rows > div", { hasText: "the trace begins here" }).click();
  includes(await text("#moment"), "event 1 of");
  assert.ok((await page.locator("*").count()) < 3000);
});

const control = (options) => record("control.bt", projectFile("tests/fixtures/commands/control.bt"), options);

test("a choice and a takeover by margin show their scores", async (t) => {
  const view = await open(t, control("--tree Choose --ticks 3 --set health=0@0.2s"));
  const { page, text, select } = view;
  await view.seek("choose utility_selector");
  includes(await text("#event"), 'random_selector [3] with score 0.4, against wait(300ms) "flee" [2] with 0.0', "Chosen");
  await view.seek("start");
  includes(await select("2"), "is running random_selector [3]", "chose random_selector [3] with score 0.4");
  await view.seek("abort");
  includes(await text("#event"), "[2] passed the margin with score 1.0, against random_selector [3] with 0.4, as the game");
  includes(await page.locator(".card.cause title").textContent(), "@score(remap(");
  await view.press("End");
  includes(await select("3"), "took over:", "was interrupted:");
  await page.screenshot({ path: "screenshots/choice.png" });
});

test("a squad's senders, receivers and writers are named, and so are a task's arguments", async (t) => {
  const script = projectFile("tests/capi/band.bt").replaceAll("to: headquarters()", "to: threat");
  const moves = "--spawn Captain --spawn Soldier --set rank=1 --set 0:threat=9 --ticks 3";
  const view = await open(t, record("band.bt", script, moves));
  await view.seek("send Help(against: entity(9), urgency: 3) to its squad");
  await view.seek("send Done to entity(9)");
  await view.seek("write tokens = 0 by @claim [2] of entity(1)");
  includes(await view.text("#event"), "Writer @claim [2] of entity(1)");
  await view.page.selectOption("#agent", { index: 1 });
  await view.seek("message Help(against: entity(9), urgency: 3) from entity(0)");
  await view.seek("start Attack [3] target: entity(9)");
  includes(await view.select("3"), "is running, since 0.20s, with target: entity(9).");
  await view.page.screenshot({ path: "screenshots/squad.png" });
});

test("messages, tokens and holds are told in words", async (t) => {
  const cases = [
    [
      "--tree React --ticks 4 --send Hit(entity(7),10) --send Hit(entity(7),30)@0.1s",
      "message Hit(by: entity(7), damage: 10) from the game; nothing took it",
      "@on [2] waits for Hit",
      "@on [2] got Hit",
      "send Help(against: entity(7)) to itself",
      "message Help(against: entity(7)) from itself",
    ],
    [
      "--tree Attack --ticks 2 --set tokens=1@0.1s",
      "@claim [1] finds no token free in tokens",
      "@claim [1] found a token free in tokens, as the game wrote tokens = 1",
      "tokens = 0 by @claim [1]",
    ],
    ["--tree Climb --ticks 2 --set cornered=true@0.1s", "hold uninterruptible [4] keeps @when [1] waiting"],
  ];
  for (const [options, ...rows] of cases) {
    const view = await open(t, control(options));
    for (const row of rows) await view.seek(row);
  }
});

test("a cleanup is active through a stop, and nothing is after the restart", async (t) => {
  const view = await open(t, control("--tree Fight --ticks 9 --send Respawn@0.2s"));
  const { page, marked, select } = view;
  await view.seek("stop Fight to restart");
  assert.deepEqual(await marked("active"), ["0", "4", "5"]);
  await view.seek('start wait(300ms) "holster"');
  assert.deepEqual(await marked("active"), ["0", "4", "7"]);
  assert.deepEqual(await marked("aborting"), ["4"]);
  includes(await select("5"), "The agent began to restart at 0.30s");
  await page.screenshot({ path: "screenshots/cleanup.png" });
  await view.seek("begin Fight after a restart");
  assert.deepEqual(await marked("active"), []);
  await view.press("End");
  assert.deepEqual(await marked("active"), ["0", "4", "5"]);
});

test("a branch was interrupted by its own cause, and not by that of its cleanup", async (t) => {
  const { select } = await open(t, control("--tree Fight --ticks 5 --set cornered=true@0.2s --set health=0@0.3s"));
  includes(await select("4"), "was interrupted: @when [2] turned true");
  includes(await select("7"), "was aborted: @when [6] turned false");
});
