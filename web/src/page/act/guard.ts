// Watches input as it arrives. A page can change between the hit test and the event, and then the event is swallowed.
import { flagsOf } from "../see/listeners";
import { beginPass } from "../see/pass";
import { CLICK, PRESS } from "../see/signals";
import { isEditable } from "./editable";
import { watchValidation } from "./form";
import { boxesOf, hitAt } from "./geometry";
import { watchRewrites } from "./rewritten";
import { nameCover, reaches } from "./surface";
import { focused } from "./tree";

interface Verdict {
  /** Whether the pointer has moved onto the element. */
  hovered?: boolean;
  /** Whether a press came to this frame. */
  pressed?: boolean;
  /** What the input would have reached instead, had it not been swallowed. */
  strayed?: string;
  /** What the page changed in a field, for which the input was swallowed. */
  rewritten?: string;
  /** Why the browser did not submit the form. */
  invalid?: string;
  /** Whether every key of a text was swallowed, as no field had the focus. */
  keysLost?: boolean;
}

const BUTTON = "button,[role=button],input:is([type=submit],[type=image],[type=button])";
const LEAVING = ["change", "blur"];

let current: { stop: AbortController; verdict: Verdict; invalid: () => string } | undefined;

let isInput = (event: Event): boolean => event.isTrusted;

/** Says which events are the agent's, on a surface where the trusted ones are a person's. */
export function recogniseInput(test: (event: Event) => boolean): void {
  isInput = test;
}

export function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function watch(
  element: Element | null,
  types: string[],
  listener: (event: Event, verdict: Verdict) => void,
): void {
  standDown();
  const stop = new AbortController();
  const verdict: Verdict = {};
  // The driver may never come back, as when a dialog opens, and a person may be using this browser too.
  const signal = AbortSignal.any([stop.signal, AbortSignal.timeout(5000)]);
  for (const type of types) {
    addEventListener(type, (event) => isInput(event) && listener(event, verdict), { capture: true, signal });
  }
  current = { stop, verdict, invalid: watchValidation(element, signal) };
}

/**
 * Whether a control that waits for a click has moved from under the pointer since the press, as when a field's error
 * appears above it or its picture is swapped. One that acts on the press itself must not be pressed again.
 */
function slipped(surface: Element, { clientX, clientY }: MouseEvent): boolean {
  beginPass();
  const flags = flagsOf(surface);
  const waitsForClick = flags & CLICK || surface.matches("a[href],input,label,form button:not([type=button])");
  if (!waitsForClick || flags & PRESS || !surface.checkVisibility()) return false;
  const under = (box: DOMRect): boolean =>
    clientX >= box.left && clientX <= box.right && clientY >= box.top && clientY <= box.bottom;
  return !boxesOf(surface).some(under);
}

export function guardPress(element: Element, surface: Element, presses: number, careful = false): void {
  const rewrites = careful && element.matches(BUTTON) ? watchRewrites() : undefined;
  let checked = 0;
  const place = (): string => JSON.stringify(surface.getBoundingClientRect());
  const pressedAt = place();
  const types = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
  watch(element, ["pointermove", ...types, ...LEAVING], (event, verdict) => {
    verdict.rewritten ||= rewrites?.(event);
    if (LEAVING.includes(event.type)) return;
    const hit = (): Element | null => hitAt({ x: (event as MouseEvent).clientX, y: (event as MouseEvent).clientY });
    if (event.type === "pointermove") {
      verdict.hovered ||= reaches(element, surface, hit());
      return;
    }
    verdict.pressed = true;
    // The browser's own menu would take the input that follows.
    if (event.type === "contextmenu") addEventListener("contextmenu", (menu) => menu.preventDefault(), { once: true });
    if (event.type === "pointerdown" && ++checked > presses) standDown();
    // What happens after the first press, such as a menu opening under the pointer, is the page's answer to it.
    const first = event.type === "pointerdown" && checked === 1 && presses > 0 ? hit() : null;
    if (first && !reaches(element, surface, first)) verdict.strayed = nameCover(element, first);
    if (event.type === "pointerup" && presses === 1 && place() !== pressedAt && slipped(surface, event as MouseEvent)) {
      verdict.strayed ||= "the place that it has just left";
    }
    if ((verdict.strayed || verdict.rewritten) && checked <= presses) swallow(event);
  });
}

/** Keeps typed text from becoming commands, as a space would if the page moved the focus to a button. */
export function guardTyping(taker?: Element | null): void {
  watch(null, ["keydown", "keypress"], (event, verdict) => {
    const active = focused();
    const lost = active !== taker && !(active && isEditable(active));
    verdict.keysLost = lost && verdict.keysLost !== false;
    if (lost) swallow(event);
  });
}

/** Watches a key that may submit the focused field's form. */
export function guardKey(careful = false): void {
  const rewrites = watchRewrites();
  watch(focused(), careful ? ["keydown", "change", "click", "submit"] : [], (event, verdict) => {
    verdict.rewritten ||= rewrites(event);
    if (verdict.rewritten && event.type !== "change") swallow(event);
  });
}

/** What the guard has seen so far. */
export function verdict(): Verdict {
  return current ? { ...current.verdict, invalid: current.invalid() } : { pressed: true };
}

export function standDown(): Verdict {
  const last = verdict();
  current?.stop.abort();
  current = undefined;
  return last;
}
