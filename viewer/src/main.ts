// The page of `ramus view`, which holds a whole recording.
import { byId } from "./dom";
import type { Recording } from "./recording";
import { Viewer } from "./viewer";

const { name, dropped, cut_off, trees, events } = JSON.parse(byId("recording", HTMLElement).textContent) as Recording;
const viewer = new Viewer({ name });
const notes = [
  dropped ? `The ring had dropped ${dropped.toLocaleString("en")} earlier events.` : "",
  cut_off ? "The recording was cut off, and ends with its last whole event." : "",
];
viewer.notify(notes.join(" ").trim());
viewer.append([...trees, ...events]);
