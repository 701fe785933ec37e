// Knows what work is still to come, and tells the driver when a step's share of it is over.

import { type Cause, later, nextTask } from "./context";
import { animations, longestAnimation, needsFrame } from "./drawing";

/** How much timer delay a chain may add up before it is no longer waited for. */
const allowance: Record<Cause["origin"], number> = { input: 1150, untraced: 1150, load: 350, idle: -1, user: -1 };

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

/** Lets the tasks that input posted have their turn and, if asked, a frame. */
function turn(drawn: boolean): Promise<void> {
  return new Native.Promise((resolve) => {
    if (!drawn) return nextTask(() => nextTask(resolve, false), false);
    nextFrame?.(() => nextTask(resolve, false));
    // A hidden tab or a frame out of view never draws, whereas a page in view is merely late on a busy machine.
    later(resolve, document.hidden || window !== top ? 50 : 300);
  });
}

/**
 * Resolves once the work that began since a given time is over. With `lingering`, it waits only for timers, of up to
 * that many milliseconds. With `drawn`, it first waits for a frame even if the page seems not to need one. Only the
 * latest call is served.
 */
export async function quiet(since: number, lingering: number, drawn: boolean): Promise<void> {
  if (!lingering) await turn(needsFrame() || drawn);
  for (let rounds = 0; ; ) {
    if (busy(since, lingering)) {
      await new Native.Promise<void>((resolve) => {
        wake = resolve;
      });
      await turn(needsFrame());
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
