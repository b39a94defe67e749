// The current event. For an abort: the observer, the keys that moved it, their writers, and where all are written.
import { code, type Content, element, paragraph, partLink, source, timeLink } from "./dom";
import type { Moment } from "./history";
import { nth, type Write } from "./recording";
import { assignment, author, reason, subject } from "./words";

const TERMS = new Map([["blocked", "Decorator"], ["bypass", "Decorator"], ["choose", "Chosen"]]);
const row = (term: string, ...content: Content[]) => [element("dt", "", term), element("dd", "", ...content)];

export function eventPanel(moment: Moment): Content[] {
  const { tree, event } = moment;
  const rows = [];
  if (event.part !== undefined) rows.push(...row("Source", source(tree, event.part)));
  if (event.by !== undefined) {
    const term = TERMS.get(event.type) ?? (event.cause === "decided" ? "Parallel" : "Observer");
    rows.push(...row(term, partLink(tree, event.by), source(tree, event.by)));
  }
  rows.push(...(event.writes ?? []).flatMap((write) => written(moment, write)));
  const what = event.part === undefined ? code(subject(tree, event)) : partLink(tree, event.part);
  return [
    paragraph(element("b", event.type, event.type), " ", what),
    paragraph(reason(tree, event)),
    element("dl", "", ...rows),
  ];
}

function written(moment: Moment, write: Write): HTMLElement[] {
  const { tree } = moment;
  // An abort hook may have written the key again since the observer looked.
  const looked = moment.event.type === "abort" ? moment.last(["leave", "restart", "takeover"]) : moment;
  const when = looked?.last(["write"], write.key);
  const key = row("Key", code(assignment(tree, write)), ...(when ? [" at ", timeLink(when)] : []));
  if (write.by === undefined) return [...key, ...row("Writer", author(tree, write))];
  const whose = write.entity === undefined ? "" : ` of ${write.entity}`;
  return [...key, ...row("Writer", partLink(tree, write.by), whose, source(tree, write.by))];
}

/** The parts that the picture marks as the cause of the event. */
export function causes({ tree, event }: Moment): number[] {
  if (event.by === undefined || nth(tree.parts, event.by).kind !== "decorator") return [];
  return [event.by, ...(event.writes ?? []).flatMap((write) => write.by ?? [])];
}
