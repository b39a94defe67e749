// The pieces that panels are made of. A string always becomes a text node.
import type { Moment } from "./history";
import { nth, type Tree } from "./recording";
import { seconds } from "./words";

export type Content = Node | string;

export function element(tag: string, className: string, ...content: Content[]): HTMLElement {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...content);
  return made;
}

export function byId<T extends Element>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/** Scrolls a frame until something in it is in sight. Unlike `scrollIntoView`, it leaves the page where it is. */
export function reveal(frame: HTMLElement, target: Element) {
  const [outer, inner] = [frame.getBoundingClientRect(), target.getBoundingClientRect()];
  const shift = (start: number, size: number, room: number) => {
    const margin = Math.max(0, Math.min(room / 5, (room - size) / 2));
    return Math.min(start - margin, Math.max(0, start + size + margin - room));
  };
  const across = target instanceof SVGElement ? shift(inner.x - outer.x, inner.width, frame.clientWidth) : 0;
  frame.scrollBy(across, shift(inner.y - outer.y, inner.height, frame.clientHeight));
}

export const paragraph = (...content: Content[]) => element("p", "", ...content);
export const code = (text: string) => element("code", "", text);

/** A click on anything with `data-part` selects that part. */
export function partLink(tree: Tree, part: number): HTMLElement {
  const link = element("button", "link", nth(tree.parts, part).title);
  link.dataset.part = String(part);
  return link;
}

/** A click on anything with `data-event` goes to that event. */
export function timeLink(moment: Moment): HTMLElement {
  const link = element("button", "link", seconds(moment.event.time));
  link.dataset.event = String(moment.index);
  return link;
}

/** A part as the script has it, and where. */
export function source(tree: Tree, part: number): HTMLElement {
  const { file, line, text, label } = nth(tree.parts, part);
  const written = label === null ? text : `${text} ${JSON.stringify(label)}`;
  return excerpt(file, line, written);
}

export const excerpt = (file: string, line: number, text: string) =>
  element("div", "source", element("span", "faint", `${file}:${line}`), code(text));
