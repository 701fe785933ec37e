// Numbers for elements. A number is never given to another element of the same document.
import { isPrivate } from "./private";

const numbers = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();

export function handleOf(element: Element): number {
  let handle = numbers.get(element);
  if (handle === undefined) {
    handle = elements.size + 1;
    numbers.set(element, handle);
    elements.set(handle, new WeakRef(element));
  }
  return handle;
}

/** The element that a handle names, if it is still in the document and may be read. */
export function elementOf(handle: number): Element | undefined {
  const element = elements.get(handle)?.deref();
  return element?.isConnected && !isPrivate(element) ? element : undefined;
}
