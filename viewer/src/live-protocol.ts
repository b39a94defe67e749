// What the live page and `ramus attach` say to each other: `src/live/protocol.rs`, with what `cli/src/live.rs` adds.
import type { Tree } from "./recording";

export type Report =
  | Status
  /** `trees` holds the tree lines of `text` once more, as the page takes them. */
  | { type: "lines"; text: string; trees: Tree[] }
  | { type: "refused"; text: string }
  | { type: "hello" | "unknown" };

export interface Status {
  type: "status";
  paused: boolean;
  hit: { agent: number; text: string } | null;
  crowds: Crowd[];
}

export interface Crowd {
  tree: string;
  count: number;
  tick: number;
  time: number;
  messages: string[];
  agents: { number: number; entity: string }[];
}

export interface Breakpoint {
  /** The node's title. */
  node: string;
  on: "start" | "abort";
}

export type Request =
  | { type: "alive" | "pause" | "resume" | "step" }
  | { type: "order"; agent: number; order: { watch: Breakpoint[] } }
  | { type: "set"; agent: number; key: string; key_type: string; text: string }
  | { type: "send"; agent: number; text: string }
  | { type: "find"; text: string };
