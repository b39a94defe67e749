// Folding the picture. The command has laid it out whole, so this hides cards and closes up the columns that they leave.
import { countUpTo } from "./history";
import { children, contains, isNode, lineage, nodeOf, nth, type Tree } from "./recording";

const GAP = 16;
/** A tree with more nodes begins folded. */
const MANY = 40;

interface Card {
  shape: SVGElement;
  /** The root's card has none. */
  node?: number;
  x: number;
  y: number;
  width: number;
  bottom: number;
}

const numbers = (shape: Element | null, attribute: string) => shape?.getAttribute(attribute)?.match(/[\d.]+/g)?.map(Number) ?? [];

export class Folds {
  private readonly cards: Card[];
  private readonly edges: { shape: SVGElement; node: number; path: number[] }[];
  /** For each node with children, what folds it. */
  private readonly handles = new Map<number, SVGElement>();
  private folded = new Set<number>();
  /** Folded nodes that are open for now, as something in them is to be seen. */
  private ajar = new Set<number>();
  private drawn = "";

  constructor(
    private readonly tree: Tree,
    private readonly picture: SVGSVGElement,
  ) {
    this.cards = [...picture.querySelectorAll<SVGElement>(".card")].map((shape) => {
      const [[x = 0, y = 0], box, { part }] = [numbers(shape, "transform"), shape.querySelector("rect"), shape.dataset];
      const [[width = 0], [height = 0]] = [numbers(box, "width"), numbers(box, "height")];
      return { shape, node: part === undefined ? undefined : nodeOf(tree, Number(part)), x, y, width, bottom: y + height };
    });
    const edges = [...picture.querySelectorAll<SVGElement>(".edge")];
    this.edges = edges.map((shape) => ({ shape, node: Number(shape.dataset.part), path: numbers(shape, "d") }));
    this.cards.forEach((card, place) => {
      if (card.node !== undefined && card.node !== this.cards[place + 1]?.node) this.addHandle(card, card.node);
    });
    this.foldAll(tree.parts.filter(isNode).length > MANY);
  }

  get isAnyFolded(): boolean {
    return this.folded.size > 0;
  }

  /** The top node stays open. */
  foldAll(fold: boolean) {
    this.folded = new Set([...this.handles.keys()].filter((node) => fold && nth(this.tree.parts, node).parent !== null));
    this.draw();
  }

  toggle(node: number) {
    if (this.isShut(node)) this.folded.delete(node);
    else this.folded.add(node);
    this.ajar.delete(node);
    this.draw();
  }

  /** Opens the way to these parts, and lets the last such way close. */
  uncover(parts: number[]) {
    this.ajar = new Set(parts.flatMap((part) => lineage(this.tree, nodeOf(this.tree, part)).slice(1)));
    this.draw();
  }

  private isShut(node: number): boolean {
    return this.folded.has(node) && !this.ajar.has(node);
  }

  private addHandle({ shape, y, width, bottom }: Card, node: number) {
    if (children(this.tree, node).length === 0) return;
    const handle = document.createElementNS("http://www.w3.org/2000/svg", "text");
    handle.setAttribute("transform", `translate(${width / 2 + 4} ${bottom - y + 13})`);
    handle.classList.add("fold");
    handle.dataset.fold = String(node);
    shape.append(handle);
    this.handles.set(node, handle);
  }

  private draw() {
    const { tree } = this;
    const shut = [...this.handles.keys()].filter((node) => this.isShut(node));
    if (this.drawn === `:${shut.join()}`) return;
    this.drawn = `:${shut.join()}`;
    const isHidden = (node?: number) => node !== undefined && lineage(tree, node).slice(1).some((above) => this.isShut(above));
    const seen = this.cards.filter(({ node }) => !isHidden(node));
    const squeeze = squeezer(seen);
    for (const { shape, node, x, y } of this.cards) {
      shape.classList.toggle("hidden", isHidden(node));
      shape.setAttribute("transform", `translate(${squeeze(x)} ${y})`);
    }
    for (const { shape, node, path } of this.edges) {
      const [from = 0, top = 0, middle = 0, to = 0, bottom = 0] = path;
      shape.classList.toggle("hidden", isHidden(node));
      shape.setAttribute("d", `M${squeeze(from)} ${top}V${middle}H${squeeze(to)}V${bottom}`);
    }
    for (const [node, handle] of this.handles) {
      const inside = () => tree.parts.filter((part, id) => id !== node && isNode(part) && contains(tree, node, id)).length;
      handle.textContent = this.isShut(node) && !isHidden(node) ? `⊞ ${inside()}` : "⊟";
    }
    const reach = (edge: (card: Card) => number) => seen.reduce((most, card) => Math.max(most, edge(card)), 0) + GAP;
    this.picture.setAttribute("viewBox", `0 0 ${reach(({ x, width }) => squeeze(x) + width)} ${reach(({ bottom }) => bottom + 4)}`);
  }
}

/** Gives where a point of a card comes to lie when no empty column is wider than a gap. */
function squeezer(cards: Card[]): (x: number) => number {
  const [starts, shifts] = [[0], [0]];
  let right = 0;
  for (const { x, width } of cards.toSorted((a, b) => a.x - b.x)) {
    starts.push(x);
    shifts.push(nth(shifts, shifts.length - 1) + Math.max(0, x - right - GAP));
    right = Math.max(right, x + width);
  }
  return (x) => x - nth(shifts, countUpTo(starts, x) - 1);
}
