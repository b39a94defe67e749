// The scores and weights that each active random or utility composite last went by.
import { code, type Content, element, paragraph, partLink, timeLink } from "./dom";
import type { Moment } from "./history";

export function scoresPanel(moment: Moment): Content[] {
  const [{ tree }, active] = [moment, moment.active()];
  return [...active].toReversed().flatMap((node) => {
    const then = moment.last(["worths"], node);
    if (!then?.event.worths) return [];
    const rows = then.event.worths.map(({ part, value }) =>
      element("tr", active.has(part) ? "chosen" : "", element("td", "", partLink(tree, part)), element("td", "", code(value))),
    );
    return [paragraph(partLink(tree, node), " at ", timeLink(then)), element("table", "", ...rows)];
  });
}
