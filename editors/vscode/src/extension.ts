import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LiveViews } from "./live";
import { PicturePanel } from "./picture";
import { Server } from "./server";
import { TestExplorer } from "./testing";

let server: Server | undefined;

export function activate(context: ExtensionContext): void {
  const output = window.createOutputChannel("Ramus", { log: true });
  server = new Server(output);
  const picture = new PicturePanel(server, context.extensionUri);
  const live = new LiveViews(server);
  context.subscriptions.push(
    output,
    live,
    new TestExplorer(server),
    commands.registerCommand("ramus.restart", () => server?.restart()),
    commands.registerCommand("ramus.showTree", picture.show),
    commands.registerCommand("ramus.runLive", live.run),
    commands.registerCommand("ramus.attach", live.attach),
    window.registerWebviewPanelSerializer(PicturePanel.type, picture),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("ramus.path")) void server?.restart();
    }),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
