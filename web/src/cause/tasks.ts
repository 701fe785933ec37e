// Work that the browser does for a page, and that ends in a later task. A step waits for it, but its cause is not
// carried on: a store or a queue serves many chains of work, and a write that follows must be asked about.
import { current } from "./context";
import { longestAnimation } from "./drawing";
import { pend } from "./quiet";
import { listen, prototypeOf, wrap } from "./wrap";

const promising: Record<string, string> = {
  Blob: "text arrayBuffer bytes",
  Cache: "match matchAll put delete keys",
  CacheStorage: "open match delete keys",
  Clipboard: "write writeText",
  HTMLImageElement: "decode",
  SubtleCrypto: "encrypt decrypt sign verify digest generateKey deriveKey deriveBits importKey exportKey",
};

/** A class, its methods, and the events that end their work, on what they return or else on the instance. */
const signalling: [string, string, string][] = [
  ["FileReader", "readAsText readAsDataURL readAsArrayBuffer readAsBinaryString", "loadend"],
  ["IDBFactory", "open", "success error blocked"],
  ["IDBDatabase", "transaction", "complete abort"],
];

/** Work that takes longer is a job in the background, or waits for a person. */
const longestTask = 2500;
const always = Promise.prototype.finally;

function follow(owner: string, methods: string, around: (result: unknown, self: unknown) => unknown): void {
  for (const name of methods.split(" ")) wrap(prototypeOf(owner), name, (proceed, _, self) => around(proceed(), self));
}

export function followTasks(): void {
  for (const [owner, methods] of Object.entries(promising)) {
    follow(owner, methods, (promise) => Reflect.apply(always, promise, [pend(current(), 0, longestTask)]));
  }
  for (const [owner, methods, events] of signalling) {
    follow(owner, methods, (result, self) => {
      listen((result ?? self) as EventTarget, events, pend(current(), 0, longestTask));
      return result;
    });
  }
  follow("Document", "startViewTransition", (transition) => {
    const finish = pend(current(), 0, longestAnimation);
    (transition as ViewTransition).finished.then(finish, finish);
    return transition;
  });
  let traversed: (() => void) | undefined;
  listen(globalThis, "popstate", () => traversed?.());
  follow("History", "back forward go", () => {
    traversed = pend(current(), 0, 500);
  });
}
