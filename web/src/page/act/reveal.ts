// Scrolls a point clear of whatever hides it. Unlike scrollIntoView, it never moves another frame behind the driver's back.
import { pageScroller } from "../shadow";
import { type Point, viewport } from "./geometry";
import { isRoot, lineage } from "./tree";

/** Where in each scroller to try the point, as fractions of its width and height; the later ones dodge sticky bars. */
const places: [number, number][] = [
  [0.5, 0.5],
  [0.75, 0.8],
  [0.25, 0.2],
  [0.9, 0.95],
  [0.1, 0.05],
];

function scrollersOf(element: Element): Element[] {
  const overflows = (at: Element): boolean => at.scrollHeight > at.clientHeight || at.scrollWidth > at.clientWidth;
  const page = pageScroller();
  const inner = lineage(element).slice(1);
  return [...inner.filter((at) => at !== page && overflows(at) && getComputedStyle(at).overflow !== "visible"), page];
}

function bring(scroller: Element, locate: () => Point, [across, down]: [number, number], force: boolean): void {
  const page = scroller === document.scrollingElement;
  const port = page ? viewport() : scroller.getBoundingClientRect();
  const before = locate();
  const { scrollLeft, scrollTop } = scroller;
  const scale = (scroller instanceof HTMLElement && !isRoot(scroller) && port.height / scroller.offsetHeight) || 1;
  const offX = force || before.x < port.left + 2 || before.x > port.right - 2;
  // A box that clips without a scrollbar is moved only for what it clips.
  const clips = !page && getComputedStyle(scroller).overflowY === "hidden";
  const offY = !clips || before.y < port.top || before.y > port.bottom;
  const left = offX && !(clips && force) ? (before.x - port.left - port.width * across) / scale : 0;
  const top = offY ? (before.y - port.top - port.height * down) / scale : 0;
  scroller.scrollBy({ left, top, behavior: "instant" });
  const after = locate();
  // A fixed or absolute element may not belong to this scroller.
  if (after.x === before.x && after.y === before.y) {
    scroller.scrollTo({ left: scrollLeft, top: scrollTop, behavior: "instant" });
  }
}

/** Scrolls until `clear` holds, and reports whether it does. If it never does, everything is put back. */
export function reveal(element: Element, locate: () => Point, clear: () => boolean): boolean {
  const scrollers = scrollersOf(element);
  const start = scrollers.map((at) => ({ left: at.scrollLeft, top: at.scrollTop }));
  for (const [attempt, place] of places.entries()) {
    for (const scroller of scrollers) {
      bring(scroller, locate, place, attempt > 0);
      if (clear()) return true;
    }
  }
  for (const [i, scroller] of scrollers.entries()) scroller.scrollTo({ ...start[i], behavior: "instant" });
  return false;
}

/** Scrolls a point to the middle of the view, whatever covers it there. */
export function centre(element: Element, locate: () => Point): void {
  for (const scroller of scrollersOf(element)) bring(scroller, locate, [0.5, 0.5], false);
}
