// The kinds of control that the live page adds to the viewer.
import { element } from "./dom";

export function button(text: string, title: string, click: () => void): HTMLButtonElement {
  return Object.assign(document.createElement("button"), { textContent: text, title, onclick: click });
}

/** A line of text that Enter hands in. */
export function field(name: string, enter: (text: string) => void): HTMLInputElement {
  const input = Object.assign(document.createElement("input"), { placeholder: name, ariaLabel: name, spellcheck: false });
  input.onkeydown = (press) => {
    press.stopPropagation();
    if (press.key === "Enter") enter(input.value);
    if (press.key === "Escape") input.blur();
  };
  return input;
}

/** A button that turns into a field, which starts with the present text. */
export function editor(name: string, present: () => string, enter: (text: string) => void): HTMLElement {
  const input = field(name, enter);
  const open = button("set", name, () => {
    holder.replaceChildren(input);
    input.value = present();
    input.focus();
    input.select();
  });
  const holder = element("span", "editor", open);
  open.ariaLabel = name;
  input.onblur = () => holder.replaceChildren(open);
  return holder;
}

export function checkbox(text: string, checked: boolean, change: (checked: boolean) => void): HTMLElement {
  const input = Object.assign(document.createElement("input"), { type: "checkbox", checked });
  input.onchange = () => change(input.checked);
  return element("label", "breakpoint", input, ` ${text}`);
}
