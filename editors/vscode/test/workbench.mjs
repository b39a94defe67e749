// Runs the packaged extension in code-server, and opens it in Chromium. Both, and `ramus`, come from PATH.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { chromium } from "playwright-core";

const PATIENCE = 300_000;
const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.wordBasedSuggestions": "off",
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  "telemetry.telemetryLevel": "off",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

const onPath = (name) => execFileSync("which", [name], { encoding: "utf8" }).trim();

export class Workbench {
  #scratch = fs.mkdtempSync(path.join(tmpdir(), "ramus-vscode-"));
  #project = path.join(this.#scratch, "the game");
  #server;
  #browser;
  page;

  /** Opens editors/tests/minion.bt, copied under `name` into a scratch project. */
  async open(name, settings) {
    const script = this.path(name);
    fs.mkdirSync(this.#project);
    fs.copyFileSync(new URL("../../tests/minion.bt", import.meta.url), script);
    this.#configure(settings);
    const url = await this.#serve();

    this.#browser = await chromium.launch({
      executablePath: onPath("chromium"),
      args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
    });
    this.page = await this.#browser.newPage({ viewport: { width: 1400, height: 760 } });
    this.page.setDefaultTimeout(PATIENCE);
    await this.page.route((request) => request.origin !== url.origin, (route) => route.abort());
    url.searchParams.set("folder", this.#project);
    url.searchParams.set("payload", JSON.stringify([["openFile", `vscode-remote://${url.host}${encodeURI(script)}`]]));
    await this.page.goto(url.href);
    await this.see(".view-line", "blackboard");
  }

  #configure(settings) {
    const folder = path.join(this.#scratch, "data", "User");
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, "settings.json"), JSON.stringify({ ...SETTINGS, ...settings }));
  }

  /** Waits for an element with this text, and returns it. */
  async see(selector, hasText) {
    const element = this.page.locator(selector, { hasText }).first();
    await element.waitFor();
    return element;
  }

  path(name) {
    return path.join(this.#project, name);
  }

  /** Leaves a picture in screenshots/, for a person to look at. */
  photograph(name) {
    return this.page.screenshot({ path: path.join(import.meta.dirname, "..", "screenshots", `${name}.png`) });
  }

  /** Runs a command (`>name`) or goes to a place (`:line:column`). */
  async quickOpen(text, row) {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(text);
    await (await this.see(".quick-input-list .monaco-list-row", row)).click();
    await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
  }

  async close() {
    await this.#browser?.close();
    if (this.#server?.exitCode === null) {
      const exited = once(this.#server, "exit");
      this.#kill();
      await exited;
    }
    process.off("exit", this.#kill);
    fs.rmSync(this.#scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  // code-server leads a process group, which holds the extension host and `ramus lsp`.
  #kill = () => process.kill(-this.#server.pid, "SIGKILL");

  async #serve() {
    const home = this.#scratch;
    // VSCODE_CLI keeps it from taking PATH from a login shell.
    const env = { PATH: process.env.PATH, VSCODE_CLI: "1", HOME: home, TMPDIR: home, EXTENSIONS_GALLERY: "{}" };
    const folders = ["--user-data-dir", path.join(home, "data"), "--extensions-dir", path.join(home, "extensions")];
    const common = [...folders, "--disable-telemetry", "--disable-update-check"];
    const vsix = path.join(import.meta.dirname, "..", "ramus.vsix");
    execFileSync("code-server", [...common, "--install-extension", vsix], { env, timeout: PATIENCE });

    const serving = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-workspace-trust"];
    this.#server = spawn("code-server", [...common, ...serving], { env, detached: true, timeout: 10 * PATIENCE });
    process.on("exit", this.#kill);
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

    let log = "";
    return new Promise((resolve, reject) => {
      this.#server.on("exit", () => reject(new Error(`code-server stopped:\n${log}`)));
      this.#server.stderr.on("data", (text) => (log += text));
      this.#server.stdout.on("data", (text) => {
        const address = (log += text).match(/listening on (http:\S+\/)/);
        if (address) resolve(new URL(address[1]));
      });
    });
  }
}
