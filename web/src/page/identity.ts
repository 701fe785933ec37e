/** What identifies a control to the model; snapshot.Control on the Go side. */
export interface Identity {
  role: string;
  name: string;
  destination?: string;
  context?: string;
}

export function identify(element: Element): Identity {
  return { role: element.localName, name: element.getAttribute("aria-label") ?? element.textContent ?? "" };
}

/** Says how an element differs from what the model was shown, or returns "" if it is the same control. */
export function staleness(element: Element, expected: Identity): string {
  return identify(element).name === expected.name ? "" : "its name has changed";
}
