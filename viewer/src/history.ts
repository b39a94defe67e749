// One agent's events, indexed so that the state after any of them is a few binary searches away.
import { append, type Event, hasCleanup, lineage, nth, type Tree } from "./recording";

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

export const latest = (moments: (Moment | undefined)[]) =>
  moments.reduce((best, next) => (next && next.index > (best?.index ?? -1) ? next : best), undefined);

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
    const { tree } = this.at(index);
    const about = event.type === "write" ? event.writes?.[0]?.key : event.type === "hold" ? event.by : event.part;
    if (about !== undefined) append(this.lists, `${event.type} ${about}`, index);
    if (event.worths?.[0]) append(this.lists, `worths ${nth(tree.parts, event.worths[0].part).parent ?? ""}`, index);
    for (const node of tree.searches ? (event.reached ?? []) : this.likelyWay(index)) append(this.lists, `reach ${node}`, index);
    if (about !== undefined && (event.type === "aborted" || (event.type === "abort" && takesTime(tree, event)))) this.slow.add(about);
  }

  /** Where a search must have gone to come to an event, for a recording that does not say. */
  private likelyWay(index: number): number[] {
    const { tree, event } = this.at(index);
    if (event.part === undefined || !["blocked", "start", "skip", "enter", "takeover"].includes(event.type)) return [];
    const before = this.at(index - 1);
    const isNew = (node: number) => !before.active().has(node) && before.last(["reach"], node)?.event.tick !== event.tick;
    return lineage(tree, event.part).filter((node) => isNew(node) || (node === event.part && event.type !== "enter" && event.type !== "takeover"));
  }

  /**
   * The events of a type; with `about`, those of one part, the writes of one key, or the holds of one observer.
   * Those with which a search came to a node are also of the type `reach`, and those with its children's scores `worths`.
   */
  all(type: string, about?: number): readonly number[] {
    return this.lists.get(about === undefined ? type : `${type} ${about}`) ?? [];
  }

  at(index: number): Moment {
    return new Moment(this, index);
  }
}

const takesTime = (tree: Tree, { slow, part = 0 }: Event) => slow ?? hasCleanup(tree, part);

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

  /** The latest event of any of these types that `fits`, this one included. */
  last(types: string[], about?: number, fits: (then: Moment) => boolean = () => true): Moment | undefined {
    const lists = types.map((type) => this.history.all(type, about));
    for (let limit = this.index; ; ) {
      const found = Math.max(...lists.map((list) => list[countUpTo(list, limit) - 1] ?? -1));
      if (found < this.begin) return undefined;
      if (fits(this.history.at(found))) return this.history.at(found);
      limit = found - 1;
    }
  }

  /** If this event is part of trying a takeover that comes to nothing, the event that says so. */
  declined(): Moment | undefined {
    if (!this.event.trial || this.event.type === "takeover") return undefined;
    if (this.event.type === "declined") return this;
    return this.next("declined") < this.next("takeover") ? this.history.at(this.next("declined")) : undefined;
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

  /** The nodes whose abort has begun, takes time, and is not complete. */
  aborting(): number[] {
    if (this.last(["remove", "fault"])) return [];
    return [...this.history.slow].filter((node) => {
      const last = this.last(["abort", "aborted", "close"], node);
      if (last?.event.type !== "abort") return false;
      // A recording that does not say `slow` shows it by what comes later.
      return takesTime(this.tree, last.event) || this.next("aborted", node) < Math.min(this.next("abort", node), this.next("begin"));
    });
  }

  value(key: number): string {
    const written = this.last(["write"], key)?.event.writes?.[0]?.value;
    return written ?? nth(this.history.events, this.begin).keys?.[key] ?? "unknown";
  }
}
