// Code that the extension runs beside a page's own scripts. It is sent as text, so it can use nothing around it.

interface Shim {
  resumed(url: string, only: boolean): void;
  retire(): void;
}

function install(): void {
  const name = Symbol.for("browseragent.shim");
  if (name in globalThis) return;

  // A request that was parked comes back by a redirect to itself, which is not the site's doing.
  const resumed = new Set<string>();
  const redirected = Object.getOwnPropertyDescriptor(Response.prototype, "redirected") as PropertyDescriptor;
  Object.defineProperty(Response.prototype, "redirected", {
    get(this: Response): boolean {
      return redirected.get?.call(this) && !resumed.has(this.url);
    },
  });

  // A tab's session can miss these requests, and pages that use them fall back on beacons.
  const later = Object.getOwnPropertyDescriptor(globalThis, "fetchLater");
  Reflect.deleteProperty(globalThis, "fetchLater");

  // A page from the back/forward cache has been past no gate, and its wrappers may be those of a run that is over.
  const reload = (event: PageTransitionEvent): void => {
    if (event.persisted && self === top) location.reload();
  };
  addEventListener("pageshow", reload);

  const shim: Shim = {
    resumed: (url, only) => void (only ? resumed.add(url) : resumed.delete(url)),
    retire() {
      Object.defineProperty(Response.prototype, "redirected", redirected);
      if (later) Object.defineProperty(globalThis, "fetchLater", later);
      removeEventListener("pageshow", reload);
      Reflect.deleteProperty(globalThis, name);
    },
  };
  Object.defineProperty(globalThis, name, { value: shim, configurable: true });
}

const shim = `globalThis[Symbol.for("browseragent.shim")]`;

export const installShim: string = `(${install})()`;

/** Says whether the redirect that resumed a request was its only one. */
export function markResumed(url: string, only: boolean): string {
  return `${shim}?.resumed(${JSON.stringify(url)}, ${only})`;
}

/** Gives a page back its own behaviour. The cause script, which has this key, would go on holding WebSocket frames. */
export function retire(key: string): string {
  return `${shim}?.retire(); globalThis[${JSON.stringify(key)}]?.retire()`;
}
