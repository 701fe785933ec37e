// Knows what work is still to come, and tells the driver when a step's share of it is over.

import { type Cause, later, nextTask, now } from "./context";
import { onNew, prototypeOf, wrap } from "./wrap";

/** How much timer delay a chain may add up before it is no longer waited for. */
const allowance: Record<Cause["origin"], number> = { input: 1150, untraced: 1150, load: 350, idle: -1, user: -1 };
const longestAnimation = 1100;
/** An animation counts from the start of its first frame, which can be this long before the input that began it. */
const frameLead = 100;

interface Work {
  cause: Cause;
  /** The delay of the timer that it waits for, if it does. */
  timer: number;
}

const pending = new Set<Work>();
let wake: (() => void) | undefined;
const nextFrame = typeof requestAnimationFrame === "function" ? requestAnimationFrame.bind(globalThis) : undefined;
const Native = { Promise, MutationObserver: globalThis.MutationObserver };

/** Records work to come, and returns the function that ends it. It ends by itself after `limit` milliseconds. */
export function pend(cause: Cause, timer: number, limit?: number): () => void {
  if (cause.origin === "idle" || cause.origin === "user") return () => {};
  const work = { cause, timer };
  const finish = (): void => {
    if (pending.delete(work)) wake?.();
  };
  pending.add(work);
  if (limit !== undefined) later(finish, limit);
  return finish;
}

function busy(since: number, lingering: number): boolean {
  for (const { cause, timer } of pending) {
    const limit = !lingering ? allowance[cause.origin] : timer > 0 && cause.origin !== "load" ? lingering : -1;
    if (cause.at >= since && cause.delay <= limit) return true;
  }
  return false;
}

/** Colours and shadows change under every pointer, and hide nothing. */
const cosmetic = /color|shadow|outline|border|background|filter|fill|stroke|text-decoration/;

/** A document's list of animations leaves out those in shadow trees. */
let shadowRoots: WeakRef<ShadowRoot>[] = [];
const maxRoots = 500;

export function followShadowRoots(): void {
  wrap(prototypeOf("Element"), "attachShadow", (proceed) => {
    const root = proceed() as ShadowRoot;
    shadowRoots.push(new WeakRef(root));
    return root;
  });
}

function animations(since: number): Promise<unknown>[] {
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

/** Whether the page has code that Chrome runs only as it draws a frame. */
let watchesFrames = false;
const frameEvents = /^(scroll|resize|animation|transition|contentvisibility)/;

export function followFrameWork(): void {
  const note = (): void => {
    watchesFrames = true;
  };
  for (const owner of [globalThis, Document.prototype, HTMLElement.prototype]) {
    const { set, ...rest } = Object.getOwnPropertyDescriptor(owner, "onscroll") ?? {};
    const apply = (native: () => unknown, self: unknown, args: unknown[]): unknown => {
      note();
      return Reflect.apply(native, self, args);
    };
    if (set) Object.defineProperty(owner, "onscroll", { ...rest, set: new Proxy(set as () => unknown, { apply }) });
  }
  for (const name of ["ResizeObserver", "IntersectionObserver"]) onNew(name, note);
  wrap(EventTarget.prototype, "addEventListener", (proceed, [type]) => {
    if (!watchesFrames && typeof type === "string" && frameEvents.test(type)) note();
    return proceed();
  });
}

/** Lets the tasks that input posted have their turn and, if asked, a frame. A hidden frame never draws. */
function turn(drawn: boolean): Promise<void> {
  return new Native.Promise((resolve) => {
    if (!drawn) return nextTask(() => nextTask(resolve, false), false);
    nextFrame?.(() => nextTask(resolve, false));
    later(resolve, 50);
  });
}

/**
 * Resolves once the work that began since a given time is over. With `lingering`, it waits only for timers, of up to
 * that many milliseconds. With `drawn`, it first waits for a frame even if the page seems not to need one. Only the latest call is served.
 */
export async function quiet(since: number, lingering: number, drawn: boolean): Promise<void> {
  if (!lingering) await turn(drawn || watchesFrames);
  for (let rounds = 0; ; ) {
    if (busy(since, lingering)) {
      await new Native.Promise<void>((resolve) => {
        wake = resolve;
      });
      await turn(false);
      continue;
    }
    const running = lingering || rounds++ > 2 ? [] : animations(since);
    if (running.length === 0) return;
    await Native.Promise.race([
      Native.Promise.all(running),
      new Native.Promise<void>((resolve) => later(resolve, longestAnimation)),
    ]);
    await turn(true);
  }
}

/** Resolves after the document next changes, or after a second. */
export function changed(): Promise<void> {
  return new Native.Promise((resolve) => {
    const end = (): void => {
      observer.disconnect();
      turn(true).then(resolve);
    };
    const observer = new Native.MutationObserver(end);
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    later(end, 1000);
  });
}
