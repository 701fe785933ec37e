// What the hooks in the page's own world, or the driver, have learnt about listeners. A page can lie here, which
// can only make it offer more or fewer of its own elements.
import { adoptRoot } from "../shadow";
import { memo, once } from "./pass";
import { ASK_DELEGATES, ASK_HINTS, CLICK, DELEGATES, HINT, HOOKED, listenerFlags, PRESS } from "./signals";

const flags = new WeakMap<Element, number>();
let lastFlags = 0;
let hookedInTime = false;
let answer: string[] | undefined;

performance.addEventListener(HOOKED, (event) => {
  hookedInTime = (event as UIEvent).detail === 1;
});
performance.addEventListener(HINT, (event) => {
  // A SubmitEvent has no room for flags, so they come in the event before it.
  if (event instanceof MouseEvent) lastFlags = event.detail;
  const element = event instanceof SubmitEvent ? event.submitter : (event as MouseEvent).relatedTarget;
  if (!(element instanceof Element)) return;
  flags.set(element, (flags.get(element) ?? 0) | lastFlags);
  const root = element.getRootNode();
  if (root instanceof ShadowRoot && root.mode === "closed") adoptRoot(root);
});
performance.addEventListener(DELEGATES, (event) => {
  answer = String((event as CustomEvent).detail).split("\n", 500);
});

/** Collects what the hooks noted since the last call, and says whether they were there before the page's scripts. */
export function refreshHints(): boolean {
  performance.dispatchEvent(new Event(ASK_HINTS));
  return hookedInTime;
}

/** Takes a listener that the driver found. */
export function noteListener(element: Element, type: string): void {
  flags.set(element, (flags.get(element) ?? 0) | (listenerFlags.get(type) ?? 0));
}

const ACTION_ATTRIBUTE =
  /^(?:@|v-on:|x-on:|ng-|data-ng-|wire:)click|^(?:data-)?hx-(?:get|post|put|patch|delete)$|^data-(?:bs-)?(?:action|toggle|dismiss|href)$/;

/** The kinds of listener that an element has, or that its attributes declare. */
export const flagsOf = memo((element: Element): number => {
  let found = flags.get(element) ?? 0;
  if (!element.hasAttributes()) return found;
  for (const name of element.getAttributeNames()) {
    if (name.startsWith("on")) found |= listenerFlags.get(name.slice(2)) ?? 0;
    else if (name.length > 5 && ACTION_ATTRIBUTE.test(name)) found |= CLICK;
  }
  return found;
});

interface Delegation {
  /** The descendants whose clicks the node handles. */
  selector: string;
  /** It has no handler for clicks on itself. */
  only: boolean;
}

function ask(node: Node): Delegation | undefined {
  answer = undefined;
  performance.dispatchEvent(new MouseEvent(ASK_DELEGATES, { relatedTarget: node }));
  const selectors = answer as string[] | undefined;
  if (!selectors) return undefined;
  const usable = selectors.map((selector) => selector.replace(/^\s*>/, "")).filter(isSpecific);
  return { selector: usable.join(","), only: !selectors.includes("") };
}

const specific = new Map<string, boolean>();

function isSpecific(selector: string): boolean {
  if (!specific.has(selector)) {
    specific.set(
      selector,
      !/^\s*(\*|div|span|body|html|)\s*$/.test(selector) && CSS.supports(`selector(:is(${selector}))`),
    );
  }
  return specific.get(selector) === true;
}

export const delegationOf = memo((element: Element): Delegation | undefined =>
  (flags.get(element) ?? 0) & (CLICK | PRESS) && element.firstElementChild ? ask(element) : undefined,
);

const documentSelector = once((): string => ask(document)?.selector ?? "");

const selectorWithin: (element: Element) => string = memo((element) => {
  const outer = element.parentElement ? selectorWithin(element.parentElement) : documentSelector();
  const own = delegationOf(element)?.selector;
  return own && outer ? `${outer},${own}` : own || outer;
});

/** Whether an ancestor handles this element's clicks by a selector. */
export function isDelegate(element: Element): boolean {
  const selector = element.parentElement ? selectorWithin(element.parentElement) : "";
  try {
    return selector !== "" && element.matches(`:is(${selector})`);
  } catch {
    return false;
  }
}
