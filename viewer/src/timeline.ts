// Moving through an agent's history: the scrubber, playing, and stepping by button or by key.
import { byId } from "./dom";
import { countUpTo, type History, type Moment } from "./history";
import { nth } from "./recording";
import { seconds } from "./words";

/** The width of the marks' view box. */
const COLUMNS = 1000;

/** The button that each key presses. */
const KEYS: Record<string, string> = {
  " ": "play",
  ArrowUp: "event-back",
  ArrowDown: "event-on",
  ArrowLeft: "tick-back",
  ArrowRight: "tick-on",
  p: "abort-back",
  n: "abort-on",
};

const MARKS = ["start", "write", "abort"];

export class Timeline {
  private history?: History;
  /** The current event. */
  private index = 0;
  /** Nanoseconds since the first event. While playing, it runs on between events. */
  private elapsed = 0;
  /** The time on the crowd's clock that the user went to, which another agent is shown at. The end is infinite. */
  private time = Infinity;
  private frame?: number;
  private readonly scrubber = byId("scrubber", HTMLInputElement);
  private readonly play = byId("play", HTMLElement);

  constructor(private readonly changed: () => void) {
    this.scrubber.oninput = () => {
      this.pause();
      this.seek(this.scrubber.valueAsNumber);
    };
    this.play.onclick = () => (this.frame === undefined ? this.start() : this.pause());
    this.stepper("event", () => [this.index - 1, this.index + 1]);
    this.stepper("tick", (history) => this.around(history.ticks));
    this.stepper("abort", (history) => this.around(history.all("abort")));
    document.addEventListener("keydown", (press) => this.press(press));
  }

  get moment(): Moment | undefined {
    return this.history?.at(this.index);
  }

  /** Shows another agent at the same time, or the same one after it has got more events. */
  open(history: History | undefined) {
    const isOther = history !== this.history;
    this.history = history;
    if (history) {
      if (isOther || this.time === Infinity) this.place(history, history.events.findLastIndex(({ time }) => time <= this.time));
      this.drawMarks(history);
      this.show(history);
    }
    this.changed();
  }

  goTo(index: number) {
    const { history } = this;
    if (!history) return;
    this.place(history, index);
    this.time = this.index === history.events.length - 1 ? Infinity : nth(history.events, this.index).time;
    this.show(history);
    this.changed();
  }

  private place({ events, elapsed }: History, index: number) {
    this.pause();
    this.index = Math.max(0, Math.min(events.length - 1, index));
    this.elapsed = nth(elapsed, this.index);
  }

  private seek(elapsed: number) {
    const { history, index: before } = this;
    if (!history) return;
    this.elapsed = elapsed;
    this.index = Math.max(0, countUpTo(history.elapsed, elapsed) - 1);
    const since = elapsed - nth(history.elapsed, this.index);
    this.time = elapsed >= this.length ? Infinity : nth(history.events, this.index).time + since;
    this.show(history);
    if (this.index !== before) this.changed();
  }

  private get length(): number {
    return this.history?.elapsed.at(-1) ?? 0;
  }

  /** A stroke in each column that has an event. The work goes by the columns, however many events there are. */
  private drawMarks(history: History) {
    const width = (this.length || 1) / COLUMNS;
    MARKS.forEach((type, row) => {
      const events = history.all(type);
      let strokes = "";
      for (let next = 0; next < events.length; ) {
        const column = Math.round(nth(history.elapsed, events[next]) / width);
        strokes += `M${column} ${row + 0.1}v.8`;
        next = Math.max(next + 1, countUpTo(events, countUpTo(history.elapsed, (column + 0.5) * width) - 1));
      }
      byId(`marks-${type}`, SVGElement).setAttribute("d", strokes);
    });
  }

  private show({ events }: History) {
    const { time, tick } = nth(events, this.index);
    const count = (number: number) => number.toLocaleString("en");
    const text = `${seconds(time)} · tick ${count(tick)} · event ${count(this.index + 1)} of ${count(events.length)}`;
    byId("moment", HTMLElement).textContent = text;
    this.scrubber.max = String(this.length);
    this.scrubber.valueAsNumber = this.elapsed;
    this.scrubber.ariaValueText = text;
  }

  private start() {
    if (this.elapsed >= this.length) this.goTo(0);
    let before: number | undefined;
    const advance = (now: number) => {
      const passed = (now - (before ?? now)) * 1e6 * Number(byId("speed", HTMLSelectElement).value);
      before = now;
      this.seek(Math.min(this.length, this.elapsed + passed));
      if (this.elapsed < this.length) this.frame = requestAnimationFrame(advance);
      else this.pause();
    };
    this.frame = requestAnimationFrame(advance);
    this.play.textContent = "Pause";
  }

  private pause() {
    if (this.frame !== undefined) cancelAnimationFrame(this.frame);
    this.frame = undefined;
    this.play.textContent = "Play";
  }

  /** The nearest of these events before and after the current one. */
  private around(events: readonly number[]) {
    return [events[countUpTo(events, this.index - 1) - 1], events[countUpTo(events, this.index)]];
  }

  private stepper(name: string, targets: (history: History) => (number | undefined)[]) {
    ["back", "on"].forEach((way, side) => {
      byId(`${name}-${way}`, HTMLElement).onclick = () => this.history && this.goTo(targets(this.history)[side] ?? this.index);
    });
  }

  private press(press: KeyboardEvent) {
    const { key, target } = press;
    if (press.ctrlKey || press.altKey || press.metaKey || isOwnKey(target, key)) return;
    const button = KEYS[key] ?? KEYS[key.toLowerCase()];
    if (button) byId(button, HTMLElement).click();
    else if (key === "Home" || key === "End") this.goTo(key === "Home" ? 0 : Infinity);
    else return;
    press.preventDefault();
  }
}

/** Whether the element with the focus has a use for a key. */
export function isOwnKey(target: EventTarget | null, key: string): boolean {
  if (target instanceof HTMLSelectElement) return [" ", "ArrowUp", "ArrowDown"].includes(key);
  if (target instanceof HTMLInputElement && target.type === "checkbox") return key === " ";
  if (target instanceof HTMLInputElement) return target.type !== "range";
  return target instanceof HTMLTextAreaElement || (key === " " && target instanceof HTMLButtonElement);
}
