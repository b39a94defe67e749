// What `ramus view` puts into the page: the lines of a recording (docs/debugging.md), already checked.

export interface Recording {
  name: string;
  dropped: number;
  cut_off: boolean;
  failure: Failure | null;
  trees: Tree[];
  events: Event[];
}

/** Why the recorded test failed. */
export interface Failure {
  test: string;
  message: string;
  text: string;
  file: string;
  line: number;
  time: number;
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
  sources?: { file: string; text?: string }[];
  /** Whether its events say where searches went. */
  searches?: boolean;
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
  reached?: number[];
  toward?: number;
  trial?: boolean;
  slow?: boolean;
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

/** A node itself, or the node that a part is attached to. */
export const nodeOf = (tree: Tree, part: number) => (isNode(nth(tree.parts, part)) ? part : (nth(tree.parts, part).parent ?? part));

/** Whether a part is this node or inside it. */
export const contains = (tree: Tree, node: number, part: number) => lineage(tree, part).includes(node);

const families = new WeakMap<Tree, Map<number | null, number[]>>();

function family(tree: Tree, node: number): number[] {
  const known = families.get(tree) ?? new Map<number | null, number[]>();
  if (known.size === 0) tree.parts.forEach(({ parent }, id) => append(known, parent, id));
  families.set(tree, known);
  return known.get(node) ?? [];
}

export const children = (tree: Tree, node: number) => family(tree, node).filter((id) => isNode(nth(tree.parts, id)));
export const attachments = (tree: Tree, node: number) => family(tree, node).filter((id) => !isNode(nth(tree.parts, id)));

const isA = (kind: Part["kind"], ...names: string[]) => (tree: Tree, part: number) =>
  nth(tree.parts, part).kind === kind && names.includes(nth(tree.parts, part).name);

export const isParallel = isA("composite", "parallel", "simple_parallel", "race");
export const isChooser = isA("composite", "utility_selector", "random_selector", "random_sequence");
const isFinally = isA("decorator", "finally");

/** Whether a node is the cleanup of its sequence. */
export const isCleanup = (tree: Tree, node: number) => attachments(tree, node).some((part) => isFinally(tree, part));
export const hasCleanup = (tree: Tree, node: number) => children(tree, node).some((child) => isCleanup(tree, child));

export function append<K, V>(lists: Map<K, V[]>, key: K, value: V) {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
