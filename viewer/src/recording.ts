// What `ramus view` puts into the page: the lines of a recording (docs/debugging.md), already checked.

export interface Recording {
  name: string;
  dropped: number;
  cut_off: boolean;
  trees: Tree[];
  events: Event[];
}

/** A line of a recording. A tree's line has what `view::tree` adds to it, and the first line is passed over. */
export type Line = Tree | Event | { format: string };

export const isTree = (line: Line): line is Tree => "parts" in line;
export const isEvent = (line: Line): line is Event => "agent" in line;

export interface Tree {
  name: string;
  svg: string;
  keys: { name: string; type: string; shared: boolean }[];
  parts: Part[];
}

export interface Part {
  kind: "composite" | "task" | "call" | "decorator" | "service";
  name: string;
  args: string;
  subject: string;
  label: string | null;
  /** As a trace names it. */
  title: string;
  /** As it is written. */
  text: string;
  parent: number | null;
  observer: boolean;
  polled: boolean;
  reads: number[];
  needs: string[];
  file: string;
  line: number;
}

export interface Event {
  type: string;
  agent: number;
  tick: number;
  time: number;
  tree?: number;
  entity?: string;
  keys?: (string | null)[];
  part?: number;
  cause?: string;
  by?: number;
  writes?: Write[];
  args?: { name: string; value: string }[];
  worths?: Worth[];
  party?: string;
  ignored?: boolean;
  steady?: boolean;
  overrides?: number;
  result?: string;
  text?: string;
  active?: number[];
}

/** A child with its score or weight. */
export interface Worth {
  part: number;
  value: string;
}

export interface Write {
  key: number;
  value: string;
  by?: number;
  entity?: string;
  /** In the place of `by`, the title of a part of another tree. */
  stranger?: string;
}

export const isByGame = ({ by, stranger }: Write) => by === undefined && stranger === undefined;

/** An item that is known to be there. */
export function nth<T>(list: readonly T[], index: number | undefined): T {
  const item = list[index ?? -1];
  if (item === undefined) throw new RangeError(`there is no item ${String(index)}`);
  return item;
}

export const isNode = (part: Part) => part.kind !== "decorator" && part.kind !== "service";

/** A part and the nodes above it, from the bottom up. */
export function lineage(tree: Tree, part: number): number[] {
  const parts = [];
  for (let next: number | null = part; next !== null; next = nth(tree.parts, next).parent) parts.push(next);
  return parts;
}

export const children = (tree: Tree, node: number) =>
  tree.parts.flatMap((part, id) => (part.parent === node && isNode(part) ? [id] : []));

/** Whether a node is the cleanup of its sequence. */
export const isCleanup = (tree: Tree, node: number) =>
  tree.parts.some((part) => part.parent === node && part.kind === "decorator" && part.name === "finally");

export function append<K, V>(lists: Map<K, V[]>, key: K, value: V) {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
