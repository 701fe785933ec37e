// The flat tree: shadow roots, closed ones too, and slots.
const closedRoots = new WeakMap<Element, ShadowRoot>();

/** Takes a closed root that the driver found through CDP. */
export function adoptRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
}

export function shadowOf(element: Element): ShadowRoot | undefined {
  return element.shadowRoot ?? closedRoots.get(element);
}

/** The element that a node is drawn inside. */
export function flatParent(node: Node): Element | null {
  const slot = (node as Element | Text).assignedSlot;
  if (slot) return slot;
  return node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentElement;
}
