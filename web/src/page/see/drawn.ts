// A run of text as it is drawn, where that differs from its characters.
import { ornamentsOf, PLAIN, soleText } from "./ornaments";
import { starsAsDrawn } from "./rating";

export function asDrawn(node: Text, parent: Element, text: string): string {
  if (node.length > 80) return text;
  if (text.includes("★")) return starsAsDrawn(node, parent);
  const { before, after } = ornamentsOf(parent);
  return (before || after) && soleText(parent) ? before + text + after : text;
}

/** What is drawn before and after the content of an element, unless that is one short text, which asDrawn gives it with. */
export function drawnAround(element: Element): { before: string; after: string } {
  const found = ornamentsOf(element);
  return found === PLAIN || soleText(element) ? PLAIN : found;
}
