// Shows the live viewer in a panel. `ramus` serves the page for as long as that panel is open.
import { randomUUID } from "node:crypto";
import * as path from "node:path";
import { env, Uri, ViewColumn, type WebviewPanel, window } from "vscode";
import { requestPicture } from "./picture";
import { locate, messageOf, runRamus, saveScripts } from "./process";
import type { Server } from "./server";

export class LiveViews {
  private readonly panels = new Set<WebviewPanel>();
  private address = "";

  constructor(private readonly server: Server) {}

  /** Plays the tree at the cursor against its mocks. */
  readonly run = async (): Promise<void> => {
    const editor = window.activeTextEditor;
    if (editor?.document.uri.scheme !== "file") throw new Error("Save the script as a .bt file to run it.");
    await saveScripts();
    const { uri } = editor.document;
    // A script with errors has no picture, and `ramus` will report them.
    const picture = await requestPicture(this.server, { uri: uri.toString() }, editor.selection.active).catch(() => undefined);
    const { cwd, file } = locate(uri);
    const tree = picture ? [`--tree=${picture.tree}`] : [];
    void this.open(`Live ${picture?.tree ?? path.basename(file)}`, ["run", "--live", ...tree, "--", file], cwd);
  };

  readonly attach = async (): Promise<void> => {
    const address = await window.showInputBox({
      title: "Attach to a Game",
      prompt: "The address that the game has printed",
      placeHolder: "127.0.0.1:PORT/TOKEN",
      value: this.address,
      ignoreFocusOut: true,
    });
    if (!address?.trim()) return;
    this.address = address.trim();
    void this.open("Live game", ["attach", "--", this.address]);
  };

  dispose(): void {
    for (const panel of this.panels) panel.dispose();
  }

  private async open(title: string, args: string[], cwd?: string): Promise<void> {
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] };
    const panel = window.createWebviewPanel("ramus.live", title, ViewColumn.Beside, options);
    const stop = new AbortController();
    this.panels.add(panel);
    panel.onDidDispose(() => {
      this.panels.delete(panel);
      stop.abort();
    });
    const show = (html: string): void => {
      if (!stop.signal.aborted) panel.webview.html = html;
    };
    const problem = await runRamus(args, { cwd, signal: stop.signal }, async (line) => {
      const [, server, token] = /(http:\/\/\S+\/)(\w+)$/.exec(line) ?? [];
      if (server === undefined || token === undefined) return;
      // Some hosts forward a port under a path of their own, and drop ours.
      show(framed(new URL(token, (await env.asExternalUri(Uri.parse(server))).toString(true))));
    }).catch(messageOf);
    show(page("'none'", `<pre role="alert">${escape(problem || "ramus has stopped.")}</pre>`));
  }
}

function framed(url: URL): string {
  return page(url.origin, `<iframe title="The live view" src="${escape(url.href)}"></iframe>`);
}

function page(frames: string, body: string): string {
  const nonce = randomUUID();
  return `<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'; frame-src ${frames}">
<style nonce="${nonce}">
  iframe { position: fixed; inset: 0; width: 100%; height: 100%; border: 0; }
  pre { white-space: pre-wrap; font-family: var(--vscode-editor-font-family); }
</style>
${body}`;
}

function escape(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${String(character.charCodeAt(0))};`);
}
