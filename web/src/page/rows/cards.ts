// Repeated cards and list items as rows. A column is a place in the structure that they share.
import { isMarked, PRIVATE } from "../private";
import { codeWords, identifier } from "../see/caption";
import { addLink, cellText, HIDDEN, heldValue } from "../see/cell";
import { jointBefore } from "../see/figures";
import { iconMeaning, mayBeIcon } from "../see/icons";
import { ornamentsOf, PLAIN } from "../see/ornaments";
import { memo } from "../see/pass";
import { isNativeField } from "../see/roles";
import { isReadable, showsText, sightOf } from "../see/sight";
import { OPAQUE, tidy } from "../see/text";
import { flatChildren, flatContains, flatParent } from "../shadow";
import { align, type Slots } from "./align";
import {
  type Columns,
  headingsOf,
  type Item,
  isWithheld,
  kindOf,
  pathOf,
  readsAsHeader,
  SECTION,
  type Source,
} from "./content";

/** A piece of a card that has text of its own. */
interface Field {
  key: string;
  element: Element;
  text: string;
  links: string[];
}

const MAX_FIELDS = 60;

/** Whether an element reads as one phrase, and not as several things side by side. */
function isPhrase(element: Element, children: Node[]): boolean {
  const elements = children.filter((child): child is Element => child instanceof Element && !sightOf(child).gone);
  if (elements.some((child) => child.firstChild instanceof Text && jointBefore(child.firstChild, child))) return true;
  if (OPAQUE.has(element.localName) || element.localName === "svg" || /^h[1-6]$/.test(element.localName)) return true;
  const speaks = children.some((child) => child instanceof Text && /[\p{L}\p{N}]/u.test(child.data));
  if (!elements.every((child) => sightOf(child).display.startsWith("inline"))) return false;
  if (elements.length === 1 && ornamentsOf(element) !== PLAIN) return true;
  const link = element.localName === "a";
  const emphasis = (child: Element): boolean => /^(code|mark|em|strong|b|i|kbd|abbr|img)$/.test(child.localName);
  if (!speaks) return elements.length === 0 || (link && elements.every(emphasis));
  const plain = (child: Element): boolean =>
    emphasis(child) || (child.localName !== "br" && !child.hasAttribute("class"));
  return link || element.localName === "p" || elements.every(plain);
}

/** The fields of a card. With slots, their keys agree with those of other cards that have more parts or fewer. */
function alignedFields(card: Element, slots?: Slots): Field[] {
  const fields: Field[] = [];
  const gather = (element: Element, key: string, around: string[]): void => {
    if (sightOf(element).gone && !isNativeField(element)) {
      if (isMarked(element)) fields.push({ key, element, text: HIDDEN, links: [] });
      return;
    }
    const children = flatChildren(element);
    if (element instanceof HTMLAnchorElement && isReadable(element)) addLink(element, around);
    if (fields.length >= MAX_FIELDS || heldValue(element) !== undefined || isPhrase(element, children)) {
      const links = [...around];
      const picture = element.localName === "img" && !(mayBeIcon(element) && iconMeaning(element));
      const text = picture ? "" : cellText(element, links);
      if (text) around.length = 0;
      if (text) fields.push({ key, element, text, links });
      return;
    }
    const counts = new Map<string, number>();
    const ids = new Map<string, number[]>();
    const keyOf = (kind: string): string => {
      const count = counts.get(kind) ?? 0;
      counts.set(kind, count + 1);
      if (slots && count === 0) {
        const alike = children.filter((child): child is Element => child instanceof Element && kindOf(child) === kind);
        ids.set(kind, align(slots, `${key}/${kind}`, alike));
      }
      return `${key}/${kind}:${ids.get(kind)?.[count] ?? count + 1}`;
    };
    let run = "";
    const endRun = (): void => {
      const text = tidy(run);
      run = "";
      if (/[\p{L}\p{N}\p{S}]/u.test(text)) fields.push({ key: keyOf("text"), element, text, links: around.splice(0) });
    };
    for (const child of children) {
      if (child instanceof Text) {
        if (!/\S/.test(child.data) || showsText(child, element)) run += child.data;
      } else if (child instanceof Element && !/^(script|style|template)$/.test(child.localName)) {
        endRun();
        const own = child instanceof HTMLAnchorElement ? [] : around;
        const its = keyOf(kindOf(child));
        gather(child, its, own);
        if (own !== around && own.length > 0) fields.push({ key: its, element: child, text: "", links: own });
      }
    }
    endRun();
  };
  const links: string[] = [];
  const parent = flatParent(card);
  if (parent instanceof HTMLAnchorElement) addLink(parent, links);
  gather(card, "", links);
  // A picture's link is dropped if a text has it too.
  const worded = new Set(fields.flatMap((field) => (field.text ? field.links : [])));
  return fields.filter((field) => field.text || field.links.some((link) => !worded.has(link)));
}

const fieldsOf = memo((card: Element) => alignedFields(card));

function nameOf({ element, key, text }: Field, card: Element): string {
  if (!text) return "";
  const term = element.localName === "dd" ? element.previousElementSibling : null;
  if (term?.localName === "dt") return cellText(term).replace(/\s*:$/, "");
  for (let at: Element | null = element; at && at !== card; at = flatParent(at)) {
    const given = ["itemprop", "data-label", "data-field"].map((name) => at?.getAttribute(name)).find(Boolean);
    if (given) return identifier(given).slice(0, 40);
    if (/^h[1-6]$/.test(at.localName)) return "title";
    const words = at.hasAttribute("class") && !at.id && at.classList.length < 4 ? codeWords(at) : "";
    if (words) return words;
    if (at.localName === "time") return "time";
  }
  return /\p{Sc}\s?\d|\d\s?\p{Sc}/u.test(text) && text.length < 24 && !key.includes("/a") ? "price" : "text";
}

/** The keys that at least half of some cards have. */
function sharedKeys(cards: Element[]): Set<string> {
  const step = Math.max(Math.floor(cards.length / 6), 1);
  const sample = cards.filter((card, i) => i % step === 0 && !sightOf(card).gone).slice(0, 7);
  const counts = new Map<string, number>();
  for (const card of sample) for (const { key } of fieldsOf(card)) counts.set(key, (counts.get(key) ?? 0) + 1);
  const enough = Math.min(Math.max(sample.length / 2, 2), cards.length);
  return new Set([...counts].flatMap(([key, count]) => (count >= enough ? key : [])));
}

/** The line above a list that names its columns, if it is laid out as a table. */
function headerOf(cards: Element[]): Element | undefined {
  const [first, second] = cards;
  if (!first) return undefined;
  const heads = (line: Element, row: Element): boolean => {
    const [names, fields] = [fieldsOf(line), fieldsOf(row)];
    const over = (name: Field, i: number): boolean => {
      const [a, b] = [sightOf(name.element).box, sightOf(fields[i]?.element ?? row).box];
      const level = Math.abs(a.top - sightOf(names[0]?.element ?? line).box.top) < 8;
      return level && a.left < b.right && b.left < a.right && a.bottom <= b.top + 1 && !/^[\d\s.,]+$/.test(name.text);
    };
    return names.length > 1 && names.length === fields.length && names.every(over);
  };
  const bold = (line: Element): boolean =>
    fieldsOf(line).every((field) => Number(sightOf(field.element).style.fontWeight) >= 600);
  const marked = (line: Element): boolean => bold(line) || /head/i.test(line.getAttribute("class") ?? "");
  const texts = (line: Element): string[] =>
    fieldsOf(first).map(({ key }) => fieldsOf(line).find((field) => field.key === key)?.text ?? "");
  const tops = fieldsOf(first).map(({ element }) => sightOf(element).box.top);
  const plain = Math.max(...tops) - Math.min(...tops) < 8 && fieldsOf(first).every(({ links }) => links.length === 0);
  if (second && marked(first) && !marked(second) && heads(first, second)) return first;
  if (plain && cards.length > 2 && readsAsHeader(texts(first), cards.slice(1, 8).map(texts))) return first;
  for (let at: Element | null = first, depth = 0; at && depth < 4; at = flatParent(at), depth++) {
    const line = at.previousElementSibling;
    if (line && !cards.includes(line) && line.textContent.length < 400 && heads(line, first)) return line;
  }
  return undefined;
}

function read(cards: Element[], all: Element[], columns: Columns, pager?: Element): Item[] {
  const { learnt } = columns;
  const wordsOf = (line: Element): string => JSON.stringify(fieldsOf(line).map(({ text }) => text));
  const header = all[0] && wordsOf(all[0]) === learnt.header ? all[0] : headerOf(all);
  if (header) learnt.header = wordsOf(header);
  const titles = header ? fieldsOf(header) : [];
  const model = header && all.find((card) => card !== header && fieldsOf(card).length === titles.length);
  const names = new Map(model ? alignedFields(model, learnt.slots).map(({ key }, i) => [key, titles[i]?.text]) : []);
  const parents = [...new Set(all.map((card) => flatParent(card) ?? card))];
  const headings = parents.length < all.length ? headingsOf(parents) : undefined;
  const rows: Item[] = [];
  for (const element of cards) {
    if (isWithheld(element)) rows.push({ element, index: 0, cells: [HIDDEN] });
    if (element === header || sightOf(element).gone || (pager && flatContains(element, pager))) continue;
    const cells: string[] = [];
    columns.begin();
    for (const field of alignedFields(element, learnt.slots)) {
      if (field.element.localName === "dt" && field.element.nextElementSibling?.localName === "dd") continue;
      const name = names.get(field.key) ?? nameOf(field, element);
      const key = field.element.localName === "dd" ? `dd ${name}` : field.key;
      columns.put(cells, { key, name }, field.text, field.links);
    }
    if (!cells.some(Boolean)) continue;
    if (headings) columns.put(cells, SECTION, headings.get(flatParent(element) ?? element) ?? "", []);
    rows.push({ element, index: 0, cells });
  }
  return rows;
}

const HEADING = "h1,h2,h3,h4,h5,h6";

/** The items in an element that only groups them, with or without a heading, as a line of a grid of cards does. */
function itemsIn(group: Element): Element[] {
  const parts = flatChildren(group).filter(
    (child): child is Element => child instanceof Element && !child.matches(HEADING) && fieldsOf(child).length > 0,
  );
  const [first] = parts;
  if (!first || fieldsOf(group).length < 4) return [];
  if (parts.length === 1) return itemsIn(first);
  const keys = new Set(fieldsOf(first).map(({ key }) => key));
  const isItem = (part: Element): boolean =>
    kindOf(part) === kindOf(first) &&
    fieldsOf(part).filter(({ key }) => keys.has(key)).length > 1 &&
    (part.matches("li,article,.card") || part.querySelector(`${HEADING},a[href],article,.card`) !== null);
  return parts.every(isItem) ? parts : [];
}

/** The items of all of some elements, if these are groups of items, and not items with a label before each value. */
function grouped(alike: Element[]): Element[] | undefined {
  const [items = [], others = []] = alike.slice(0, 2).map(itemsIn);
  const [model] = items;
  const label = (item?: Element): string | undefined => item && fieldsOf(item)[0]?.text;
  if (!model || (label(model) && label(model) === label(others[0]))) return undefined;
  if (others.length === 0 && alike.length > 2) return undefined;
  const path = pathOf(model);
  const all = alike.flatMap((group) =>
    [...group.querySelectorAll(model.localName)].filter((one) => pathOf(one) === path),
  );
  return all.length > 0 ? all : undefined;
}

/** Some elements of one kind and at one path, as a list. */
export function cardsAt(alike: Element[], path: string): Source {
  const items = grouped(alike);
  if (items) {
    // The items' own path is the better way to them, unless ids keep their groups apart.
    const source = cardsAt(items, path);
    return { ...source, rank: source.rank * 0.85 };
  }
  const shared = sharedKeys(alike);
  const parents = [...new Set(alike.map((card) => flatParent(card) ?? card))];
  let root = parents[0] as Element;
  for (const last = parents.at(-1) as Element; !flatContains(root, last); ) root = flatParent(root) ?? last;
  // Lone values in several parents are the cells of rows, and not rows.
  const rank =
    shared.size > 1
      ? alike.length * Math.min(shared.size, 8) ** 0.9
      : (0.3 * shared.size * alike.length) / parents.length;
  let all: Element[] | undefined;
  const gather = (): Element[] => {
    const known = new Set(alike);
    // One that is featured or sold out may have another class.
    const belongs = (other: Node): other is Element =>
      other instanceof Element &&
      (known.has(other) ||
        (other.matches(PRIVATE) && kindOf(other) === kindOf(alike[0] as Element)) ||
        (shared.size > 1 &&
          fieldsOf(other).filter(({ key }) => shared.has(key)).length >= Math.max(shared.size * 0.6, 2)) ||
        (other.localName === alike[0]?.localName && other.classList.contains(kindOf(alike[0]).split(".")[1] ?? " ")));
    return parents.flatMap((parent) => flatChildren(parent).filter(belongs));
  };
  const elements = (): Element[] => {
    all ??= gather();
    return all;
  };
  return {
    kind: "cards",
    root,
    path,
    title: "",
    rank: rank * 0.99 ** path.split(">").length,
    elements,
    read: (cards, columns, pager) => ({ rows: read(cards, elements(), columns, pager), footer: [] }),
  };
}
