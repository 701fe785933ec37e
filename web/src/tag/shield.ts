// Keeps the page from noticing, or undoing, a person's work in the panel. Dialog libraries listen for presses, keys and
// moves of the focus outside their dialog, and answer by closing it, cancelling the event or taking the focus back.
import { later, now } from "../cause/context";
import { listen, wrap } from "../cause/wrap";
import { isTextControl } from "../page/act/editable";
import { isInPanel, isMoving, isPanelEvent, occupied, seatAt, selectionSetters, take } from "../page/act/seat";
import { isLent } from "../page/act/turn";
import { panelEvents } from "../panel/events";
import { noteLayer } from "../panel/layers";

const filtered = new WeakMap<object, EventListener>();
/** Whether the person's last press or key was in the panel. */
let chosen = false;

function isCapturing([type, listener, options]: unknown[]): boolean {
  const capture = Object(options) === options ? (options as EventListenerOptions).capture : options;
  return panelEvents.has(type as string) && Object(listener) === listener && !!capture;
}

/**
 * The panel stops its events from bubbling. Those who capture them come before it, so they are passed over here. This
 * has to run after the tag has added its own listeners, which do hear the panel.
 */
export function shieldEvents(): void {
  // A key that closes the panel comes up wherever the focus has gone by then.
  const down = new Set<string>();
  listen(window, "keydown keyup", (event) => {
    const { code } = event as KeyboardEvent;
    const began = event.isTrusted && down.delete(code);
    if (event.type === "keydown" && event.isTrusted && isPanelEvent(event)) down.add(code);
    else if (event.type === "keyup" && began && !isPanelEvent(event)) event.stopImmediatePropagation();
  });
  wrap(EventTarget.prototype, "addEventListener", (proceed, args) => {
    if (!isCapturing(args)) return proceed();
    const listener = args[1] as EventListenerOrEventListenerObject;
    function filter(this: unknown, event: Event): void {
      if (isPanelEvent(event)) return;
      if (typeof listener === "function") listener.call(this, event);
      else listener.handleEvent(event);
    }
    if (!filtered.has(listener)) filtered.set(listener, filter);
    return proceed(args.with(1, filtered.get(listener)));
  });
  wrap(EventTarget.prototype, "removeEventListener", (proceed, args) => {
    if (isCapturing(args) && filtered.has(args[1] as object)) proceed(args.with(1, filtered.get(args[1] as object)));
    return proceed();
  });
}

/** The element of the panel that the person is working in. */
function theirs(): Element | undefined {
  const element = chosen && !isLent() && !isMoving() ? occupied() : undefined;
  return isInPanel(element) ? element : undefined;
}

function keepFocus(): void {
  listen(window, "pointerdown keydown", (event) => {
    if (event.isTrusted) chosen = isPanelEvent(event);
  });
  // To the page, a focus that goes to the panel has left the window.
  listen(window, "blur focusout focus focusin", (event) => {
    if (isInPanel((event as FocusEvent).relatedTarget) && !isPanelEvent(event))
      Object.defineProperty(event, "relatedTarget", { value: null });
  });
  const takers = [
    [HTMLElement, "focus"],
    [SVGElement, "focus"],
    [HTMLInputElement, "select"],
    [HTMLTextAreaElement, "select"],
  ] as const;
  for (const [{ prototype }, name] of takers)
    wrap(prototype, name, (proceed, _, self) => (theirs() && !isInPanel(self) ? undefined : proceed()));
  // To the page, the active element is the panel's host, and a dialog that closes may blur whatever that is.
  wrap(HTMLElement.prototype, "blur", (proceed, _, self) => {
    const element = theirs();
    return element && element !== self ? undefined : proceed();
  });
  // The selection takes the caret with it, and into an editor the focus too.
  for (const name of selectionSetters) wrap(Selection.prototype, name, (proceed) => (theirs() ? undefined : proceed()));
}

/** A person needs this long to get from a key to a press, and to try again after a press that was undone. */
const reaction = 500;
/** How often the focus is taken back from a frame at a stretch. One that answers each loss would never stop. */
const mostReturns = 10;

/**
 * Takes the focus back from a frame, whose calls cannot be wrapped. Nor is a press in one heard here, so the focus stays
 * there if the person may have made one. If that is misjudged, as for a screen reader, their next attempt stands.
 */
function keepFocusFromFrames(): void {
  let field: Element | undefined;
  let touched = false;
  let keyAt = 0;
  let returns = { since: 0, count: 0 };
  listen(window, "pointerdown keydown focusin", (event) => {
    if (!event.isTrusted || isLent() || isMoving()) return;
    const at = isPanelEvent(event) && (event as KeyboardEvent).key !== "Tab" ? occupied() : undefined;
    field = at && isTextControl(at) ? at : undefined;
    if (event instanceof PointerEvent) touched = event.pointerType !== "mouse";
    if (event instanceof KeyboardEvent) keyAt = now();
    if (event.type !== "focusin") returns = { since: 0, count: 0 };
  });
  function takeBack(): void {
    // The document has the focus and its window has not, so a frame has.
    const frame = occupied();
    if (!field || !chosen || !frame || isInPanel(frame) || isLent() || !document.hasFocus()) return;
    const mayBePressed = navigator.userActivation.isActive && (touched || frame.matches(":hover"));
    const triedAgain = returns.count > 0 && now() - returns.since > reaction;
    if ((now() - keyAt > reaction && (mayBePressed || triedAgain)) || returns.count >= mostReturns) {
      field = undefined;
      return;
    }
    returns = { since: returns.since || now(), count: returns.count + 1 };
    take(seatAt(field));
  }
  listen(window, "blur", (event) => {
    if (event.isTrusted && event.target === window) later(takeBack, 0);
  });
}

/** Tells the panel of each dialog and popover, and undoes the browser's own move of the focus out of the panel. */
function followLayers(): void {
  const methods = [
    [HTMLDialogElement, "show showModal close requestClose"],
    [HTMLElement, "showPopover hidePopover togglePopover"],
  ] as const;
  for (const [{ prototype }, names] of methods) {
    for (const name of names.split(" ")) {
      wrap(prototype, name, (proceed, _, self) => {
        if (isInPanel(self)) return proceed();
        const element = theirs();
        const result = proceed();
        noteLayer(self as Element);
        if (element && element !== occupied() && !isLent()) take(seatAt(element));
        return result;
      });
    }
  }
  // A button's `command` or `popovertarget` calls no method, and the event stays in its shadow root.
  wrap(Element.prototype, "attachShadow", (proceed) => {
    const root = proceed() as ShadowRoot;
    listen(root, "toggle", (event) => noteLayer(event.target));
    return root;
  });
}

/** Has to run before the focus is shared, so that a call that is the agent's has its own seat by the time it comes here. */
export function shieldFocus(): void {
  keepFocus();
  keepFocusFromFrames();
  followLayers();
}
