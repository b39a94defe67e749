// Every reason, for every node that is not running, against a plain reading of the trace. The recordings are of generated
// trees that use the whole language; `tests/properties/viewer.rs` writes them to the folder that RECORDINGS names.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { buildSync } from "esbuild";

const stdin = { contents: 'export * from "./reasons"; export * from "./history"', resolveDir: "src" };
const [bundle] = buildSync({ stdin, bundle: true, format: "esm", write: false }).outputFiles;
const { History, Inquiry } = await import(`data:text/javascript,${encodeURIComponent(bundle.text)}`);

const RUNS = ["start", "skip", "enter"];
const INTERRUPTS = ["leave", "restart", "takeover", "abort", "stop", "remove", "fault", "begin"];
const kinds = new Set();

function check(trees, events) {
  const history = new History(trees);
  events.forEach((event) => history.add(event));
  let parts, active, reached, tried, started;
  const way = (node) => (node === null ? [] : [node, ...way(parts[node].parent)]);
  const isDeclined = (index) => events[index].trial && events.slice(index).find(({ type }) => type === "takeover" || type === "declined")?.type === "declined";
  const since = (list, node) => list[node] ?? -1;

  const holds = {
    // It is the last word on its node, and no search has set out above that since and stopped short of it.
    happened: ({ then: { event, index } }) =>
      event.type === "hold" ||
      (event.type === "takeover" ? since(reached, parts[event.part].parent) <= index : way(event.part).every((above) => since(reached, above) <= index)),
    interrupted: ({ node, then }) => !active.has(node) && way(node).every((above) => since(reached, above) <= then.index),
    asked: ({ then: { event, index } }, node) =>
      event.type === "declined" && (way(node).includes(event.part) || way(event.part).includes(node)) && since(started, node) < index,
    barren: ({ node }) => !active.has(node) && since(started, node) < since(tried, node),
    unreached: ({ node, since: then }) => since(reached, node) < (then?.index ?? 0),
    skipped: ({ node, first }) => {
      const passes = (list) => since(list, node) < since(list, parts[node].parent) && since(list, first) >= since(list, parts[node].parent);
      return first > node && (passes(reached) || passes(tried));
    },
    // It does run, or the search for its takeover does come, unless something comes between.
    due: ({ node, then: { event } }, _, index) => {
      const comes = ({ type, part, toward }) => (event.type === "takeover" && toward === event.toward) || (RUNS.includes(type) && way(part).includes(node));
      const refuses = ({ type, part }) => type === "end" || (type === "blocked" && way(node).includes(part));
      const next = events.slice(index + 1).find((later) => INTERRUPTS.includes(later.type) || comes(later) || refuses(later));
      return !next || INTERRUPTS.includes(next.type) || comes(next);
    },
  };

  events.forEach((event, index) => {
    if (event.type === "begin") [parts, reached, tried, started] = [trees[event.tree].parts, [], [], []];
    if (event.active) active = new Set(event.active.flatMap(way));
    for (const node of event.reached ?? []) tried[node] = index;
    if (!isDeclined(index)) for (const node of event.reached ?? []) reached[node] = index;
    if (event.type === "start") for (const node of way(event.part)) started[node] = index;
    // Each tick's end, and some of the moments within ticks.
    if (events[index + 1]?.tick === event.tick && index % 7 > 0) return;
    parts.forEach(({ kind }, node) => {
      if (kind === "decorator" || kind === "service" || active.has(node)) return;
      const reasons = new Inquiry(history.at(index), node).reasons();
      const told = () => JSON.stringify(reasons, (key, value) => (value?.history ? [value.index, value.event] : value));
      if (reasons.length === 0) assert.fail(`no reason for part ${node} after event ${index}`);
      for (const reason of reasons) {
        kinds.add(reason.kind);
        // The verdict on a trial comes just after its events.
        const isTrue = (reason.kind === "asked" || (reason.then?.index ?? 0) <= index) && holds[reason.kind](reason, node, index);
        if (!isTrue) assert.fail(`${reason.kind} is wrong for part ${node} after event ${index} of agent ${event.agent}: ${told()}`);
      }
    });
  });
}

for (const sort of ["whole", "ring"]) {
  test(`the reasons agree with the trace: ${sort}`, () => {
    const files = readdirSync(process.env.RECORDINGS).filter((name) => name.startsWith(sort));
    const failures = files.flatMap((name) => {
      const lines = readFileSync(`${process.env.RECORDINGS}/${name}`, "utf8").trimEnd().split("\n").map(JSON.parse);
      const trees = lines.filter(({ type }) => type === "tree");
      try {
        for (const agent of [0, 1]) check(trees, lines.filter((line) => line.agent === agent).slice(0, 1500));
        return [];
      } catch (error) {
        return [`${name}: ${error.message}`];
      }
    });
    assert.ok(failures.length === 0, failures.join("\n"));
    assert.deepEqual([...kinds].sort(), ["asked", "barren", "due", "happened", "interrupted", "skipped", "unreached"]);
  });
}
