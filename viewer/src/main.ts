// The page of `ramus view`, which holds a whole recording.
import { byId, element, excerpt, paragraph } from "./dom";
import type { Recording } from "./recording";
import { Viewer } from "./viewer";
import { seconds } from "./words";

const { name, dropped, cut_off, failure, trees, events } = JSON.parse(byId("recording", HTMLElement).textContent) as Recording;
const viewer = new Viewer({ name });
const notes = [
  dropped ? `The ring had dropped ${dropped.toLocaleString("en")} earlier events.` : "",
  cut_off ? "The recording was cut off, and ends with its last whole event." : "",
];
viewer.notify(notes.join(" ").trim());
if (failure) {
  const { test, time, message, file, line, text } = failure;
  const told = [paragraph(element("b", "", test), ` failed at ${seconds(time)}: ${message}`), excerpt(file, line, text)];
  byId("failure", HTMLElement).append(...told);
}
viewer.append([...trees, ...events]);
