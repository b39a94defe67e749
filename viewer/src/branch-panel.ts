// Why the selected branch is or is not running: where the agent is instead, and what last happened to the branch.
import { code, type Content, element, paragraph, partLink, source, timeLink } from "./dom";
import type { Moment } from "./history";
import { children, isCleanup, isNode, lineage, nth } from "./recording";
import { reason } from "./words";

const REFUSALS = ["blocked", "declined"];
const CHOOSERS = ["utility_selector", "random_selector", "random_sequence"];
const ENDINGS = [...REFUSALS, "skip", "finish", "close", "abort"];
const VERBS = new Map([
  ["abort", "was aborted: "],
  ["blocked", "was blocked: "],
  ["declined", "did not take over: "],
  ["takeover", "took over: "],
  ["choose", "chose "],
]);

export function branchPanel(moment: Moment, selected: number | undefined): Content[] {
  if (selected === undefined) return [element("p", "faint", "Select a node to see why it is running, or why not.")];
  const { tree } = moment;
  const part = nth(tree.parts, selected);
  const node = isNode(part) ? selected : (part.parent ?? selected);
  const headline = (state: string, ...rest: Content[]) =>
    paragraph(partLink(tree, node), " ", element("b", "", state), ...rest);

  const active = moment.active();
  if (moment.aborting().includes(node)) {
    return [headline("is being aborted", "."), source(tree, selected), ...story(moment, moment.last(["abort"], node))];
  }
  if (active.has(node)) {
    const since = moment.last(["enter", "start"], node);
    const given = since?.event.args ? [", with ", code(reason(tree, since.event))] : [];
    return [headline("is running", ...(since ? [", since ", timeLink(since)] : []), ...given, "."), source(tree, selected)];
  }
  const idle = lineage(tree, node).filter((above) => !active.has(above));
  return [headline("is not running", "."), source(tree, selected), ...why(moment, idle, active)];
}

/** `idle` holds the node, and then the nodes above it that are not active either. */
function why(moment: Moment, idle: number[], active: Set<number>): Content[] {
  const [node, top] = [nth(idle, 0), nth(idle, idle.length - 1)];
  const own = lastWord(moment, node);
  // A refusal further up explains more than what happened inside before it.
  const refusals = idle.slice(1).flatMap((above) => moment.last(ENDINGS, above) ?? []);
  const refusal = latest(refusals.filter((above) => REFUSALS.includes(above.event.type)));
  const told = latest([own, refusal]);
  const lines = [...position(moment, top, active)];
  if (!told) return [...lines, paragraph("No search has reached it in this recording.")];
  if (told !== own || told.event.part === node) return [...lines, ...story(moment, told)];
  // A composite in which nothing could start has no event of its own.
  const inside = children(moment.tree, node).map((child) => lastWord(moment, child));
  const together = inside.filter((word) => word?.event.tick === told.event.tick);
  return [...lines, paragraph("Nothing in it could start."), ...together.flatMap((word) => story(moment, word))];
}

const latest = (moments: (Moment | undefined)[]) =>
  moments.reduce((best, next) => (next && next.index > (best?.index ?? -1) ? next : best), undefined);

/** The last event that ended a node, or kept a search out of it or out of something inside it. */
function lastWord(moment: Moment, node: number): Moment | undefined {
  const inside = new Set([node]);
  moment.tree.parts.forEach((part, id) => {
    if (isNode(part) && inside.has(part.parent ?? -1)) inside.add(id);
  });
  return latest([moment.last(ENDINGS, node), ...[...inside].map((part) => moment.last(["blocked"], part))]);
}

/** Where the agent is instead of in `branch`, whose parent is active if it has one. */
function position(moment: Moment, branch: number, active: Set<number>): Content[] {
  const { tree } = moment;
  const parent = nth(tree.parts, branch).parent;
  const over = moment.last(["stop", "remove", "fault"]);
  if (over) {
    const stop = over.event.cause === "restart" ? "began to restart" : "was stopped";
    const fate = { stop, remove: "was removed or reloaded" }[over.event.type] ?? "faulted";
    return [paragraph(`The agent ${fate} at `, timeLink(over), ".")];
  }
  if (parent === null) {
    const end = moment.last(["end"]);
    return [end ? paragraph("The last pass ended at ", timeLink(end), ".") : paragraph("Nothing is running.")];
  }
  const other = children(tree, parent).find((sibling) => active.has(sibling));
  const kind = nth(tree.parts, parent).name;
  const say = (...rest: Content[]) => [paragraph(partLink(tree, parent), " ", ...rest, ".")];
  if (kind.endsWith("parallel") || kind === "race") return say("is running, but this lane of it is not");
  if (other === undefined) return say("has no child running at this moment");
  if (isCleanup(tree, other)) return say("is running its cleanup, ", partLink(tree, other));
  if (isCleanup(tree, branch)) return say("is running ", partLink(tree, other), ", and its cleanup comes after its steps");
  if (kind === "match") return say("is in the arm ", partLink(tree, other));
  if (CHOOSERS.includes(kind)) {
    const choice = moment.last(["choose"], parent);
    const takeover = moment.last(["takeover"], other);
    return [...say("is running ", partLink(tree, other)), ...story(moment, latest([choice, takeover]))];
  }
  if (other > branch) return say("has gone on to ", partLink(tree, other));
  return say("is running ", partLink(tree, other), kind === "selector" ? ", which has priority" : ", which comes first");
}

/** Tells a past event; for a refusal, also what its decorator reads and whether it is watching. */
function story(now: Moment, then: Moment | undefined): Content[] {
  if (then?.event.part === undefined) return [];
  const { tree, event } = then;
  const tell = (what: string) =>
    paragraph("At ", timeLink(then), ", ", partLink(tree, event.part ?? 0), ` ${what}.`);
  if (event.type === "close" && event.result === undefined) {
    const cause = interrupt(then, event.part ?? 0);
    const because = cause?.event.type === "stop" ? "the agent is stopping" : cause && reason(tree, cause.event);
    return [tell(`was interrupted${because ? `: ${because}` : ""}`)];
  }
  if (event.type === "close" || event.type === "finish") {
    // A branch that aborts itself is closed with a failure.
    const leave = then.last(["leave"], event.part);
    const left = leave && leave.index > (then.last(["enter", "start"], event.part)?.index ?? -1);
    return [tell(left ? `was left: ${reason(tree, leave.event)}` : `ended in ${reason(tree, event)}`)];
  }
  const told = tell((VERBS.get(event.type) ?? "") + reason(tree, event));
  return event.type === "blocked" && event.by !== undefined ? [told, ...guard(now, then, event.by)] : [told];
}

/** What made a node close. The cleanups that it waited for may have had interrupts of their own since. */
function interrupt(closed: Moment, node: number): Moment | undefined {
  const { tree, history } = closed;
  const around = lineage(tree, node);
  const isApart = ({ event: { part, cause } }: Moment) =>
    part !== undefined &&
    cause !== "remove" &&
    lineage(tree, part).some((above) => !around.includes(above) && isCleanup(tree, above));
  const types = ["leave", "restart", "takeover", "abort", "stop"];
  let cause = closed.last(types);
  while (cause && isApart(cause)) cause = history.at(cause.index - 1).last(types);
  return cause;
}

function guard(now: Moment, then: Moment, decorator: number): Content[] {
  const { tree } = now;
  const part = nth(tree.parts, decorator);
  const keys = part.reads.map((key) => {
    const [was, is] = [then.value(key), now.value(key)];
    const since = was === is ? [", and still is."] : [", and is now ", code(is), "."];
    return paragraph(code(nth(tree.keys, key).name), " was ", code(was), ...since);
  });
  const waits = !part.observer || /\babort\s*:\s*self\b/.test(part.args);
  const hint = "It is tested again only when a search comes by. To take over, it needs abort: lower_priority.";
  const underSelector = tree.parts[tree.parts[part.parent ?? -1]?.parent ?? -1]?.name === "selector";
  return [source(tree, decorator), ...keys, ...(waits && underSelector ? [element("p", "faint", hint)] : [])];
}
