// The rows that have room on the page and words, none of which could be seen. A file that lacks them is not whole.
import { cellText } from "../see/cell";
import { hasArea } from "../see/geometry";
import { sightOf } from "../see/sight";
import { hasWords, OPAQUE } from "../see/text";
import { flatChildren } from "../shadow";
import type { Item } from "./content";

/** Whether an element has words that take up room, as those do not that are folded away or for screen readers. */
function laysOutWords(element: Element): boolean {
  const { laidOut, box, style } = sightOf(element);
  if (!laidOut || OPAQUE.has(element.localName) || (!hasArea(box) && style.overflow !== "visible")) return false;
  return flatChildren(element).some((child) =>
    child instanceof Text ? hasArea(box) && hasWords(child.data) : child instanceof Element && laysOutWords(child),
  );
}

export function unseenAmong(elements: Element[], read: Item[]): Element[] {
  const filled = read.filter(({ cells }) => cells.some(Boolean));
  if (filled.length === elements.length) return [];
  const known = new Set(filled.map(({ element }) => element));
  return elements.filter(
    (one) => !known.has(one) && hasArea(sightOf(one).box) && laysOutWords(one) && cellText(one) === "",
  );
}
