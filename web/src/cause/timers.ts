import { type Cause, current, enter, idle } from "./context";
import { pend } from "./quiet";
import { prototypeOf, wrap } from "./wrap";

const frameTime = 16;
/** Timers that a page sets while loading are its routine if they run this late. */
const loadingTime = 1500;

type Callback = (...args: unknown[]) => unknown;

/** The callback that ran last, and its cause. */
let firing: { callback: Callback; cause: Cause } | undefined;

function after(cause: Cause, delay: number, repeats: boolean): Cause {
  if (cause.origin === "idle") return cause;
  const total = cause.delay + delay;
  // A debounce may re-arm itself, so only a loading page's repeating timers are taken for clocks.
  if (cause.origin === "load" && (repeats || total > loadingTime)) return idle;
  return { ...cause, delay: total };
}

/** Follows a function that schedules a callback, and the function that cancels it. */
function follow(set: string, clears: string[], delayOf: (args: unknown[]) => number, periodic: boolean): void {
  const finishers = new Map<unknown, () => void>();
  wrap(globalThis, set, (proceed, args) => {
    const callback = args[0] as Callback;
    if (typeof callback !== "function") return proceed();
    const delay = delayOf(args);
    const parent = current();
    const again = firing?.callback === callback && firing.cause === parent;
    let cause = after(parent, delay, periodic || again);
    // A slow interval is a clock or a poll; a quick one is an animation, waited for until it is cleared.
    const awaited = cause.origin !== "idle" && (!periodic || delay <= 250);
    const finish = awaited ? pend(cause, delay, periodic ? 1000 : undefined) : undefined;
    const id = proceed([
      function (this: unknown, ...rest: unknown[]): unknown {
        if (!periodic) {
          finishers.delete(id);
          finish?.();
        }
        enter(cause);
        firing = { callback, cause };
        if (periodic) cause = after(cause, delay, true);
        return Reflect.apply(callback, this, rest);
      },
      ...args.slice(1),
    ]);
    if (finish) finishers.set(id, finish);
    return id;
  });
  for (const clear of clears) {
    wrap(globalThis, clear, (proceed, [id]) => {
      finishers.get(id)?.();
      finishers.delete(id);
      return proceed();
    });
  }
}

export function followTimers(): void {
  const asked = (args: unknown[]): number => Math.max(Number(args[1]) || 0, 4);
  follow("setTimeout", ["clearTimeout", "clearInterval"], asked, false);
  follow("setInterval", ["clearTimeout", "clearInterval"], asked, true);
  follow("requestAnimationFrame", ["cancelAnimationFrame"], () => frameTime, false);
  follow("requestIdleCallback", ["cancelIdleCallback"], () => 50, false);
  wrap(prototypeOf("Scheduler"), "postTask", (proceed, [callback, ...rest]) => {
    if (typeof callback !== "function") return proceed();
    const cause = current();
    const finish = pend(cause, 0, 1000);
    const run = (): unknown => {
      finish();
      enter(cause);
      return callback();
    };
    return proceed([run, ...rest]);
  });
}
