// What the agent may never read or operate: the regions that a page marks, and the agent's own panel and highlight.
import { flatChildren, flatParent, isOwn, shadowOf } from "./shadow";

const ATTRIBUTE = "data-browseragent-private";
export const PRIVATE: string = `[${ATTRIBUTE}]`;

/** Whether a private region begins at an element. */
export function isMarked(element: Element): boolean {
  return element.hasAttribute(ATTRIBUTE) || isOwn(element);
}

export function isPrivate(element: Element): boolean {
  for (let at: Element | null = element; at; at = flatParent(at)) if (isMarked(at)) return true;
  return false;
}

/** An element's text, shown or not, without the private regions in it. */
export function publicText(element: Element | null): string {
  if (!element || isPrivate(element)) return "";
  if (!element.querySelector(PRIVATE) && !shadowOf(element)) return element.textContent;
  const textOf = (node: Node): string =>
    node instanceof Text ? node.data : node instanceof Element ? publicText(node) : "";
  return flatChildren(element).map(textOf).join("");
}

export function optionLabel(option: HTMLOptionElement): string {
  if (isPrivate(option)) return "";
  return option.querySelector(PRIVATE) ? publicText(option) : option.label;
}
