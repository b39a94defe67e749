// Events in words, much as `ramus run` prints them.
import { type Event, nth, type Part, type Tree, type Worth, type Write } from "./recording";

export const seconds = (nanoseconds: number) => `${(nanoseconds / 1e9).toFixed(nanoseconds % 1e7 === 0 ? 2 : 3)}s`;

/** The start of a value, which may be a long list. The blackboard shows all of it. */
const brief = (value: string) => value.replace(/^(.{160}).+$/su, "$1…");

export const assignment = (tree: Tree, write: Write) => `${nth(tree.keys, write.key).name} = ${brief(write.value)}`;

export function author(tree: Tree, { by, entity, stranger }: Write): string {
  const title = by === undefined ? stranger : nth(tree.parts, by).title;
  return title === undefined ? "the game" : title + (entity === undefined ? "" : ` of ${entity}`);
}

/** What it happened to. */
export function subject(tree: Tree, event: Event): string {
  if (event.type === "write" && event.writes?.[0]) return assignment(tree, event.writes[0]);
  return event.part === undefined ? (event.text ?? tree.name) : nth(tree.parts, event.part).title;
}

/** What the decorator or the parallel in `by` did, and the result that this takes the place of. */
export function deed(tree: Tree, event: Event): string {
  const leaf = tree.parts[event.overrides ?? -1];
  return action(tree, event) + (leaf ? `, which overrides the ${event.result ?? ""} of ${leaf.title}` : "");
}

function action(tree: Tree, event: Event): string {
  const part = tree.parts[event.by ?? -1];
  if (!part) return "";
  const kind = event.cause ?? event.type;
  if (kind === "decided") return `${part.title} was decided: ${event.result ?? ""}`;
  const blocked = kind === "blocked";
  switch (part.name) {
    case "when": {
      if (blocked) return `${part.title} is false: ${part.subject}`;
      const truth = event.steady ? "is true" : "turned true";
      const change = kind === "leave" ? "turned false" : kind === "restart" ? "saw a new value" : truth;
      return `${part.title} ${change}: ${part.subject}, ${origin(tree, event, part)}`;
    }
    case "on":
      return `${part.title} ${blocked ? "waits for" : "got"} ${part.subject.replace(/\s*\(.*/su, "")}`;
    case "claim":
      if (blocked) return `${part.title} finds no token free in ${part.subject}`;
      return `${part.title} found a token free in ${part.subject}, ${origin(tree, event, part)}`;
    case "score": {
      const child = tree.parts[part.parent ?? -1] ?? part;
      const [scores, selector] = [compare(tree, event, part.parent, "score"), tree.parts[child.parent ?? -1] ?? part];
      return `${child.title} passed the margin ${scores}, ${origin(tree, event, selector)}`;
    }
    default:
      return `${part.title} of ${part.subject} ${blocked ? "has not run" : "ran"} out`;
  }
}

/** The writes behind what an observer saw. */
function origin(tree: Tree, event: Event, observer: Part): string {
  const writes = event.writes?.map((write) => `${author(tree, write)} wrote ${assignment(tree, write)}`);
  if (writes) return `as ${writes.join(", and ")}`;
  return observer.polled ? "when it was polled" : "by a write before the trace began";
}

const listWorths = (tree: Tree, worths: Worth[]) =>
  worths.map(({ part, value }) => `${nth(tree.parts, part).title} with ${value}`).join(" and ");

function compare(tree: Tree, { worths = [] }: Event, child: number | null, measure: string): string {
  const others = listWorths(tree, worths.filter(({ part }) => part !== child));
  return `with ${measure} ${worths.find(({ part }) => part === child)?.value ?? "0.0"}${others && `, against ${others}`}`;
}

function choice(tree: Tree, event: Event): string {
  const measure = tree.parts[event.part ?? -1]?.name === "utility_selector" ? "score" : "weight";
  if (event.by === undefined) return `nothing, as no ${measure} is above 0: ${listWorths(tree, event.worths ?? [])}`;
  return `${nth(tree.parts, event.by).title} ${compare(tree, event, event.by, measure)}`;
}

export function reason(tree: Tree, event: Event): string {
  const { cause, party, result = "" } = event;
  switch (event.type) {
    case "begin":
      return cause === "restart" ? "after a restart" : "the trace begins here";
    case "start":
      return (event.args ?? []).map(({ name, value }) => `${name}: ${brief(value)}`).join(", ");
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
      return `it cannot start, though ${deed(tree, event)}`;
    case "bypass": {
      const loop = tree.parts[event.by ?? -1];
      return loop ? `${loop.title} has no run to make: ${loop.args}` : "it is empty";
    }
    case "service":
      return cause === "enter" ? "starts" : cause === "exit" ? "stops" : "ticks";
    case "write":
      return event.writes?.[0] ? `by ${author(tree, event.writes[0])}` : "";
    case "full":
      return "a push changes nothing, as the list is full";
    case "message":
      return `from ${party ?? (cause === "self" ? "itself" : "the game")}${event.ignored ? "; nothing took it" : ""}`;
    case "send":
      return `to ${party === "squad" ? "its squad" : (party ?? "itself")}`;
    case "lost":
      if (cause === "misfit") return `the script of ${party ?? "its receiver"} gives it other parameters`;
      return `too many messages already wait for ${party ?? "its receiver"}`;
    case "choose":
      return choice(tree, event);
    case "hold":
      return `keeps ${tree.parts[event.by ?? -1]?.title ?? "an observer"} waiting`;
    case "stop":
      return cause === "restart" ? "to restart" : "";
    case "end":
      return `the pass ends in ${result}`;
    case "remove":
      return "the agent is removed or reloaded";
    case "fault":
      return "a hook panicked";
    default:
      return deed(tree, event);
  }
}
