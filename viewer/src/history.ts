// One agent's events, indexed so that the state after any of them is a few binary searches away.
import { append, type Event, lineage, nth, type Tree } from "./recording";

/** How many items of a sorted list are at most `limit`. */
export function countUpTo(list: readonly number[], limit: number): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (nth(list, middle) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class History {
  readonly events: Event[] = [];
  /** For each event, the nanoseconds since the first. They never go back, though the clock may at a restore. */
  readonly elapsed: number[] = [];
  /** The last event of each tick. */
  readonly ticks: number[] = [];
  /** The events that change the active path. */
  readonly moves: number[] = [];
  /** The parts whose abort ever took time. */
  readonly slow = new Set<number>();
  private readonly lists = new Map<string, number[]>();

  constructor(readonly trees: readonly Tree[]) {}

  add(event: Event) {
    const [index, before] = [this.events.length, this.events.at(-1)];
    this.events.push(event);
    this.elapsed.push((this.elapsed.at(-1) ?? 0) + Math.max(0, event.time - (before ?? event).time));
    if (before?.tick === event.tick) this.ticks.pop();
    this.ticks.push(index);
    if (event.active) this.moves.push(index);
    append(this.lists, event.type, index);
    const about = event.type === "write" ? event.writes?.[0]?.key : event.part;
    if (about === undefined) return;
    append(this.lists, `${event.type} ${about}`, index);
    if (event.type === "aborted") this.slow.add(about);
  }

  /** The events of a type; with `about`, those of one part, or the writes of one key. */
  all(type: string, about?: number): readonly number[] {
    return this.lists.get(about === undefined ? type : `${type} ${about}`) ?? [];
  }

  at(index: number): Moment {
    return new Moment(this, index);
  }
}

/** The agent just after one of its events. It looks no further back than a `begin`: the tree may differ there. */
export class Moment {
  readonly event: Event;
  readonly tree: Tree;
  readonly begin: number;

  constructor(
    readonly history: History,
    readonly index: number,
  ) {
    const begins = history.all("begin");
    this.event = nth(history.events, index);
    this.begin = nth(begins, countUpTo(begins, index) - 1);
    this.tree = nth(history.trees, nth(history.events, this.begin).tree);
  }

  /** The latest event of any of these types, this one included. */
  last(types: string[], about?: number): Moment | undefined {
    const lists = types.map((type) => this.history.all(type, about));
    const found = Math.max(...lists.map((list) => list[countUpTo(list, this.index) - 1] ?? -1));
    return found < this.begin ? undefined : this.history.at(found);
  }

  private next(type: string, about?: number): number {
    const list = this.history.all(type, about);
    return list[countUpTo(list, this.index)] ?? Infinity;
  }

  deepest(): number[] {
    const { moves, events } = this.history;
    return nth(events, moves[countUpTo(moves, this.index) - 1]).active ?? [];
  }

  active(): Set<number> {
    return new Set(this.deepest().flatMap((node) => lineage(this.tree, node)));
  }

  /** The tasks whose abort has begun, and is known to be complete only later. */
  aborting(): number[] {
    const goesOn = (task: number) =>
      this.next("aborted", task) < Math.min(this.next("abort", task), this.next("begin"));
    return [...this.history.slow].filter(goesOn);
  }

  value(key: number): string {
    const written = this.last(["write"], key)?.event.writes?.[0]?.value;
    return written ?? nth(this.history.events, this.begin).keys?.[key] ?? "unknown";
  }
}
