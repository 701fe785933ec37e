/** A rectangle in the coordinates of this frame's viewport. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export function boxOf(target: Element | Range): Box {
  const { left, top, right, bottom } = target.getBoundingClientRect();
  return { left, top, right, bottom };
}

let range: Range | undefined;

/** The box around a text node, or around some of its characters. */
export function textBox(node: Text, from = 0, to = node.length): Box {
  range ??= new Range();
  range.setStart(node, from);
  range.setEnd(node, to);
  return boxOf(range);
}

export function intersect(a: Box, b: Box): Box {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

export const width = (box: Box): number => box.right - box.left;
export const height = (box: Box): number => box.bottom - box.top;

/** Whether there is more to a box than the single pixel that hides text from all but screen readers. */
export function hasArea(box: Box): boolean {
  return width(box) > 1 && height(box) > 1;
}

export function encloses(outer: Box, inner: Box): boolean {
  return (
    inner.left >= outer.left && inner.top >= outer.top && inner.right <= outer.right && inner.bottom <= outer.bottom
  );
}

/** How far a box lies outside a view. What is above counts double, as people read downwards. */
export function distance(box: Box, view: Box): number {
  const vertical = Math.max(box.top - view.bottom, 2 * (view.top - box.bottom), 0);
  return Math.ceil(vertical + Math.max(box.left - view.right, view.left - box.right, 0));
}
