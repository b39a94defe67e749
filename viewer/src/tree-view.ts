// The picture of the tree: its marks, its zoom, what it keeps in sight, and dragging it about.
import { byId, reveal } from "./dom";
import { causes } from "./event-panel";
import { Folds } from "./folds";
import type { Moment } from "./history";
import { append, attachments, nodeOf, type Tree } from "./recording";

/** Below this, text is too small to read, and the picture scrolls instead. */
const READABLE = 0.7;

export interface Marks {
  selected?: number;
  breakpoints: number[];
  found: number[];
}

export class TreeView {
  private readonly frame = byId("tree", HTMLElement);
  private readonly follows = byId("follow", HTMLInputElement);
  private readonly foldAll = byId("fold-all", HTMLElement);
  private tree?: Tree;
  private picture?: SVGSVGElement;
  private folds?: Folds;
  private scale = 1;
  /** Of the frame, when it last followed. */
  private width = 0;
  /** For each part, its card and the edge that leads to it. */
  private readonly shapes = new Map<number, SVGElement[]>();
  private readonly marks = new Map<string, number[]>();
  /** The parts that were last brought into sight, the most important last. */
  private followed: number[] = [];

  constructor(changed: () => void) {
    byId("zoom-in", HTMLElement).onclick = () => this.zoom(this.scale * 1.25);
    byId("zoom-out", HTMLElement).onclick = () => this.zoom(this.scale / 1.25);
    byId("zoom-fit", HTMLElement).onclick = () => this.zoom(this.fitting());
    this.follows.onchange = changed;
    this.foldAll.onclick = () => {
      this.folds?.foldAll(!this.folds.isAnyFolded);
      this.refolded(this.followed);
    };
    this.frame.onpointermove = (move) => {
      if (move.buttons === 1 && move.pointerType === "mouse") this.frame.scrollBy(-move.movementX, -move.movementY);
    };
  }

  show(moment: Moment, { selected, breakpoints, found }: Marks) {
    const { tree, event } = moment;
    const isNew = tree !== this.tree;
    if (isNew) this.load(tree);
    const [active, chosen] = [[...moment.active()], selected === undefined ? [] : [selected]];
    this.mark("active", active);
    this.mark("lit", active.flatMap((node) => attachments(tree, node)));
    this.mark("aborting", moment.aborting());
    this.mark("cause", causes(moment));
    this.mark("selected", chosen);
    this.mark("breakpoint", breakpoints);
    this.mark("found", found);
    const acting = event.type === "service" || event.part === undefined ? [] : [event.part];
    const action = this.follows.checked ? [...moment.deepest(), ...acting, ...causes(moment).toReversed()] : [];
    const followed = [...action, ...chosen];
    if (followed.join() === this.followed.join() && !isNew && this.width === this.frame.offsetWidth) return;
    this.width = this.frame.offsetWidth;
    // A card that has been clicked stays under the pointer.
    const [anchor, before] = [this.card(selected), this.card(selected)?.getBoundingClientRect()];
    this.followed = followed;
    if (followed.length > 0) this.folds?.uncover(followed);
    if (isNew) this.scale = Math.max(READABLE, Math.min(1.25, this.fitting()));
    this.refolded([]);
    if (anchor && before?.width) this.frame.scrollBy(anchor.getBoundingClientRect().x - before.x, 0);
    this.bringIntoSight(followed);
  }

  toggleFold(part: number) {
    if (!this.tree) return;
    this.folds?.toggle(nodeOf(this.tree, part));
    this.refolded([part]);
  }

  private card(part: number | undefined): SVGElement | undefined {
    return this.shapes.get(part ?? -1)?.at(-1);
  }

  private refolded(wanted: number[]) {
    this.foldAll.textContent = this.folds?.isAnyFolded ? "Unfold all" : "Fold all";
    this.resize();
    this.bringIntoSight(wanted);
  }

  private bringIntoSight(parts: number[]) {
    for (const card of parts.flatMap((part) => this.card(part) ?? [])) {
      if (!card.matches(".hidden")) reveal(this.frame, card);
    }
  }

  private load(tree: Tree) {
    // The command has drawn this, with every text escaped.
    const picture = new DOMParser().parseFromString(tree.svg, "image/svg+xml").querySelector("svg");
    if (!picture) throw new Error("the tree has no picture");
    [this.tree, this.picture, this.folds] = [tree, picture, new Folds(tree, picture)];
    for (const map of [this.shapes, this.marks]) map.clear();
    for (const shape of picture.querySelectorAll<SVGElement>("[data-part]")) {
      append(this.shapes, Number(shape.dataset.part), shape);
      if (!shape.matches(".card")) continue;
      [shape.tabIndex, shape.role] = [0, "button"];
      shape.append(document.createElementNS(picture.namespaceURI, "circle"));
    }
    this.frame.replaceChildren(picture);
  }

  private mark(name: string, parts: number[]) {
    const shapes = (some: number[]) => some.flatMap((part) => this.shapes.get(part) ?? []);
    const before = this.marks.get(name) ?? [];
    if (before.join() === parts.join()) return;
    for (const shape of shapes(before)) shape.classList.remove(name);
    for (const shape of shapes(parts)) {
      shape.classList.add(name);
      // Edges share stretches, and the one drawn last is seen.
      if (name === "active" && shape.matches(".edge")) shape.parentNode?.append(shape);
    }
    this.marks.set(name, parts);
  }

  private fitting(): number {
    const { width = 1, height = 1 } = this.picture?.viewBox.baseVal ?? {};
    return Math.min((this.frame.offsetWidth - 2) / width, (this.frame.offsetHeight - 2) / height);
  }

  /** Keeps the middle of the frame where it is. */
  private zoom(scale: number) {
    const { frame } = this;
    const x = (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
    const y = (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight;
    this.scale = Math.max(Math.min(READABLE, this.fitting()), Math.min(4, scale));
    this.resize();
    frame.scrollTo(x * frame.scrollWidth - frame.clientWidth / 2, y * frame.scrollHeight - frame.clientHeight / 2);
  }

  private resize() {
    const { picture, scale } = this;
    if (!picture) return;
    picture.style.width = `${picture.viewBox.baseVal.width * scale}px`;
    picture.style.height = `${picture.viewBox.baseVal.height * scale}px`;
  }
}
