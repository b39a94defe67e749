// Shows `test` blocks in the test explorer, and runs them with `ramus test`.
import * as path from "node:path";
import * as vscode from "vscode";
import type { TestItem, TestRun } from "vscode";
import type { Location } from "vscode-languageclient/node";
import { locate, messageOf, runRamus, saveScripts } from "./process";
import { rangeOf, type Server } from "./server";

/** A line of `ramus test --format json`. */
interface Verdict {
  title: string;
  log: string[];
  failure: { text: string; file: string; line: number } | null;
}

const childrenOf = (items: vscode.TestItemCollection): TestItem[] => [...items].map(([, item]) => item);

/** An item for each script, and in that one for each test. */
export class TestExplorer {
  private readonly controller = vscode.tests.createTestController("ramus", "Ramus");
  private readonly listener: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, this.run, true);
    this.controller.refreshHandler = () => this.discover();
    // Without a server there is nothing new to show.
    this.listener = server.onDidCheck(() => void this.discover().catch(() => undefined));
  }

  dispose(): void {
    this.listener.dispose();
    this.controller.dispose();
  }

  private async discover(): Promise<void> {
    const { controller } = this;
    const scripts = new Map<TestItem, Map<string, TestItem>>();
    for (const { title, location } of await this.server.request<{ title: string; location: Location }[]>("ramus/tests", {})) {
      const uri = vscode.Uri.parse(location.uri);
      const script = this.item(controller.items, uri.toString(), vscode.workspace.asRelativePath(uri), uri);
      const test = this.item(script.children, title, title, uri);
      test.range = rangeOf(location);
      scripts.set(script, (scripts.get(script) ?? new Map<string, TestItem>()).set(title, test));
    }
    controller.items.replace([...scripts.keys()]);
    for (const [script, tests] of scripts) script.children.replace([...tests.values()]);
  }

  /** An item that is there already stays, so that it keeps its result. */
  private item(among: vscode.TestItemCollection, name: string, label: string, uri: vscode.Uri): TestItem {
    // An id may be neither empty nor hold a zero.
    const id = JSON.stringify(name);
    const item = among.get(id) ?? this.controller.createTestItem(id, label, uri);
    among.add(item);
    return item;
  }

  private readonly run = async (request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> => {
    const run = this.controller.createTestRun(request);
    const stop = new AbortController();
    token.onCancellationRequested(() => {
      stop.abort();
    });
    const isAmong = (test: TestItem, items: readonly TestItem[]): boolean =>
      items.some((item) => item === test || item === test.parent);
    const isWanted = (test: TestItem): boolean =>
      (request.include === undefined || isAmong(test, request.include)) && !isAmong(test, request.exclude ?? []);
    const scripts = childrenOf(this.controller.items).map((script) => childrenOf(script.children).filter(isWanted));
    for (const test of scripts.flat()) run.enqueued(test);
    for (const tests of scripts) if (!stop.signal.aborted) await runScript(run, tests, stop.signal);
    run.end();
  };
}

/** Runs some tests of one script. */
async function runScript(run: TestRun, tests: TestItem[], signal: AbortSignal): Promise<void> {
  const [first] = tests;
  if (first?.uri === undefined) return;
  const { cwd, file } = locate(first.uri);
  const waiting = new Map(tests.map((test) => [test.label, test]));
  const report = (line: string): void => {
    const { title, log, failure } = JSON.parse(line) as Verdict;
    const test = waiting.get(title);
    if (test === undefined) return;
    waiting.delete(title);
    const output = [`${failure ? "FAIL" : "ok  "}  ${file}: ${title}`, ...log.map((text) => `      | ${text}`)];
    run.appendOutput(`${output.join("\r\n")}\r\n`, undefined, test);
    if (failure === null) {
      run.passed(test);
      return;
    }
    const message = new vscode.TestMessage(failure.text.replace(/^error: /, ""));
    const uri = vscode.Uri.file(path.resolve(cwd, failure.file));
    message.location = new vscode.Location(uri, new vscode.Position(failure.line - 1, 0));
    run.failed(test, message);
  };
  const filter = tests.length === 1 ? [`--filter=${first.label}`] : [];
  const problem = await saveScripts()
    .then(() => runRamus(["test", "--format=json", ...filter, "--", file], { cwd, signal }, report))
    .catch(messageOf);
  for (const test of waiting.values()) {
    if (signal.aborted) run.skipped(test);
    else run.errored(test, new vscode.TestMessage(problem || "ramus test gave no verdict."));
  }
}
