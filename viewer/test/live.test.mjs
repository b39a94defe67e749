import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { close, includes, open, openLive } from "./pages.mjs";

after(close);

const SCRIPT = `message Hit(damage: int)
struct Foe { who: entity }
blackboard B { extern fear: float  damage: int  extern foes: list<Foe, 4> }
tree Main uses B {
    selector {
        @on(Hit(damage: out damage))
        idle() "stagger"
        utility_selector(margin: 0.1) {
            @score(fear)
            idle() "flee"
            @score(0.5)
            idle() "stand"
        }
    }
}`;

test("a run is stepped, steered, stopped at a breakpoint, scrubbed and saved", async (t) => {
  const { page, text, press, child } = await openLive(t, SCRIPT, "--agents", "2");
  const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const click = (name) => page.getByRole("button", { name, exact: true }).click();
  const enter = async (name, words) => {
    await page.getByPlaceholder(name).fill(words);
    await press("Enter");
  };
  await shows("#state", "Paused at 0.00s, with 2 agents");
  await page.selectOption("#agent", { label: "entity(1) · Main" });
  await shows("#rows", "the trace begins here");
  await click("Step");
  await shows("#state", "Paused at 0.10s");
  await shows(".card.active", "stand");

  await page.locator(".card", { hasText: "flee" }).last().click();
  await page.getByLabel("Pause when it starts").check();
  await click("Set fear");
  await enter("Set fear", "much");
  await shows("#notice", "much");
  await enter("Set fear", "0.9");
  await click("Resume");
  await shows("#state", "Paused at a breakpoint");
  await shows(".card.active", "flee");
  includes(await text("#scores"), "0.9", "0.5");
  await page.screenshot({ path: "screenshots/live.png" });

  await click("Set foes");
  await enter("Set foes", "[Foe(who: 3)]");
  await shows("#keys", "[Foe(who: entity(3))]");
  await enter("Send a message", "Hit(damage: 7)");
  await click("Step");
  await shows(".card.active", "stagger");
  await click("Previous tick");
  await click("Previous tick");
  assert.equal(await page.locator(".card.active", { hasText: "stagger" }).count(), 0);

  const download = page.waitForEvent("download");
  await click("Save");
  const saved = await open(t, readFileSync(await (await download).path(), "utf8"));
  await saved.page.selectOption("#agent", { label: "entity(1) · Main" });
  await saved.press("End");
  includes(await saved.text("#keys"), "fear 0.9", "damage 7");

  child.kill();
  await shows("#state", "Detached");
});
