// What a person points at in order to operate a control, which is not always the control.
import { isBlankSheet, isKeySink } from "../editor";
import { isPrivate } from "../private";
import { area, boxesOf } from "./geometry";
import { quote } from "./target";
import { holds, isRendered, isRoot, lineage, textOf, within } from "./tree";

const fields = "input:not([type=hidden]),select,textarea";
const roles = "button link checkbox radio switch tab option menuitem treeitem".split(" ");
const controls = `${fields},a[href],button,summary,iframe,${roles.map((role) => `[role=${role}]`).join()}`;

/** Whether a control is too small or too hidden to point at, as the input behind a drawn checkbox or a code editor is. */
export function isConcealed(element: Element): boolean {
  if (!isRendered(element) || isKeySink(element)) return true;
  const tiny = (at: Element): boolean => {
    const { width, height } = at.getBoundingClientRect();
    return width < 5 || height < 5;
  };
  const parent = element.parentElement;
  return (
    tiny(element) || (!!parent && !isRoot(parent) && tiny(parent) && getComputedStyle(parent).overflow === "hidden")
  );
}

/** The widget drawn around a field: what shows a concealed one, or holds the placeholder that lies over a visible one. */
export function wrapperOf(field: Element): Element | undefined {
  const concealed = isConcealed(field);
  const own = field.getBoundingClientRect();
  let wrapper: Element | undefined;
  for (const at of lineage(field).slice(1, 4)) {
    if (isRoot(at) || at.matches("form,dialog")) break;
    const box = at.getBoundingClientRect();
    if (!concealed && box.height > 2 * own.height + 16) break;
    if (within(at, fields).some((other) => other !== field && !isConcealed(other))) break;
    if (concealed && box.width >= 5 && box.height >= 5) return isRendered(field) || box.height < 64 ? at : undefined;
    if (!concealed) wrapper = at;
  }
  return wrapper;
}

/** The elements through which a control can be operated, best first. */
export function* surfacesOf(element: Element): Generator<Element> {
  const field = element.matches(fields) || isKeySink(element);
  if (isRendered(element) && !(field && isConcealed(element))) yield element;
  const labels = [...((element as HTMLInputElement).labels ?? [])].filter(isRendered);
  yield* labels;
  if (!field) return;
  const wrapper = wrapperOf(element);
  if (wrapper && isRendered(wrapper) && isConcealed(element)) yield wrapper;
  else if (isRendered(element) && isConcealed(element) && boxesOf(element).some(area)) yield element;
}

/** Whether a hit inside a surface belongs to another control, such as the delete button on a card. */
export function isNested(element: Element, surface: Element, hit: Element): boolean {
  const line = lineage(hit);
  const inner = line.slice(0, Math.max(line.indexOf(surface), 0)).find((at) => at !== element && at.matches(controls));
  return !!inner && textOf(inner) !== textOf(surface);
}

/** Whether a pointer on `hit` counts as being on a control that is operated through `surface`. */
export function reaches(element: Element, surface: Element, hit: Element | null): boolean {
  if (!hit) return false;
  if (hit === document.documentElement && isBlankSheet(element)) return true;
  if (holds(surface, hit)) return surface === element || !isNested(element, surface, hit);
  if (surface !== element || !element.matches(fields)) return false;
  const labels = [...((element as HTMLInputElement).labels ?? [])];
  const around = [...labels, wrapperOf(element)].find((at) => at && holds(at, hit));
  return !!around && !lineage(hit).some((at) => at !== around && holds(around, at) && at.matches(controls));
}

/** Names what lies over an element by the text of the whole layer, since the part that was hit often has none. */
export function nameCover(element: Element, hit: Element): string {
  const apart = lineage(hit).filter((at) => !holds(at, element));
  const layer = apart.findLast((at) => /fixed|sticky|absolute/.test(getComputedStyle(at).position)) ?? hit;
  const dialog = within(document, "dialog[open],[role=dialog],[role=alertdialog]").findLast(
    (at) => isRendered(at) && !holds(at, element),
  );
  if (isPrivate(layer)) return "a private part of the page";
  const text = textOf(layer) || layer.getAttribute("aria-label") || layer.getAttribute("title");
  if (text && apart.length > 0 && layer !== dialog) return `an element that reads ${quote(text)}`;
  if (dialog) return `a dialog that reads ${quote(textOf(dialog))}`;
  return `a <${layer.localName}> with no text`;
}
