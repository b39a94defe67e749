// Shows a tree beside its script, and follows the cursor and every change. A click on a card goes to its source.
import { randomUUID } from "node:crypto";
import { Disposable, type Position, type TextEditor, Uri, ViewColumn, type WebviewPanel, window } from "vscode";
import type { Location } from "vscode-languageclient/node";
import { messageOf } from "./process";
import type { FromPage, Subject, ToPage } from "./protocol";
import { rangeOf, type Server } from "./server";

/** The answer to `ramus/picture`. */
export interface Picture {
  tree: string;
  svg: string;
  location: Location;
  parts: Location[];
}

export function requestPicture(server: Server, { uri, tree }: Subject, cursor?: Position): Promise<Picture> {
  const position = cursor && { line: cursor.line, character: cursor.character };
  return server.request<Picture>("ramus/picture", { textDocument: { uri }, position, tree });
}

export class PicturePanel {
  static readonly type = "ramus.picture";
  private panel: WebviewPanel | undefined;
  /** Its tree stays while the cursor is outside every tree. */
  private subject: Subject | undefined;
  private editor: TextEditor | undefined;
  /** `undefined` while it is out of date. */
  private shown: Picture | undefined;
  /** Where a click has put the cursor. That may be in a called tree, and the picture must not follow it there. */
  private visited: { uri: string; position: Position } | undefined;
  private isVisiting = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly server: Server,
    private readonly extension: Uri,
  ) {}

  readonly show = (): void => {
    this.visited = undefined;
    this.follow(window.activeTextEditor);
    const place = { viewColumn: ViewColumn.Beside, preserveFocus: true };
    if (this.panel === undefined) this.adopt(window.createWebviewPanel(PicturePanel.type, "Tree", place));
    else this.panel.reveal(undefined, true);
  };

  /** The window has been reloaded. */
  deserializeWebviewPanel(panel: WebviewPanel, subject: Subject | undefined): Promise<void> {
    this.panel?.dispose();
    this.subject = subject;
    this.adopt(panel);
    return Promise.resolve();
  }

  private adopt(panel: WebviewPanel): void {
    this.panel = panel;
    const listeners = Disposable.from(
      panel.webview.onDidReceiveMessage((message: FromPage) => {
        if (message === "ready") this.schedule();
        else void this.visit(message.part);
      }),
      window.onDidChangeActiveTextEditor(this.follow),
      window.onDidChangeTextEditorSelection(({ textEditor }) => {
        this.follow(textEditor);
      }),
      this.server.onDidCheck(this.schedule),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.panel = undefined;
    });
    const files = Uri.joinPath(this.extension, "dist");
    panel.webview.options = { enableScripts: true, localResourceRoots: [files] };
    panel.webview.html = page(randomUUID(), panel.webview.asWebviewUri(Uri.joinPath(files, "picture.js")));
  }

  private readonly follow = (editor: TextEditor | undefined): void => {
    if (editor?.document.languageId !== "ramus") return;
    this.editor = editor;
    this.schedule();
  };

  private readonly schedule = (): void => {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.draw(), 150);
  };

  /** Takes the cursor's script as the subject, unless a click has put the cursor there. */
  private cursor(): Position | undefined {
    if (this.editor === undefined || this.isVisiting) return undefined;
    const [uri, position] = [this.editor.document.uri.toString(), this.editor.selection.active];
    if (uri === this.visited?.uri && position.isEqual(this.visited.position)) return undefined;
    if (uri !== this.subject?.uri) this.subject = { uri };
    this.visited = undefined;
    return position;
  }

  private async draw(): Promise<void> {
    const cursor = this.cursor();
    const { panel, subject } = this;
    if (subject === undefined || !panel?.visible) return;
    const answer = await requestPicture(this.server, subject, cursor).catch(messageOf);
    // It may have been closed meanwhile.
    if (panel !== this.panel) return;
    this.shown = typeof answer === "string" ? undefined : answer;
    subject.tree = this.shown?.tree ?? subject.tree;
    if (this.shown) panel.title = `Tree ${this.shown.tree}`;
    const message: ToPage = typeof answer === "string" ? { subject, problem: answer } : { subject, svg: answer.svg };
    await panel.webview.postMessage(message);
  }

  private async visit(part: number | null): Promise<void> {
    const location = part === null ? this.shown?.location : this.shown?.parts[part];
    if (location === undefined) return;
    const [uri, selection] = [Uri.parse(location.uri), rangeOf(location)];
    this.visited = { uri: uri.toString(), position: selection.end };
    const editors = window.visibleTextEditors;
    const beside = editors.find(({ document }) => document.uri.toString() === uri.toString()) ?? editors[0];
    this.isVisiting = true;
    try {
      this.follow(await window.showTextDocument(uri, { selection, viewColumn: beside?.viewColumn ?? ViewColumn.Beside }));
    } finally {
      this.isVisiting = false;
    }
  }
}

/** Only the page's own script can run, whatever the picture holds. */
function page(nonce: string, script: Uri): string {
  return `<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
<style nonce="${nonce}">
  body { padding: 8px; }
  p { color: var(--vscode-errorForeground); }
  p:empty { display: none; }
  p:not(:empty) + main { opacity: 0.4; }
  svg { display: block; margin: auto; max-width: 100%; height: auto; cursor: zoom-in; user-select: none; }
  .large svg { max-width: none; cursor: zoom-out; }
  p:empty + main .card { cursor: pointer; }
  p:empty + main .card:hover { filter: brightness(1.2); }
</style>
<body><script nonce="${nonce}" src="${script.toString()}"></script></body>`;
}
