// The keys at a moment. Those that have just changed are marked, and show what they were.
import { byId, code, type Content, element, reveal, timeLink } from "./dom";
import type { Moment } from "./history";
import { isByGame, type Tree } from "./recording";

export type KeyControl = (tree: Tree, key: number) => Content;

/** The rows stay as long as the tree does, so that a control in one keeps its focus. */
export class Blackboard {
  private tree?: Tree;
  private followed?: HTMLElement;
  private rows: { row: HTMLElement; value: HTMLElement; written: HTMLElement }[] = [];

  constructor(private readonly control?: KeyControl) {}

  show(moment: Moment) {
    const { tree, event, history } = moment;
    if (tree !== this.tree) this.load(tree);
    this.rows.forEach(({ row, value, written }, key) => {
      const write = moment.last(["write"], key);
      // What the game writes between two ticks counts to the earlier, and is news in the later.
      const byGame = write?.event.writes?.some(isByGame);
      const changed = write && (write.event.tick === event.tick || (byGame && write.event.tick === event.tick - 1));
      value.replaceChildren(code(moment.value(key)));
      if (changed) value.append(" ", element("del", "", code(history.at(write.index - 1).value(key))));
      written.replaceChildren(write ? timeLink(write) : "");
      row.className = changed ? "changed" : "";
    });
    const key = event.writes?.at(-1)?.key;
    const row = key === undefined ? this.rows.find(({ row }) => row.className)?.row : this.rows[key]?.row;
    if (row && row !== this.followed) reveal(byId("blackboard", HTMLElement), row);
    this.followed = row;
  }

  private load(tree: Tree) {
    this.tree = tree;
    this.rows = tree.keys.map(({ name, type, shared }, key) => {
      const head = element("th", "", code(name), shared ? element("span", "faint", " shared") : "");
      head.title = type;
      const [value, written] = [element("div", "value"), element("td", "written")];
      const row = element("tr", "", head, element("td", "", value), written);
      if (this.control) row.append(element("td", "control", this.control(tree, key)));
      return { row, value, written };
    });
    const table = byId("keys", HTMLElement);
    table.replaceChildren(...this.rows.map(({ row }) => row));
    if (tree.keys.length === 0) table.append(element("tr", "faint", element("th", "", "The tree has no keys.")));
  }
}
