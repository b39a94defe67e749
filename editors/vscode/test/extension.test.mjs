// One sitting in the editor: each test starts where the one before it ended.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { after, before, test } from "node:test";
import { Workbench } from "./workbench.mjs";

const workbench = new Workbench();
const press = (key) => workbench.page.keyboard.press(key);
const type = (text) => workbench.page.keyboard.type(text);
const squiggle = () => workbench.page.locator(".squiggly-error").first();
const panel = () => workbench.page.frameLocator("iframe.webview").frameLocator("#active-frame");
const card = (hasText) => panel().locator(".card", { hasText });
const status = (text) => workbench.see(".statusbar-item", text);
const command = (name) => workbench.quickOpen(`>${name}`, name);
const NAME = `-the "minion's" $HOME.bt`;

before(() => workbench.open(NAME, { "ramus.path": "./nowhere/ramus" }));
after(() => workbench.close());

test("a missing program gets advice", async () => {
  await workbench.see(".notification-list-item", "cargo install --path cli");
});

test("the grammar colours a script without the server", async () => {
  const colour = async (text) => (await workbench.see(".view-line > span > span", text)).getAttribute("class");
  const colours = [await colour(/^blackboard$/), await colour(/^Minion$/), await colour(/^@when$/)];
  assert.equal(new Set(colours).size, 3);
});

test("clearing the setting starts the server from PATH, and indices appear", async () => {
  await workbench.page.getByRole("button", { name: "Open Settings" }).click();
  await workbench.page.getByRole("textbox", { name: "ramus.path" }).fill("");
  await workbench.see(".view-line span[class*='dyn-rule']", /\d/);
  await workbench.page.getByRole("button", { name: "Close Modal Editor" }).click();
});

const verdict = (title, state) => workbench.page.locator(`.test-explorer [aria-label^="${title} (${state})"]`).waitFor();

test("the explorer has the file's tests, whatever its name, and runs them", async () => {
  await command("Testing: Focus on Test Explorer View");
  await (await workbench.see(".test-explorer .monaco-list-row", "$HOME.bt")).locator(".monaco-tl-twistie").click();
  await command("Test: Run All Tests");
  await verdict("closes in on a target", "Passed");
});

test("a test runs as it is in the editor, and its failure is shown at its line", async () => {
  await command("View: Focus First Editor Group");
  await workbench.quickOpen(":27:12", "line 27");
  await type("!");
  await command("Test: Run Test at Cursor");
  await verdict("closes in on a target", "Failed");
  const message = await (await workbench.see(".test-error-content-widget", "expect")).boundingBox();
  const line = await (await workbench.see(".view-line", "!active")).boundingBox();
  assert.ok(Math.abs(message.y + message.height / 2 - line.y - line.height / 2) < line.height / 2);
  await workbench.photograph("tests");
});

test("no test runs on an old text when saving fails", async () => {
  await command("View: Focus First Editor Group");
  await workbench.quickOpen(":27:12", "line 27");
  await press("Delete");
  await workbench.see(".tab.dirty", "$HOME.bt");
  // The editor refuses to overwrite a file that has changed under it.
  fs.appendFileSync(workbench.path(NAME), "// newer\n");
  await command("Test: Run All Tests");
  await verdict("closes in on a target", "Errored");
  await workbench.page.getByRole("button", { name: "Overwrite" }).click();
  await workbench.page.locator(".tab.dirty").waitFor({ state: "detached" });
  for (const name of ["Test: Clear All Results", "View: Hide Panel", "View: Close Primary Side Bar"]) await command(name);
  await command("View: Focus First Editor Group");
});

test("a misspelt key gets a diagnostic", async () => {
  await workbench.quickOpen(":17:25", "line 17");
  await press("Backspace");
  await squiggle().waitFor();
  await press("F8");
  await workbench.see(".marker-widget", "there is no key called `targt`");
  await press("Escape");
});

test("a restarted server sees the unsaved text, and an undo clears the diagnostic", async () => {
  await workbench.quickOpen(">Ramus: Restart", "Restart Language Server");
  await squiggle().waitFor();
  await press("Control+Z");
  await squiggle().waitFor({ state: "detached" });
});

test("the picture follows unsaved edits, and outlasts an error", async () => {
  await workbench.page.getByRole("button", { name: "Show Tree to the Side" }).click();
  await card("250ms").waitFor();
  await workbench.quickOpen(":18:18", "line 18");
  await type("1");
  await card("1250ms").waitFor();
  await type("x");
  await panel().getByRole("status").getByText("bt:18:").waitFor();
  assert.ok(await card("1250ms").isVisible());
  await press("Backspace");
  await panel().getByRole("status").waitFor({ state: "hidden" });
});

test("a click on a card selects its source", async () => {
  await card("@cooldown").click();
  await status("Ln 13, Col 47 (38 selected)");
});

test("the picture follows a closed import, and its folder", async () => {
  fs.mkdirSync(workbench.path("lib"));
  fs.writeFileSync(workbench.path("lib/rest.bt"), "tree Rest { wait(7s) }");
  await workbench.quickOpen(":20:15", "line 20");
  await press("Shift+Home");
  await workbench.page.keyboard.insertText("Rest()");
  await press("Control+End");
  await type('import "li');
  await press("Control+Space");
  await workbench.see(".suggest-widget .monaco-list-row", "lib/");
  await press("Tab");
  // Completion goes on after a folder.
  await workbench.see(".suggest-widget.visible .monaco-list-row", "rest.bt");
  await press("Tab");
  await card("7s").waitFor();
  fs.writeFileSync(workbench.path("lib/rest.bt"), "tree Rest { wait(8s) }");
  await card("8s").waitFor();
  fs.renameSync(workbench.path("lib"), workbench.path("old"));
  await panel().getByRole("status").getByText("rest.bt").waitFor();
  fs.renameSync(workbench.path("old"), workbench.path("lib"));
  await panel().getByRole("status").waitFor({ state: "hidden" });
});

test("a click on a called tree's card opens that file, and the picture stays, also over a reload", async () => {
  await press("Control+S");
  await card("8s").click();
  await workbench.see(".tab.active", "rest.bt");
  await status("Ln 1, Col 21 (8 selected)");
  await workbench.page.waitForTimeout(2000);
  assert.ok(await card("tree Fight").isVisible());
  await (await workbench.see(".tab", "$HOME.bt")).click();
  // With a file in its address, the window would open that alone.
  await workbench.page.evaluate('history.replaceState(null, "", location.href.replace(/&payload=.*/, ""))');
  await Promise.all([workbench.page.waitForEvent("load"), command("Developer: Reload Window").catch(() => {})]);
  await card("tree Fight").waitFor();
});

test("completion goes on to a signature, and from an argument's name to its values", async () => {
  await command("View: Focus First Editor Group");
  await workbench.quickOpen(":18:9", "line 18");
  await press("Control+Shift+Enter");
  await type("@whe");
  await workbench.see(".suggest-widget .monaco-list-row", "when");
  await press("Tab");
  await workbench.see(".parameter-hints-widget.visible", "condition");
  await type("in_range, abo");
  await press("Control+Space");
  await workbench.see(".suggest-widget.visible .monaco-list-row", "abort:");
  await press("Tab");
  await workbench.see(".suggest-widget.visible .monaco-list-row", "self");
  await press("Tab");
  await workbench.see(".view-line", /@when\(in_range,\sabort:\s\w+\)/);
});

test("a tree runs live in a panel", async () => {
  await command("File: Revert File");
  await command("View: Close Editors in Other Groups");
  await command("Ramus: Run Tree Live on Its Mocks");
  const live = panel().frameLocator("iframe");
  await live.locator("#state", { hasText: "Paused at 0.00s" }).waitFor();
  await live.getByRole("button", { name: "Step", exact: true }).click();
  await live.locator(".card.active", { hasText: "selector" }).waitFor();
  await workbench.photograph("live");
});
