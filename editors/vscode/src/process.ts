// Runs `ramus` on the scripts as they are in the editor.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { type Uri, workspace } from "vscode";
import { findRamus } from "./program";

/** `ramus` reads scripts and their imports from the disk. Throws, rather than let it read an old text. */
export async function saveScripts(): Promise<void> {
  for (const document of workspace.textDocuments) {
    if (document.languageId !== "ramus" || !document.isDirty || document.isUntitled) continue;
    if (!(await document.save())) throw new Error(`${workspace.asRelativePath(document.uri)} could not be saved.`);
  }
}

/** The folder to run in, and the script's path from there. */
export function locate(script: Uri): { cwd: string; file: string } {
  const cwd = workspace.getWorkspaceFolder(script)?.uri.fsPath ?? path.dirname(script.fsPath);
  return { cwd, file: path.relative(cwd, script.fsPath) };
}

/** Hands on each line that it prints, until it ends or `signal` ends it. Gives what it wrote to standard error. */
export async function runRamus(
  args: string[],
  options: { cwd?: string; signal: AbortSignal },
  take: (line: string) => void | Promise<void>,
): Promise<string> {
  const ramus = findRamus();
  if (ramus === undefined) throw new Error("The ramus program was not found.");
  const child = spawn(ramus, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const read = async (): Promise<void> => {
    for await (const line of createInterface(child.stdout)) await take(line);
  };
  try {
    const [errors] = await Promise.all([text(child.stderr), read(), once(child, "close")]);
    return errors.trimEnd();
  } finally {
    child.kill();
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
