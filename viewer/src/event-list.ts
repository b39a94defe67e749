// The list of events. Only the rows in sight exist.
import { byId, element } from "./dom";
import type { Moment } from "./history";
import { reason, seconds, subject } from "./words";

const ROW_HEIGHT = 20;
/** Browsers limit the height of an element. Past this, a row scrolls by in fewer pixels. */
const MAX_EXTENT = 8_000_000;
const QUIET = new Set(["enter", "close", "service", "blocked", "bypass"]);

export class EventList {
  private readonly frame = byId("events", HTMLElement);
  private readonly extent = byId("events-extent", HTMLElement);
  private readonly rows = byId("rows", HTMLElement);
  private current?: Moment;
  private drawn?: { current: Moment; first: number; count: number };

  constructor() {
    this.frame.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(this.frame);
  }

  show(moment: Moment) {
    const moved = moment.index !== this.current?.index || moment.history !== this.current.history;
    this.current = moment;
    const { first, count, step } = this.measure(moment);
    if (moved && (moment.index < first || moment.index >= first + count)) {
      this.frame.scrollTop = (moment.index - Math.floor(count / 2)) * step;
    }
    this.draw();
  }

  /** The first row in sight, how many fit, and how many pixels of scrolling make a row. */
  private measure({ history }: Moment) {
    const count = Math.min(history.events.length, Math.max(1, Math.floor(this.frame.clientHeight / ROW_HEIGHT)));
    const hidden = history.events.length - count;
    const step = Math.min(ROW_HEIGHT, MAX_EXTENT / hidden);
    this.extent.style.height = `${this.frame.clientHeight + hidden * step}px`;
    return { first: Math.max(0, Math.min(hidden, Math.round(this.frame.scrollTop / step))), count, step };
  }

  private draw() {
    const { current } = this;
    if (!current) return;
    const { first, count } = this.measure(current);
    if (current === this.drawn?.current && first === this.drawn.first && count === this.drawn.count) return;
    this.drawn = { current, first, count };
    const moments = Array.from({ length: count }, (_, offset) => current.history.at(first + offset));
    this.rows.replaceChildren(...moments.map((moment) => row(moment, moment.index === current.index)));
  }
}

function row({ tree, event, index }: Moment, selected: boolean): HTMLElement {
  const about = element("span", "", subject(tree, event));
  const why = reason(tree, event);
  if (!why) about.style.gridColumn = "span 2";
  const cells = [element("span", "faint", seconds(event.time)), element("span", event.type, event.type), about];
  const made = element("div", QUIET.has(event.type) ? "faint" : "", ...cells, why && element("span", "", why));
  made.dataset.event = String(index);
  made.role = "option";
  made.ariaSelected = String(selected);
  return made;
}
