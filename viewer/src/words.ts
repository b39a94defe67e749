// Events in words, much as `ramus run` prints them.
import { type Event, nth, type Tree, type Write } from "./recording";

export const seconds = (nanoseconds: number) => `${(nanoseconds / 1e9).toFixed(nanoseconds % 1e7 === 0 ? 2 : 3)}s`;

/** The start of a value, which may be a long list. The blackboard shows all of it. */
const brief = (value: string) => value.replace(/^(.{160}).+$/su, "$1…");

export const assignment = (tree: Tree, write: Write) => `${nth(tree.keys, write.key).name} = ${brief(write.value)}`;

function author(tree: Tree, { by, entity }: Write): string {
  if (by === undefined) return "the game";
  return nth(tree.parts, by).title + (entity === undefined ? "" : ` of ${entity}`);
}

/** What it happened to. */
export function subject(tree: Tree, event: Event): string {
  if (event.type === "write" && event.writes?.[0]) return assignment(tree, event.writes[0]);
  return event.part === undefined ? (event.text ?? tree.name) : nth(tree.parts, event.part).title;
}

/** What the decorator or the parallel in `by` did, and the result that this takes the place of. */
function deed(tree: Tree, event: Event): string {
  const leaf = tree.parts[event.overrides ?? -1];
  return action(tree, event) + (leaf ? `, which overrides the ${event.result ?? ""} of ${leaf.title}` : "");
}

function action(tree: Tree, event: Event): string {
  const part = tree.parts[event.by ?? -1];
  if (!part) return "";
  const kind = event.cause ?? event.type;
  if (kind === "decided") return `${part.title} was decided: ${event.result ?? ""}`;
  if (part.name !== "when") return `${part.title} of ${part.subject} ${kind === "blocked" ? "has not run" : "ran"} out`;
  if (kind === "blocked") return `${part.title} is false: ${part.subject}`;
  const truth = event.steady ? "is true" : "turned true";
  const change = kind === "leave" ? "turned false" : kind === "restart" ? "saw a new value" : truth;
  const writes = event.writes?.map((write) => `${author(tree, write)} wrote ${assignment(tree, write)}`);
  const unseen = part.polled ? "when it was polled" : "by a write before the trace began";
  return `${part.title} ${change}: ${part.subject}, ${writes ? `as ${writes.join(", and ")}` : unseen}`;
}

export function reason(tree: Tree, event: Event): string {
  const { cause, result = "" } = event;
  switch (event.type) {
    case "begin":
      return "the trace begins here";
    case "close":
      return result || "interrupted";
    case "finish":
      return cause === "game" ? `${result}, from the game` : result;
    case "skip":
      return `fails without starting: ${tree.parts[event.part ?? -1]?.needs.join(" or ") ?? ""} is none`;
    case "abort":
      if (cause === "stop") return "the agent is stopping";
      return cause === "remove" ? "the agent is being removed or reloaded" : deed(tree, event);
    case "aborted":
      return "its abort is complete";
    case "declined":
      return `nothing in it can run, though ${deed(tree, event)}`;
    case "service":
      return cause === "enter" ? "starts" : cause === "exit" ? "stops" : "ticks";
    case "write":
      return event.writes?.[0] ? `by ${author(tree, event.writes[0])}` : "";
    case "full":
      return "a push changes nothing, as the list is full";
    case "message":
      return "from the game";
    case "end":
      return `the pass ends in ${result}`;
    case "fault":
      return "a hook panicked";
    default:
      return deed(tree, event);
  }
}
