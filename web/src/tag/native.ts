// The browser's own functions, taken before anything is wrapped. The tag's own traffic uses only these.
import { enter, idle, later } from "../cause/context";

const { fetch, WebSocket } = globalThis;

export const NativeSocket: typeof WebSocket = WebSocket;
export const nativeFetch: typeof fetch = fetch.bind(globalThis);
export const attachShadow: Element["attachShadow"] = Element.prototype.attachShadow;
export const submitForm: () => void = HTMLFormElement.prototype.submit;
export const { open: openXHR, send: sendXHR, setRequestHeader } = XMLHttpRequest.prototype;

interface Entry {
  key: string;
  url: string | null;
  index: number;
  sameDocument: boolean;
}

interface Navigation extends EventTarget {
  currentEntry: Entry | null;
  activation?: { from: Entry | null } | null;
  entries(): Entry[];
  navigate(url: string, options: object): Record<string, Promise<unknown>>;
}

/** The Navigation API, where the browser has it. */
export const navigation = Reflect.get(globalThis, "navigation") as Navigation | undefined;

/** A fetch whose continuations are no step's work, so that no step waits for the panel's event stream. */
export const ownFetch: typeof fetch = (input, init) => nativeFetch(input, init).finally(() => enter(idle));

/** Resolves with a promise's value, or with undefined once the time is up. */
export function within<T>(milliseconds: number, promise: Promise<T>): Promise<T | undefined> {
  return Promise.race([promise, new Promise<undefined>((resolve) => later(() => resolve(undefined), milliseconds))]);
}

/** An attribute, read past the fields that shadow a form's methods. */
export function attribute(element: Element | null | undefined, name: string): string | null {
  return element ? Element.prototype.getAttribute.call(element, name) : null;
}
