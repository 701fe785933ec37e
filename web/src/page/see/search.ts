// Narrows a search on a large page to the blocks that may match, without reading styles or layout.
import { isPrivate, PRIVATE } from "../private";
import { holdsSecret } from "../secret";
import { flatParent, shadowOf } from "../shadow";
import { isPassword } from "./roles";
import { isRepeated } from "./rows";
import { sightOf } from "./sight";
import { fold } from "./text";

const NAMING = ["aria-label", "title", "alt", "placeholder"];
const MAX_BLOCKS = 150;

/** The blocks to read, and how many more that hold the text were left out. */
export function candidates(needle: string): { blocks: Element[]; omitted: number } {
  const blocks = new Set<Element>();
  const further = new Set<Element>();
  const found = (element: Element | null): void => {
    if (!element || isPrivate(element)) return;
    if (blocks.size < MAX_BLOCKS) {
      if (sightOf(element).laidOut || element.matches("input,option")) blocks.add(blockAround(element));
    } else if (element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) {
      further.add(element.closest("tr,li,p") ?? element);
    }
  };
  const holds = (text: string): boolean => text !== "" && fold(text).includes(needle);
  // The end of the text so far, so that a match may span several nodes.
  let tail = "";
  const scan = (root: Document | ShadowRoot): void => {
    const { TEXT_NODE } = Node;
    const regions = root.querySelector(PRIVATE) !== null;
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (node.nodeType === TEXT_NODE) {
        if (regions && isPrivate(flatParent(node) ?? document.documentElement)) continue;
        const text = tail + fold((node as Text).data);
        if (text.includes(needle)) found(flatParent(node));
        tail = needle.length > 1 ? text.slice(1 - needle.length) : "";
        continue;
      }
      const element = node as Element;
      const shadow = shadowOf(element);
      if (shadow && !isPrivate(element)) scan(shadow);
      if (element.localName === "iframe" || element.localName === "frame") blocks.add(element);
      else if (holds(markup(element))) found(element);
    }
  };
  scan(document);
  const headers = [...blocks].flatMap((block) => block.closest("table")?.querySelector("tr") ?? []);
  for (const block of blocks) further.delete(block);
  return { blocks: [...blocks, ...headers], omitted: further.size };
}

/** The text outside text nodes that may become a name or a value. */
function markup(element: Element): string {
  const tag = element.localName;
  const value =
    (tag === "input" || tag === "textarea") && !isPassword(element) && !holdsSecret(element)
      ? (element as HTMLInputElement).value
      : "";
  if (!element.hasAttributes()) return value;
  const icon = element.firstChild ? "" : `${element.getAttribute("class") ?? ""}`.replace(/[-_]/g, "");
  return value + icon + NAMING.map((name) => element.getAttribute(name) ?? "").join("\0");
}

/** The outermost small item or card around an element, or else its paragraph. */
export function blockAround(element: Element): Element {
  let block: Element | undefined;
  for (let at: Element | null = element; at && at !== document.body; at = flatParent(at)) {
    const { box, display, laidOut } = sightOf(at);
    if (!laidOut || /^(inline|contents)/.test(display)) continue;
    if (box.bottom - box.top > 500) return block ?? at;
    if (!block || isRepeated(at)) block = at;
  }
  return block ?? document.body;
}
