import { type Cause, current, enter } from "./context";
import { pend } from "./quiet";
import { listen, onNew, prototypeOf, wrap } from "./wrap";

/** How long a worker is given to answer, or to send a request of its own. */
const handOff = 300;

interface Posted {
  cause: Cause;
  finish: () => void;
}

/** Follows causes through the channels that schedulers are built on, and waits a little for workers. */
export function followMessages(): void {
  const inboxes = new WeakMap<object, Posted[]>();
  const peers = new WeakMap<object, object>();
  const receive = (target: EventTarget): void => {
    const inbox: Posted[] = [];
    inboxes.set(target, inbox);
    listen(target, "message", () => {
      const posted = inbox.shift();
      posted?.finish();
      if (posted) enter(posted.cause);
    });
  };
  onNew<MessageChannel>("MessageChannel", ({ port1, port2 }) => {
    peers.set(port1, port2).set(port2, port1);
    receive(port1);
    receive(port2);
  });
  onNew<Worker>("Worker", receive);

  for (const name of ["MessagePort", "Worker", "ServiceWorker", "BroadcastChannel"]) {
    wrap(prototypeOf(name), "postMessage", (proceed, _, self) => {
      const result = proceed();
      const parent = current();
      const cause = { ...parent, delay: parent.delay + 2 }; // so that an endless exchange is not waited for
      const inbox = inboxes.get(peers.get(self as object) ?? (self as object));
      const finish = inbox || cause.origin === "input" ? pend(cause, 0, handOff) : undefined;
      // A worker need not answer each message, so only the last one is remembered.
      if (name === "Worker") inbox?.pop()?.finish();
      if (finish && inbox && inbox.length < 100) inbox.push({ cause, finish });
      return result;
    });
  }
}
