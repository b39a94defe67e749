// Puts the page together. What it shows follows from the agent, the current event and the selected part.
import { Blackboard, type KeyControl } from "./blackboard";
import { branchPanel } from "./branch-panel";
import { byId } from "./dom";
import { EventList } from "./event-list";
import { eventPanel } from "./event-panel";
import { History, type Moment } from "./history";
import { isEvent, isTree, type Line, nth, type Part, type Tree } from "./recording";
import { scoresPanel } from "./scores-panel";
import { ScriptView } from "./script-view";
import { isOwnKey, Timeline } from "./timeline";
import { TreeView } from "./tree-view";

export interface Options {
  name: string;
  /** Makes a control for a key's row. It is called once for each key of a tree that comes into view. */
  keyControl?: KeyControl;
  /** Called when `agent`, `tree` or `selected` has changed. */
  changed?: () => void;
}

/** Brings the elements of `page.html` to life. */
export class Viewer {
  /** Places for a caller's own controls, which the viewer leaves alone. */
  readonly toolbar = byId("toolbar", HTMLElement);
  readonly branchControls = byId("branch-controls", HTMLElement);

  private readonly trees: Tree[] = [];
  private readonly histories = new Map<number, History>();
  private readonly choice = byId("agent", HTMLSelectElement);
  private listed: ReadonlyMap<number, string> = new Map();
  private chosen?: number;
  private readonly timeline = new Timeline(() => this.show());
  private readonly treeView = new TreeView(() => this.show());
  private readonly scriptView = new ScriptView(() => this.show());
  private readonly search = byId("search", HTMLInputElement);
  /** The last text that the recording has for each file. */
  private readonly texts = new Map<string, string | undefined>();
  private readonly eventList = new EventList();
  private readonly blackboard: Blackboard;
  /** A part is a position in one tree, and means nothing after a reload. */
  private selection?: { tree: Tree; part: number };
  private readonly breakpoints = new Map<Tree, number[]>();
  private told: unknown[] = [undefined, undefined, undefined];

  constructor(private readonly options: Options) {
    document.title = byId("name", HTMLElement).textContent = options.name;
    this.blackboard = new Blackboard(options.keyControl);
    this.choice.onchange = () => this.showAgent(Number(this.choice.value));
    // While playing, a link is replaced before a click could end on it.
    document.addEventListener("pointerdown", (press) => {
      if (press.button === 0 && press.pointerType === "mouse") this.follow(press.target);
    });
    document.addEventListener("click", (click) => {
      if (!(click instanceof PointerEvent) || click.pointerType !== "mouse") this.follow(click.target);
    });
    document.addEventListener("keydown", (press) => {
      if (press.key === "Enter" && press.target instanceof SVGElement) this.follow(press.target);
      if (press.key === "Escape") this.select(undefined);
      if (press.ctrlKey || press.altKey || press.metaKey || isOwnKey(press.target, press.key)) return;
      if (press.key === "f" && this.selected !== undefined) this.treeView.toggleFold(this.selected);
      if (press.key !== "/") return;
      press.preventDefault();
      this.search.select();
    });
    this.search.oninput = () => this.select(this.found()[0]);
    this.search.onkeydown = ({ key, shiftKey }) => {
      const found = this.found();
      if (key === "Enter") this.select(found.at((found.indexOf(this.selected ?? -1) + (shiftKey ? -1 : 1)) % found.length));
      if (key === "Escape") this.search.blur();
    };
  }

  /** The chosen agent, by its number in the recording. It may have no event yet. */
  get agent(): number | undefined {
    return this.chosen;
  }

  /** The tree that the agent runs at the current event. */
  get tree(): Tree | undefined {
    return this.moment?.tree;
  }

  /** A position in the parts of `tree`. */
  get selected(): number | undefined {
    return this.selection?.tree === this.tree ? this.selection?.part : undefined;
  }

  /** The chosen agent, just after the current event. */
  get moment(): Moment | undefined {
    return this.timeline.moment;
  }

  /** Adds the next lines of the recording, and draws once. If the last event was shown, the new last one is. */
  append(lines: Iterable<Line>) {
    const known = this.histories.size;
    for (const line of lines) {
      if (isTree(line)) this.addTree(line);
      if (!isEvent(line)) continue;
      const history = this.histories.get(line.agent) ?? new History(this.trees);
      this.histories.set(line.agent, history);
      history.add(line);
    }
    if (this.histories.size > known) this.listAgents(this.listed);
    this.timeline.open(this.histories.get(this.chosen ?? -1));
  }

  /** Offers these agents under these names, besides those that have events. */
  listAgents(names: ReadonlyMap<number, string>) {
    this.listed = names;
    const all = new Map([...this.histories].map(([agent, history]) => [agent, nameOf(history)]));
    for (const [agent, name] of names) all.set(agent, name);
    const agents = [...all.keys()].sort((a, b) => a - b);
    this.choice.replaceChildren();
    for (const agent of agents) this.choice.add(new Option(all.get(agent), String(agent), false, agent === this.chosen));
    if (this.chosen === undefined && agents.length > 0) this.showAgent(nth(agents, 0));
  }

  /** Shows another agent at the same time. */
  showAgent(agent: number) {
    this.chosen = agent;
    this.choice.value = String(agent);
    this.timeline.open(this.histories.get(agent));
  }

  /** Goes to the last event, and so follows those that come. */
  showLatest() {
    this.timeline.goTo(Infinity);
  }

  select(part: number | undefined) {
    const { tree } = this;
    this.selection = tree && part !== undefined ? { tree, part } : undefined;
    this.show();
  }

  /** Gives a dot to these parts of a tree, and to no others. */
  markBreakpoints(tree: Tree, parts: Iterable<number>) {
    this.breakpoints.set(tree, [...parts]);
    this.show();
  }

  /** Says something of the whole recording, in the header. */
  notify(text: string) {
    byId("notice", HTMLElement).textContent = text;
  }

  private addTree(tree: Tree) {
    for (const source of tree.sources ?? []) {
      source.text ??= this.texts.get(source.file);
      this.texts.set(source.file, source.text);
    }
    this.trees.push(tree);
  }

  /** The parts whose title or text holds what is searched for. */
  private found(): number[] {
    const wanted = this.search.value.trim().toLowerCase();
    const fits = ({ title, text }: Part) => wanted !== "" && `${title}\n${text}`.toLowerCase().includes(wanted);
    return this.tree?.parts.flatMap((part, id) => (fits(part) ? [id] : [])) ?? [];
  }

  private show() {
    const { moment, selected } = this;
    document.body.classList.toggle("empty", !moment);
    if (moment) {
      const found = this.found();
      byId("matches", HTMLElement).textContent = this.search.value && `${found.indexOf(selected ?? -1) + 1} of ${found.length}`;
      byId("scores", HTMLElement).replaceChildren(...scoresPanel(moment));
      byId("event", HTMLElement).replaceChildren(...eventPanel(moment));
      byId("branch", HTMLElement).replaceChildren(...branchPanel(moment, selected));
      // These measure the page, so they come after the other changes to it.
      this.blackboard.show(moment);
      this.scriptView.show(moment, selected);
      this.treeView.show(moment, { selected, found, breakpoints: this.breakpoints.get(moment.tree) ?? [] });
      this.eventList.show(moment);
    }
    const state = [this.agent, this.tree, selected];
    if (state.every((value, place) => value === this.told[place])) return;
    this.told = state;
    this.options.changed?.();
  }

  private follow(target: EventTarget | null) {
    const link = target instanceof Element ? target.closest<HTMLElement>("[data-part], [data-event], [data-fold]") : null;
    const { part, event, fold } = link?.dataset ?? {};
    if (fold !== undefined) this.treeView.toggleFold(Number(fold));
    if (event !== undefined) this.timeline.goTo(Number(event));
    if (part !== undefined) this.select(Number(part));
  }
}

function nameOf(history: History): string {
  const { event, tree } = history.at(0);
  return `${event.entity ?? `agent ${event.agent}`} · ${tree.name}`;
}
