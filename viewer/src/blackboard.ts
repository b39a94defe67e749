// The keys at a moment. Those that have just changed are marked, and show what they were.
import { code, type Content, element, timeLink } from "./dom";
import type { Moment } from "./history";
import { isByGame } from "./recording";

export function blackboard(moment: Moment): Content[] {
  const { tree, event, history } = moment;
  if (tree.keys.length === 0) return [element("tr", "faint", element("th", "", "The tree has no keys."))];
  return tree.keys.map(({ name, type, shared }, key) => {
    const write = moment.last(["write"], key);
    // What the game writes between two ticks counts to the earlier, and is news in the later.
    const byGame = write?.event.writes?.some(isByGame);
    const changed = write && (write.event.tick === event.tick || (byGame && write.event.tick === event.tick - 1));
    const value: Content[] = [code(moment.value(key))];
    if (changed) value.push(" ", element("del", "", code(history.at(write.index - 1).value(key))));
    const head = element("th", "", code(name), shared ? element("span", "faint", " shared") : "");
    head.title = type;
    const cells = [head, element("td", "", element("div", "value", ...value)), element("td", "", write ? timeLink(write) : "")];
    return element("tr", changed ? "changed" : "", ...cells);
  });
}
