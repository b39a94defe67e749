// Why a node is not running. It follows the way down to the node as far as the latest search went, and tells what
// became of that search there. `branch-panel.ts` puts this into words.
import { latest, type Moment } from "./history";
import { attachments, children, contains, hasCleanup, isChooser, isCleanup, isParallel, lineage, nth, type Tree } from "./recording";

export type Reason =
  /** An event that ended a node, kept a search out of it, or chose among its children. */
  | { kind: "happened"; then: Moment }
  | { kind: "interrupted"; node: number; then: Moment; cause?: Moment }
  /** The reasons that follow are about a takeover that was declined. */
  | { kind: "asked"; then: Moment }
  /** A search went inside the node and has started nothing. The reasons that follow are about its children. */
  | { kind: "barren"; node: number }
  /** No search has come to the node since one came to its parent, or since the recording began. */
  | { kind: "unreached"; node: number; since?: Moment }
  /** A takeover or `resume` made the search begin with a later child. */
  | { kind: "skipped"; node: number; first: number }
  /** A search has settled on the node, which starts next. */
  | { kind: "due"; node: number; then: Moment };

const ENDINGS = ["skip", "finish", "abort", "close"];
const INTERRUPTS = ["leave", "restart", "takeover", "abort", "stop", "remove", "fault"];

const happened = (then: Moment | undefined): Reason[] => (then ? [{ kind: "happened", then }] : []);

export class Inquiry {
  private readonly tree: Tree;
  private readonly active: Set<number>;

  /** `node` is not active. */
  constructor(
    private readonly now: Moment,
    private readonly node: number,
  ) {
    this.tree = now.tree;
    this.active = now.active();
  }

  reasons(): Reason[] {
    const way = lineage(this.tree, this.node).reverse();
    const top = way.findIndex((step) => !this.active.has(step));
    return [...(top > 0 ? this.choice(nth(way, top - 1)) : []), ...this.descend(way), ...this.holds(way.slice(top))];
  }

  private descend(way: number[]): Reason[] {
    let above: Moment | undefined;
    for (const step of way) {
      const visit = this.visit(step, above);
      if (!visit) return [...this.asked(above), ...this.stoppedBefore(step, above)];
      above = visit;
    }
    return [...this.asked(above), ...this.outcome(this.node)];
  }

  /** When a search last came to a node, unless that was before `since`. */
  private visit(node: number, since?: Moment): Moment | undefined {
    const begin = this.now.history.at(this.now.begin);
    const visit = this.now.last(["reach"], node, (then) => this.counts(then)) ?? (begin.active().has(node) ? begin : undefined);
    return visit && visit.index >= (since?.index ?? 0) ? visit : undefined;
  }

  /** A declined takeover leaves all as it was, so it is a reason only on its own way. */
  private counts(then: Moment): boolean {
    const { toward } = then.event;
    if (toward === undefined || !then.declined()) return true;
    return contains(this.tree, toward, this.node) || contains(this.tree, this.node, toward);
  }

  private asked(visit: Moment | undefined): Reason[] {
    const then = visit?.declined();
    return then ? [{ kind: "asked", then }] : [];
  }

  /** The children that a search has come to since it came to their parent, in that order. */
  private tried(node: number): number[] {
    const since = this.visit(node);
    const visits = children(this.tree, node).flatMap((child) => {
      const visit = this.visit(child, since);
      return visit ? [{ child, index: visit.index }] : [];
    });
    return visits.sort((a, b) => a.index - b.index).map(({ child }) => child);
  }

  private stoppedBefore(node: number, since: Moment | undefined): Reason[] {
    const { tree, active } = this;
    const { parent } = nth(tree.parts, node);
    if (since?.event.type === "begin") since = undefined;
    const unreached: Reason = { kind: "unreached", node, since };
    if (parent === null) return [unreached];
    const tried = isParallel(tree, parent) ? [] : this.tried(parent);
    const [first, last] = [tried.at(0), tried.at(-1)];
    if (first === undefined || last === undefined) return active.has(parent) ? [unreached] : this.outcome(parent);
    if (since && first > node && !isChooser(tree, parent)) return [{ kind: "skipped", node, first }];
    if (active.has(last)) return [unreached];
    if (active.has(parent)) return [unreached, ...this.outcome(last)];
    return [unreached, ...this.choice(parent), ...this.outcome(last), ...this.ending(parent)];
  }

  /** What came of the last visit to a node that is not active. */
  private outcome(node: number): Reason[] {
    const visit = this.visit(node);
    if (!visit) return [];
    if (visit.event.part === node && ["blocked", "bypass"].includes(visit.event.type)) return happened(visit);
    const [ending, tried] = [this.ending(node), this.tried(node)];
    const [end, last] = [ending.at(0), tried.at(-1)];
    if (end) {
      const failed = end.kind === "happened" && end.then.event.type === "close" && end.then.event.result === "failure";
      return failed && last !== undefined && !isParallel(this.tree, node) && !isCleanup(this.tree, last) ? [...this.outcome(last), end] : ending;
    }
    const inside = tried.flatMap((child) => this.outcome(child));
    const settled = inside.at(-1);
    if (settled?.kind === "due") return [{ ...settled, node }];
    if (settled?.kind === "interrupted") return [settled];
    const choice = this.choice(node);
    if (inside.length + choice.length > 0) return [{ kind: "barren", node }, ...inside, ...choice];
    const cause = this.interrupt(this.now, node, visit);
    const closed = latest(lineage(this.tree, node).map((above) => this.now.last(["close"], above)));
    const then = cause ?? (closed && closed.index > visit.index ? closed : undefined);
    return [then ? { kind: "interrupted", node, then, cause } : { kind: "due", node, then: visit }];
  }

  /** How the run that began with the last visit ended, if it has. */
  private ending(node: number): Reason[] {
    const [visit, then] = [this.visit(node), this.now.last([...ENDINGS, "leave"], node)];
    if (!visit) return [];
    // An agent that is removed or faults closes nothing.
    const over = this.now.last(["remove", "fault"]);
    if (over && this.now.history.at(over.index - 1).active().has(node)) return [{ kind: "interrupted", node, then: over, cause: over }];
    if (!then || then.index < visit.index) return [];
    // A branch that aborts itself is closed with a failure.
    const leave = then.last(["leave"], node);
    if (then.event.type !== "abort" && leave && leave.index > visit.index) return happened(leave);
    if (then.event.type !== "close" || then.event.result !== undefined) return happened(then);
    return [{ kind: "interrupted", node, then, cause: this.interrupt(then, node, visit) }];
  }

  /** The latest interrupt that reached a node between `since` and `until`. */
  private interrupt(until: Moment, node: number, since: Moment): Moment | undefined {
    const cause = until.last(INTERRUPTS, undefined, (then) => then.index <= since.index || this.reaches(then, node));
    return cause && cause.index > since.index ? cause : undefined;
  }

  private reaches({ event: { type, cause, part = 0, by = 0 } }: Moment, node: number): boolean {
    const { tree } = this;
    if (type === "remove" || type === "fault") return true;
    // No abort reaches into a cleanup from outside it.
    const cleanup = lineage(tree, node).find((above) => isCleanup(tree, above));
    if (type === "stop") return cleanup === undefined;
    if (cleanup !== undefined && !contains(tree, cleanup, type === "abort" ? by : part)) return false;
    if (type === "abort") return cause === "decided" && by !== node && contains(tree, by, node);
    if (type !== "takeover") return contains(tree, part, node);
    return contains(tree, laneOf(tree, part), node) && !contains(tree, node, part);
  }

  /** What last decided among the children of a random or utility composite. */
  private choice(node: number): Reason[] {
    const { tree, now } = this;
    const visit = isChooser(tree, node) && this.visit(node);
    if (!visit) return [];
    const takeovers = children(tree, node).map((child) => now.last(["takeover"], child));
    const then = latest([now.last(["choose"], node, (choice) => this.counts(choice)), ...takeovers]);
    return then && then.index >= visit.index ? happened(then) : [];
  }

  /** The observers on these nodes that an `uninterruptible` has kept from looking in its present run. */
  private holds(nodes: number[]): Reason[] {
    const observers = nodes.flatMap((node) => attachments(this.tree, node));
    return observers.flatMap((observer) => {
      const hold = this.now.last(["hold"], observer);
      const holder = hold?.event.part ?? -1;
      return hold && this.active.has(holder) && !this.visit(holder, hold) ? happened(hold) : [];
    });
  }
}

/** The highest node that a request for this one can interrupt. */
function laneOf(tree: Tree, node: number): number {
  const way = lineage(tree, node);
  const place = way.findIndex((step, at) => {
    const above = way[at + 1];
    return above === undefined || isCleanup(tree, step) || isParallel(tree, above) || (at > 0 && hasCleanup(tree, step));
  });
  return nth(way, place);
}
