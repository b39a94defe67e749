// Why the selected branch is or is not running: where the agent is instead, and the reasons, in words.
import { code, type Content, element, paragraph, partLink, source, timeLink } from "./dom";
import type { Moment } from "./history";
import { Inquiry, type Reason } from "./reasons";
import { children, isChooser, isCleanup, isParallel, lineage, nodeOf, nth } from "./recording";
import { deed, reason } from "./words";

const VERBS = new Map([
  ["abort", "was aborted: "],
  ["blocked", "was blocked: "],
  ["bypass", "did not run: "],
  ["takeover", "took over: "],
  ["leave", "was left: "],
  ["choose", "chose "],
  ["finish", "ended in "],
  ["close", "ended in "],
]);

export function branchPanel(moment: Moment, selected: number | undefined): Content[] {
  if (selected === undefined) return [element("p", "faint", "Select a node to see why it is running, or why not.")];
  const { tree } = moment;
  const node = nodeOf(tree, selected);
  const headline = (state: string, ...rest: Content[]) => [
    paragraph(partLink(tree, node), " ", element("b", "", state), ...rest, "."),
    source(tree, selected),
  ];

  const abort = moment.aborting().includes(node) && moment.last(["abort"], node);
  if (abort) return [...headline("is being aborted"), ...story(moment, abort)];
  if (moment.active().has(node)) {
    const since = moment.last(["enter", "start"], node);
    const given = since?.event.args ? [", with ", code(reason(tree, since.event))] : [];
    return headline("is running", ...(since ? [", since ", timeLink(since)] : []), ...given);
  }
  const reasons = new Inquiry(moment, node).reasons();
  const due = reasons.find((found) => found.kind === "due" && found.node === node);
  if (due) return [...headline("is due"), ...tell(moment, due)];
  return [...headline("is not running"), ...position(moment, node), ...reasons.flatMap((found) => tell(moment, found))];
}

/** Where the agent is instead. */
function position(moment: Moment, node: number): Content[] {
  const [{ tree }, active] = [moment, moment.active()];
  const branch = lineage(tree, node).findLast((above) => !active.has(above)) ?? node;
  const { parent } = nth(tree.parts, branch);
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
  if (isParallel(tree, parent)) return say("is running, but this lane of it is not");
  if (other === undefined) return say("has no child running at this moment");
  if (isCleanup(tree, other)) return say("is running its cleanup, ", partLink(tree, other));
  if (isCleanup(tree, branch)) return say("is running ", partLink(tree, other), ", and its cleanup comes after its steps");
  if (kind === "match") return say("is in the arm ", partLink(tree, other));
  if (isChooser(tree, parent)) return say("is running ", partLink(tree, other));
  if (other > branch) return say("has gone on to ", partLink(tree, other));
  return say("is running ", partLink(tree, other), kind === "selector" ? ", which has priority" : ", which comes first");
}

function tell(now: Moment, found: Reason): Content[] {
  const { tree } = now;
  switch (found.kind) {
    case "happened":
      return story(now, found.then);
    case "asked":
      return [past(found.then, `asked to take over, and could not: ${deed(tree, found.then.event)}`)];
    case "interrupted": {
      const { cause, then, node } = found;
      const because = cause?.event.type === "stop" ? "the agent is stopping" : cause && reason(tree, cause.event);
      return [past(then, `was interrupted${because ? `: ${because}` : ""}`, node)];
    }
    case "barren":
      return [paragraph("Nothing in ", partLink(tree, found.node), " has started.")];
    case "unreached": {
      const when = found.since ? ["since ", timeLink(found.since)] : ["in this recording"];
      return [paragraph("No search has reached ", partLink(tree, found.node), " ", ...when, ".")];
    }
    case "skipped": {
      const links = [partLink(tree, found.node), " and began with ", partLink(tree, found.first)];
      return [paragraph("The search passed over ", ...links, ", to take over or to resume.")];
    }
    case "due": {
      if (found.then.event.type !== "takeover") return [paragraph("A search has just come to ", partLink(tree, found.node), ".")];
      const waits = now.aborting().map((task) => paragraph("The abort of ", partLink(tree, task), " is not yet complete."));
      return [...story(now, found.then), ...waits, element("p", "faint", "It starts if it still can when its search comes.")];
    }
  }
}

const past = (then: Moment, what: string, node = then.event.part ?? 0) =>
  paragraph("At ", timeLink(then), ", ", partLink(then.tree, node), ` ${what}.`);

/** Tells a past event; for a refusal, also what its decorator reads and whether it is watching. */
function story(now: Moment, then: Moment): Content[] {
  const { tree, event } = then;
  const told = past(then, (VERBS.get(event.type) ?? "") + reason(tree, event));
  if (event.by === undefined || !["blocked", "bypass"].includes(event.type)) return [told];
  const keys = nth(tree.parts, event.by).reads.map((key) => {
    const [was, is] = [then.value(key), now.value(key)];
    const isWritten = (now.last(["write"], key)?.index ?? 0) > then.index;
    const since = was !== is ? [", and is now ", code(is), "."] : [isWritten ? ", and is again, after a change." : ", and still is."];
    return paragraph(code(nth(tree.keys, key).name), " was ", code(was), ...since);
  });
  return [told, source(tree, event.by), ...keys, ...(event.type === "blocked" ? advice(now, event.by) : [])];
}

/** For a condition that cannot take over, where it could. */
function advice({ tree }: Moment, decorator: number): Content[] {
  const { observer, args, parent } = nth(tree.parts, decorator);
  const mode = !observer ? "lower_priority" : /\babort\s*:\s*self\b/.test(args) && "both";
  if (!mode || tree.parts[tree.parts[parent ?? -1]?.parent ?? -1]?.name !== "selector") return [];
  return [element("p", "faint", `It is tested again only when a search comes by. To take over, it needs abort: ${mode}.`)];
}
