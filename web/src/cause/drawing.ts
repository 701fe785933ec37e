// The work that Chrome does only as it draws a frame, which a step waits for only where the page has some.
import { now } from "./context";
import { listen, onNew } from "./wrap";

export const longestAnimation = 1100;
/** An animation counts from the start of its first frame, which can be this long before the input that began it. */
const frameLead = 100;
/** Colours and shadows change under every pointer, and hide nothing. */
const cosmetic = /color|shadow|outline|border|background|filter|fill|stroke|text-decoration/;

/** A document's list of animations leaves out those in shadow trees. */
let shadowRoots: WeakRef<ShadowRoot>[] = [];
const maxRoots = 500;

export function noteShadowRoot(root: ShadowRoot): void {
  shadowRoots.push(new WeakRef(root));
}

/** The ends of the short animations that began since a given time. */
export function animations(since: number): Promise<unknown>[] {
  const elapsed = now() - since;
  shadowRoots = shadowRoots.filter((root) => root.deref()).slice(-maxRoots);
  return [document, ...shadowRoots.flatMap((root) => root.deref() ?? [])]
    .flatMap((root) => root.getAnimations())
    .filter((animation) => {
      const age = Number(animation.currentTime ?? 0);
      const length = Number(animation.effect?.getComputedTiming().endTime ?? Number.POSITIVE_INFINITY);
      const property = animation instanceof CSSTransition ? animation.transitionProperty : "";
      const fresh = animation.playState === "running" && age <= elapsed + frameLead;
      return fresh && length <= longestAnimation && !cosmetic.test(property);
    })
    .map((animation) => animation.finished.catch(() => {}));
}

let watchesFrames = false;
let toggled = false;

/** Takes the type of a listener that the page has added. */
export function noteEventType(type: string): void {
  watchesFrames ||= /^(scroll|resize|animation|transition|contentvisibility)/.test(type);
}

export function followDrawing(): void {
  for (const name of ["ResizeObserver", "IntersectionObserver"]) onNew(name, () => (watchesFrames = true));
  listen(globalThis, "beforetoggle", () => (toggled = true));
}

/** Whether the next frame may change the page. It is also when a dialog's `close` fires, and `autofocus` acts. */
export function needsFrame(): boolean {
  const due = watchesFrames || toggled;
  toggled = false;
  return due || (document.activeElement === document.body && document.querySelector("[autofocus]") !== null);
}
