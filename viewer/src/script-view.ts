// The script beside the picture, at the part that is selected or acting.
import { byId, element, reveal } from "./dom";
import type { Moment } from "./history";
import { isNode, nth, type Tree } from "./recording";

export class ScriptView {
  private readonly frame = byId("script", HTMLElement);
  private shown?: { tree: Tree; file: string; rows: HTMLElement[] };
  private marked: HTMLElement[] = [];
  private followed?: HTMLElement;

  constructor(changed: () => void) {
    const wanted = byId("show-script", HTMLInputElement);
    wanted.checked = innerWidth >= 1500;
    this.frame.hidden = !wanted.checked;
    wanted.onchange = () => {
      this.frame.hidden = !wanted.checked;
      changed();
    };
  }

  show(moment: Moment, selected: number | undefined) {
    const { tree, event } = moment;
    if (this.frame.hidden) return;
    const { file, line } = nth(tree.parts, selected ?? event.by ?? event.part ?? moment.deepest()[0] ?? 0);
    if (this.shown?.tree !== tree || this.shown.file !== file) this.shown = { tree, file, rows: this.load(tree, file) };
    const { rows } = this.shown;
    for (const row of this.marked) row.className = "";
    const active = [...moment.active()].map((node) => nth(tree.parts, node)).filter((part) => part.file === file);
    this.marked = active.flatMap((part) => rows[part.line - 1] ?? []);
    for (const row of this.marked) row.className = "active";
    const current = rows[line - 1];
    if (!current) return;
    current.classList.add("current");
    this.marked.push(current);
    if (current !== this.followed) reveal(this.frame, current);
    this.followed = current;
  }

  private load(tree: Tree, file: string): HTMLElement[] {
    const text = tree.sources?.find((source) => source.file === file)?.text;
    const rows = text?.split("\n").map((line) => element("li", "", line)) ?? [];
    tree.parts.forEach((part, id) => {
      const row = part.file === file && rows[part.line - 1];
      if (row && (row.dataset.part === undefined || (isNode(part) && !isNode(nth(tree.parts, Number(row.dataset.part)))))) {
        row.dataset.part = String(id);
      }
    });
    const list = element("ol", "");
    for (const row of rows) list.append(row);
    const missing = element("p", "faint", "The recording does not hold this script.");
    this.frame.replaceChildren(element("h2", "", file), text === undefined ? missing : list);
    return rows;
  }
}
