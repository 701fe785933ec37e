// What the style of a number says: that it is struck out, or that its last digits are cents or a power.
import { flatParent } from "../shadow";
import { textBox } from "./geometry";
import { ornamentsOf } from "./ornaments";
import { showsText, sightOf } from "./sight";

/** Goes on both sides of text that is struck out. */
export const STRUCK = "~~";

export function isStruck(element: Element): boolean {
  return (
    element.hasChildNodes() &&
    (sightOf(element).style.textDecorationLine.includes("line-through") || ornamentsOf(element).struck)
  );
}

/** Whether an element is a price that no longer holds. Other struck text keeps a name as it was, like a task that is done. */
export function isOldAmount(element: Element): boolean {
  return (
    element.childElementCount < 4 &&
    (element.firstElementChild !== null || /\d/.test(element.textContent)) &&
    isStruck(element) &&
    /^\s*(\S{0,4}\s?\p{Sc}\s?|[A-Z]{3}\s?)?\d[\d.,\s]*(\p{Sc}|\p{L}{1,3}\.?)?\s*$/u.test(element.textContent)
  );
}

const CURRENCY = /\p{Sc}|\b(USD|EUR|GBP|CHF|CAD|AUD|kr|zł|Kč|lei|Ft)(?!\p{L})/u;

/** The last text that shows in a node. */
function lastShown(node: Node): Text | undefined {
  if (node instanceof Text)
    return /\S/.test(node.data) && node.parentElement && showsText(node, node.parentElement) ? node : undefined;
  if (!(node instanceof Element) || sightOf(node).gone) return undefined;
  for (let child = node.lastChild, left = 4; child && left > 0; child = child.previousSibling, left--) {
    const found = lastShown(child);
    if (found) return found;
  }
  return undefined;
}

/** What a reader supplies between two runs of digits: a decimal mark, "^", a space, or "". */
export function jointBefore(node: Text, parent: Element): string {
  return smallDigitsJoint(node, parent) || (isSetApart(node, parent) ? " " : "");
}

/** Whether only a margin keeps a number from the one before it. */
function isSetApart(node: Text, parent: Element): boolean {
  if (!/^\d/.test(node.data)) return false;
  const before = node.previousSibling ?? (sightOf(parent).display === "inline" ? parent.previousSibling : null);
  const last = before && (!(before instanceof Element) || sightOf(before).display === "inline") && lastShown(before);
  if (!last || !/\d$/.test(last.data)) return false;
  return textBox(node, 0, 1).left - textBox(last, last.length - 1).right > 3;
}

function smallDigitsJoint(node: Text, parent: Element): string {
  if (node.length > 40 || node.previousSibling || !parent.previousSibling || !/^\s*[-−]?\d{1,3}\s*$/.test(node.data))
    return "";
  const { display, style } = sightOf(parent);
  if (display === "table-cell") return "";
  let whole: Text | undefined;
  for (
    let at: ChildNode | null = parent.previousSibling, left = 3;
    at && !whole && left > 0;
    at = at.previousSibling, left--
  )
    whole = lastShown(at);
  if (!whole?.parentElement || !/\d\s*$/.test(whole.data)) return "";
  const size = Number.parseFloat(sightOf(whole.parentElement).style.fontSize);
  if (parent.localName !== "sup" && Number.parseFloat(style.fontSize) > size * 0.9) return "";
  const [small, large] = [textBox(node), textBox(whole)];
  if (Math.abs(small.left - large.right) > size / 2 || small.top > large.bottom || small.bottom < large.top) return "";
  if (/^[/⁄]/.test(parent.nextSibling?.textContent ?? "") && parent.nextElementSibling?.localName === "sub") return " ";
  const around = flatParent(parent);
  const text = (around && around.textContent.length < 12 ? (flatParent(around) ?? around) : around)?.textContent ?? "";
  const raised = small.bottom < large.bottom - size / 4;
  const at = text.indexOf(whole.data) + whole.length;
  const priced = CURRENCY.test(text.slice(Math.max(at - 16, 0), at + 10));
  if (priced && /^\s*\d\d\s*$/.test(node.data) && !/[.,]\d\d?\s*$/.test(whole.data))
    return /\.\d{3}\s*$/.test(whole.data) ? "," : ".";
  return raised ? "^" : "";
}
