// What the synthetic mouse and keyboard share. Neither ever reaches the panel: they find their targets through the
// page script, which looks past it.
import { isRendered, lineage } from "../page/act/tree";

const made = new WeakSet<Event>();

export function isSynthetic(event: Event): boolean {
  return made.has(event);
}

/** Dispatches an event, and says whether its default action is to follow. */
export function fire(target: EventTarget, event: Event): boolean {
  made.add(event);
  return target.dispatchEvent(event);
}

export const common = { bubbles: true, cancelable: true, composed: true, view: window };

export function modifiersOf(bits: number): EventModifierInit {
  return { altKey: !!(bits & 1), ctrlKey: !!(bits & 2), metaKey: !!(bits & 4), shiftKey: !!(bits & 8) };
}

export const FOCUSABLE: string =
  "a[href],area[href],button,input:not([type=hidden]),select,textarea,summary,[tabindex]," +
  "[contenteditable]:not([contenteditable=false]),audio[controls],video[controls]";

export function takesFocus(element: Element): element is HTMLElement {
  const inert = lineage(element).some((at) => at.hasAttribute("inert"));
  return element.matches(FOCUSABLE) && !element.matches(":disabled") && !inert && isRendered(element);
}
