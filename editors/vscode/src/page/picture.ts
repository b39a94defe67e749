// The page of the picture. After a problem, the last good picture stays, dimmed.
import type { FromPage, Subject, ToPage } from "../protocol";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void; setState(state: Subject): void };

const editor = acquireVsCodeApi();
const note = document.body.appendChild(document.createElement("p"));
const frame = document.body.appendChild(document.createElement("main"));
note.role = "status";

function choose({ target }: Event): void {
  const card = (target as Element).closest<SVGElement>(".card");
  if (card === null) frame.classList.toggle("large");
  else editor.postMessage({ part: card.dataset.part === undefined ? null : Number(card.dataset.part) });
}

frame.addEventListener("click", choose);
frame.addEventListener("keydown", (event) => {
  if (event.key === "Enter") choose(event);
});

addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  editor.setState(data.subject);
  note.textContent = "problem" in data ? data.problem : "";
  if (!("svg" in data)) return;
  frame.replaceChildren(new DOMParser().parseFromString(data.svg, "image/svg+xml").documentElement);
  for (const card of frame.querySelectorAll<SVGElement>(".card")) Object.assign(card, { tabIndex: 0, role: "link" });
});
editor.postMessage("ready");
