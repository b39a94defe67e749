// Goes on after a completion. Only an editor's own commands can do that, so the server cannot ask for it.
import { type CompletionItem, SnippetString } from "vscode";
import type { Middleware } from "vscode-languageclient/node";

export const provideCompletionItem: Middleware["provideCompletionItem"] = async (...[document, at, context, token, next]) => {
  const found = await next(document, at, context, token);
  for (const item of Array.isArray(found) ? found : (found?.items ?? [])) {
    const command = followUp(item);
    if (command !== undefined) item.command = { title: "Go on", command };
  }
  return found;
};

function followUp({ insertText }: CompletionItem): string | undefined {
  if (insertText instanceof SnippetString) {
    return insertText.value.includes("($") ? "editor.action.triggerParameterHints" : undefined;
  }
  // A folder, or the name of an argument.
  return /(\/|: )$/.test(insertText ?? "") ? "editor.action.triggerSuggest" : undefined;
}
