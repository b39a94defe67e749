// The page of `ramus attach`: the viewer, on a recording that a game is still making.
import { element } from "./dom";
import { button, checkbox, editor, field } from "./live-controls";
import type { Breakpoint, Report, Request, Status } from "./live-protocol";
import { isNode, isTree, type Line, nth } from "./recording";
import { Viewer } from "./viewer";
import { seconds } from "./words";

/** In characters. With more, the page lets the game go. */
const LONGEST_RECORDING = 100_000_000;

class Live {
  private readonly socket = new WebSocket(`ws://${location.host}${location.pathname}`);
  private readonly viewer: Viewer = new Viewer({
    name: "Live",
    changed: () => this.changed(),
    keyControl: (tree, key) => {
      const { name, type } = nth(tree.keys, key);
      const present = () => this.viewer.moment?.value(key) ?? "";
      return editor(`Set ${name}`, present, (text) => this.steer((agent) => ({ type: "set", agent, key: name, key_type: type, text })));
    },
  });

  private readonly pause = button("Pause", "Hold back the ticks of every crowd", () => this.go(this.status?.paused ? "resume" : "pause"));
  private readonly step = button("Step", "Let every crowd take one tick", () => this.go("step"));
  private readonly message = field("Send a message", (text) => this.steer((agent) => ({ type: "send", agent, text })));
  private readonly messages = Object.assign(document.createElement("datalist"), { id: "messages" });
  private readonly find = field("Find an entity", (text) => this.ask({ type: "find", text }));
  private readonly state = Object.assign(element("span", "", "Attaching…"), { id: "state" });

  /** Every agent that has been chosen is watched from then on. */
  private readonly breakpoints = new Map<number, Breakpoint[]>();
  private readonly recording: string[] = [];
  private length = 0;
  /** Lines that the viewer gets before the next frame is drawn. */
  private waiting: Line[] = [];
  private status?: Status;
  private watched?: number;

  constructor() {
    const latest = button("Now", "Go to the last event, and follow the game", () => this.viewer.showLatest());
    const save = button("Save", "Save the recording of all agents that you have chosen", () => this.save());
    this.message.setAttribute("list", this.messages.id);
    this.viewer.toolbar.append(this.find, this.pause, this.step, latest, this.message, this.messages, save, this.state);
    this.socket.onmessage = ({ data }: MessageEvent<string>) => this.hear(JSON.parse(data) as Report);
    this.socket.onclose = ({ reason }) => this.end(reason || "the connection to the command was lost");
  }

  private ask(request: Request) {
    if (this.socket.readyState !== WebSocket.OPEN) return;
    if (request.type !== "alive") this.viewer.notify("");
    this.socket.send(JSON.stringify(request));
  }

  /** Does something to the chosen agent, and shows what comes of it. */
  private steer(request: (agent: number) => Request) {
    if (this.viewer.agent === undefined) return;
    this.ask(request(this.viewer.agent));
    this.viewer.showLatest();
  }

  private go(type: "pause" | "resume" | "step") {
    this.ask({ type });
    this.viewer.showLatest();
  }

  private hear(report: Report) {
    if (report.type === "refused") this.viewer.notify(report.text);
    if (report.type === "status") this.showStatus(report);
    if (report.type !== "lines") return;
    if (this.waiting.length === 0) requestAnimationFrame(() => this.draw());
    const trees = report.trees.values();
    for (const text of report.text.trimEnd().split("\n")) {
      const line = JSON.parse(text) as Line;
      this.waiting.push(isTree(line) ? (trees.next().value ?? line) : line);
    }
    this.recording.push(report.text);
    this.length += report.text.length;
    if (this.length > LONGEST_RECORDING) this.end("the recording is full");
  }

  private draw() {
    this.viewer.append(this.waiting.splice(0));
  }

  private showStatus(status: Status) {
    const old = this.status;
    this.status = status;
    this.ask({ type: "alive" });
    // A list that is replaced closes under the pointer.
    const listed = (of?: Status) => JSON.stringify(of?.crowds.map(({ agents, messages }) => [agents, messages]));
    if (listed(status) !== listed(old)) {
      const names = status.crowds.flatMap(({ tree, agents }) => agents.map(({ number, entity }) => [number, `${entity} · ${tree}`] as const));
      this.viewer.listAgents(new Map(names));
      this.offerMessages();
    }
    if (status.hit && status.hit.text !== old?.hit?.text) {
      this.draw();
      this.viewer.showAgent(status.hit.agent);
      this.viewer.showLatest();
    }
    this.pause.textContent = status.paused ? "Resume" : "Pause";
    this.state.textContent = describe(status);
    this.state.className = status.paused ? "paused" : "";
  }

  private offerMessages() {
    const crowd = this.status?.crowds.find(({ agents }) => agents.some(({ number }) => number === this.viewer.agent));
    this.messages.replaceChildren(...(crowd?.messages ?? []).map((text) => new Option(text)));
    this.message.hidden = !crowd?.messages.length;
  }

  private changed() {
    const { agent, tree, selected, branchControls } = this.viewer;
    if (agent === undefined) return;
    if (agent !== this.watched) {
      this.watched = agent;
      this.watch(agent, this.breakpoints.get(agent) ?? []);
      this.offerMessages();
    }
    branchControls.replaceChildren();
    if (!tree) return;
    this.mark(agent);
    if (selected === undefined || !isNode(nth(tree.parts, selected))) return;
    const node = nth(tree.parts, selected).title;
    for (const [on, text] of [["start", "Pause when it starts"], ["abort", "Pause when it is aborted"]] as const) {
      const all = () => this.breakpoints.get(agent) ?? [];
      const isThis = (other: Breakpoint) => other.node === node && other.on === on;
      const change = (set: boolean) => {
        this.watch(agent, set ? [...all(), { node, on }] : all().filter((other) => !isThis(other)));
        this.mark(agent);
      };
      branchControls.append(checkbox(text, all().some(isThis), change));
    }
  }

  private watch(agent: number, breakpoints: Breakpoint[]) {
    this.breakpoints.set(agent, breakpoints);
    this.ask({ type: "order", agent, order: { watch: breakpoints } });
  }

  private mark(agent: number) {
    const { tree } = this.viewer;
    const titles = new Set(this.breakpoints.get(agent)?.map(({ node }) => node));
    if (tree) this.viewer.markBreakpoints(tree, tree.parts.flatMap(({ title }, part) => (titles.has(title) ? [part] : [])));
  }

  private save() {
    const href = URL.createObjectURL(new Blob(this.recording));
    Object.assign(document.createElement("a"), { href, download: "live.jsonl" }).click();
    URL.revokeObjectURL(href);
  }

  private end(why: string) {
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    for (const control of [this.pause, this.step, this.message, this.find]) control.disabled = true;
    document.body.classList.add("detached");
    this.state.className = "";
    this.state.textContent = `Detached: ${why}. Reloading attaches anew, and drops this recording.`;
  }
}

function describe({ paused, hit, crowds }: Status): string {
  const [first] = crowds;
  if (!first) return "Waiting for a crowd to tick.";
  if (hit) return `Paused at a breakpoint: ${hit.text}`;
  const count = crowds.reduce((sum, crowd) => sum + crowd.count, 0);
  const listed = crowds.reduce((sum, crowd) => sum + crowd.agents.length, 0);
  const agents = `${listed < count ? `${listed} of ` : ""}${count.toLocaleString("en")} agent${count === 1 ? "" : "s"}`;
  return `${paused ? "Paused" : "Running"} at ${seconds(first.time)}, with ${agents}${listed < count ? " listed" : ""}.`;
}

new Live();
