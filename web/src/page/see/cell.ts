// What a cell, or a part of a card, says to a reader.
import { isMarked, optionLabel } from "../private";
import { holdsSecret } from "../secret";
import { flatChildren } from "../shadow";
import { asDrawn, drawnAround } from "./drawn";
import { faceOf } from "./face";
import { isStruck, jointBefore, STRUCK } from "./figures";
import { iconMeaning, mayBeIcon } from "./icons";
import { accessibleName } from "./names";
import { ornamentsOf, PLAIN } from "./ornaments";
import { controlRole, isNativeField, isPassword } from "./roles";
import { isCutOff, isReadable, showsAllText, showsText, sightOf } from "./sight";
import { drawnState } from "./switches";
import { OPAQUE, tidy } from "./text";

export const HIDDEN = "(private)";

/** The whole text of an element on one line, with its fields' values and its icons. Its links' addresses go in links. */
export function cellText(cell: Element, links?: string[]): string {
  // Most cells of a long table are nothing but text.
  const bare = cell.localName === "td" && cell.childElementCount === 0 && !cell.hasAttributes();
  if (bare && showsAllText(cell) && ornamentsOf(cell) === PLAIN && !isStruck(cell)) return tidy(cell.textContent);
  if (isMarked(cell)) return HIDDEN;
  let text = "";
  let pictures = "";
  let withheld = false;
  const gather = (element: Element, struck: boolean, control: boolean): void => {
    if (isMarked(element)) {
      // A private part of a cell that has other words is left out, unless it is a field.
      if (element.checkVisibility() && isNativeField(element)) text += ` ${HIDDEN} `;
      else withheld ||= element.checkVisibility();
      return;
    }
    const value = heldValue(element);
    if (value !== undefined) {
      text += ` ${value} `;
      return;
    }
    if (sightOf(element).gone) return;
    if (element instanceof HTMLAnchorElement && isReadable(element)) addLink(element, links);
    if (element.localName === "img" || element.localName === "svg" || element.getAttribute("role") === "img") {
      const name = isReadable(element) ? accessibleName(element).text : "";
      pictures += ` ${name}`;
      if (name) return;
    }
    const icon = !control && mayBeIcon(element) && isReadable(element) ? ` ${iconMeaning(element)} ` : "";
    text += icon;
    if (OPAQUE.has(element.localName)) return;
    const from = text.length;
    const strikes = !struck && isStruck(element);
    const { before, after } = control || icon.trim() ? PLAIN : drawnAround(element);
    text += before;
    for (const child of flatChildren(element)) {
      if (child instanceof Text) {
        if (/\S/.test(child.data) && !showsText(child, element)) {
          if (/[^\s…]\s*$/.test(text) && isCutOff(child, element)) text = `${text.trimEnd()}…`;
          continue;
        }
        const joint = jointBefore(child, element);
        text = joint ? text.trimEnd() + joint + child.data.trimStart() : text + asDrawn(child, element, child.data);
      } else if (child instanceof Element) {
        const apart = /^(inline|none|contents)$/.test(sightOf(child).display) && child.localName !== "br" ? "" : " ";
        text += apart;
        gather(child, struck || strikes, control || controlRole(child) === "button");
        text += apart;
      }
    }
    text += after;
    const own = strikes ? text.slice(from).trim() : "";
    if (own) text = `${text.slice(0, from)} ${STRUCK}${own}${STRUCK} `;
  };
  gather(cell, false, false);
  return tidy(text) || tidy(pictures) || (withheld ? HIDDEN : "");
}

export function addLink(link: HTMLAnchorElement, links?: string[]): void {
  if (!links || /^(#|)$/.test(link.getAttribute("href") ?? "")) return;
  const { href } = link;
  if (/^(https?|mailto|tel):/.test(href) && !links.includes(href)) links.push(href);
}

/** What a field, a toggle or a gauge holds, or undefined for any other element. */
export function heldValue(element: Element): string | undefined {
  if (isNativeField(element)) {
    if (element.type === "hidden" || !faceOf(element)) return "";
    if (isPassword(element) || holdsSecret(element)) return HIDDEN;
    if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(optionLabel).join(", ");
    if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type))
      return element.checked ? "✓" : "";
    return element.value;
  }
  if (!element.hasAttributes() || sightOf(element).gone) return undefined;
  if (holdsSecret(element)) return HIDDEN;
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement)
    return isReadable(element) ? `${element.value} of ${element.max}` : "";
  const checked = element.getAttribute("aria-checked");
  if (checked && !element.textContent.trim()) return checked === "true" ? "✓" : "";
  return drawnState(element)[0]?.name.replace("looks ", "");
}
