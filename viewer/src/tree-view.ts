// The picture of the tree: its marks, its zoom, and dragging it about.
import { byId } from "./dom";
import { causes } from "./event-panel";
import type { Moment } from "./history";
import { append, isNode, nth, type Tree } from "./recording";

/** Below this, text is too small to read, and the picture scrolls instead. */
const READABLE = 0.7;

export class TreeView {
  private readonly frame = byId("tree", HTMLElement);
  private tree?: Tree;
  private picture?: SVGSVGElement;
  private scale = 1;
  /** For each part, its card and the edge that leads to it. */
  private readonly shapes = new Map<number, SVGElement[]>();
  private readonly attachments = new Map<number, number[]>();
  private readonly marks = new Map<string, number[]>();
  private followed?: number;

  constructor() {
    byId("zoom-in", HTMLElement).onclick = () => this.zoom(this.scale * 1.25);
    byId("zoom-out", HTMLElement).onclick = () => this.zoom(this.scale / 1.25);
    byId("zoom-fit", HTMLElement).onclick = () => this.zoom(this.fitting());
    this.frame.onpointermove = (move) => {
      if (move.buttons === 1 && move.pointerType === "mouse") this.frame.scrollBy(-move.movementX, -move.movementY);
    };
  }

  show(moment: Moment, selected: number | undefined, breakpoints: number[]) {
    if (moment.tree !== this.tree) this.load(moment.tree);
    const active = [...moment.active()];
    this.mark("active", active);
    this.mark("lit", active.flatMap((node) => this.attachments.get(node) ?? []));
    this.mark("aborting", moment.aborting());
    this.mark("cause", causes(moment));
    this.mark("selected", selected === undefined ? [] : [selected]);
    this.mark("breakpoint", breakpoints);
    const followed = selected ?? moment.deepest()[0];
    if (followed !== this.followed) {
      this.followed = followed;
      this.shapes.get(followed ?? -1)?.at(-1)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  }

  private load(tree: Tree) {
    // The command has drawn this, with every text escaped.
    const picture = new DOMParser().parseFromString(tree.svg, "image/svg+xml").querySelector("svg");
    if (!picture) throw new Error("the tree has no picture");
    [this.tree, this.picture, this.followed] = [tree, picture, undefined];
    for (const map of [this.shapes, this.attachments, this.marks]) map.clear();
    for (const shape of picture.querySelectorAll<SVGElement>("[data-part]")) {
      const id = Number(shape.dataset.part);
      const part = nth(tree.parts, id);
      append(this.shapes, id, shape);
      if (!isNode(part)) {
        append(this.attachments, part.parent ?? id, id);
      } else if (shape.matches(".card")) {
        shape.tabIndex = 0;
        shape.role = "button";
      }
      if (shape.matches(".card")) shape.append(document.createElementNS(picture.namespaceURI, "circle"));
    }
    this.frame.replaceChildren(picture);
    this.zoom(Math.max(READABLE, Math.min(1.25, this.fitting())));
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
    const { frame, picture } = this;
    if (!picture) return;
    const x = (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
    const y = (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight;
    this.scale = Math.min(4, scale);
    picture.style.width = `${picture.viewBox.baseVal.width * this.scale}px`;
    picture.style.height = `${picture.viewBox.baseVal.height * this.scale}px`;
    frame.scrollTo(x * frame.scrollWidth - frame.clientWidth / 2, y * frame.scrollHeight - frame.clientHeight / 2);
  }
}
