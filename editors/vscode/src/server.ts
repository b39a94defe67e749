// Starts and stops `ramus lsp`.
import { EventEmitter, type LogOutputChannel, Range } from "vscode";
import { LanguageClient, type Location, type StaticFeature } from "vscode-languageclient/node";
import { provideCompletionItem } from "./completion";
import { findRamus } from "./program";

const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "ramus" }));

/** Asks for the notification `ramus/checked`. */
const hearsOfChecks: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { ramusChecked: true };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

export function rangeOf({ range: { start, end } }: Location): Range {
  return new Range(start.line, start.character, end.line, end.character);
}

export class Server {
  private readonly checked = new EventEmitter<void>();
  /** Fires a moment after scripts have changed, in the editor or on the disk. */
  readonly onDidCheck = this.checked.event;
  private timer: NodeJS.Timeout | undefined;
  private client: LanguageClient | undefined;
  private queue = Promise.resolve();

  constructor(private readonly output: LogOutputChannel) {}

  restart(): Promise<void> {
    void this.stop();
    return this.enqueue(async () => {
      const command = findRamus();
      if (command === undefined) return;
      const options = { documentSelector, outputChannel: this.output, middleware: { provideCompletionItem } };
      this.client = new LanguageClient("ramus", "Ramus", { command, args: ["lsp"] }, options);
      this.client.registerFeature(hearsOfChecks);
      this.client.onNotification("ramus/checked", () => {
        clearTimeout(this.timer);
        this.timer = setTimeout(this.checked.fire.bind(this.checked), 100);
      });
      await this.client.start();
    });
  }

  stop(): Promise<void> {
    return this.enqueue(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose();
    });
  }

  /** Waits for a server that is starting. */
  async request<T>(method: string, params: object): Promise<T> {
    await this.queue;
    if (this.client === undefined) throw new Error("The Ramus language server is not running.");
    return this.client.sendRequest<T>(method, params);
  }

  /** Steps run one at a time, so that two quick restarts leave one server. */
  private enqueue(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((error: unknown) => {
      this.output.error(String(error));
    });
    return this.queue;
  }
}
