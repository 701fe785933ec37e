// The data-testid attributes by which a scenario may name a control.
import { flatParent } from "../shadow";
import type { Part } from "./lines";
import { memo } from "./pass";

const idsAround = memo((element: Element): string[] => {
  const parent = flatParent(element);
  if (!parent) return [];
  const id = parent.getAttribute("data-testid");
  return id ? [id, ...idsAround(parent)] : idsAround(parent);
});

/** Gives each control its own id, or "", and then those of its ancestors from the nearest outwards. */
export function addTestIds(offered: Map<Element, Part>): void {
  for (const [element, part] of offered) {
    const ids = [element.getAttribute("data-testid") ?? "", ...idsAround(element)];
    if (ids.some(Boolean)) part.testIds = ids;
  }
}
