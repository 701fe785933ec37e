// What tables and lists of cards have in common, for `extract`.
import { isMarked } from "../private";
import { cellText } from "../see/cell";
import { memo } from "../see/pass";
import { flatContains, flatParent } from "../shadow";
import type { Slots } from "./align";
import type { Groups } from "./groups";

/** snapshot.Column on the Go side. */
export interface Column {
  key: string;
  name: string;
  place?: number;
  link?: boolean;
}

export interface Item {
  element: Element;
  /** The number that the page gives it, or 0. */
  index: number;
  cells: string[];
}

/** What earlier readings have learnt of some cards, or of a grid's groups. */
export interface Learnt {
  groups?: Groups;
  slots: Slots;
  /** The words of their header, which a page with one card could not tell from a card's. */
  header?: string;
}

/** The columns of one reading, in the order in which they are written. */
export class Columns {
  readonly all: Column[] = [];
  private readonly positions = new Map<string, number>();
  private readonly order: number[] = [];
  private cursor = 0;
  readonly learnt: Learnt;

  constructor(learnt: Learnt) {
    this.learnt = learnt;
  }

  /** Begins a row. A column that is new goes after the one that this row has filled last. */
  begin(): void {
    this.cursor = -1;
  }

  /** Puts a text and its links among a row's cells. */
  put(cells: string[], column: Column, text: string, links: string[]): void {
    cells[this.position(column)] = text;
    if (links.length > 0)
      cells[this.position({ key: `${column.key} link`, name: "", place: column.place, link: true })] = links.join(" ");
  }

  position(column: Column): number {
    let position = this.positions.get(column.key);
    if (position === undefined) {
      position = this.all.push(column) - 1;
      this.positions.set(column.key, position);
      let at = this.order.indexOf(this.cursor) + 1;
      if (!column.link && this.all[this.order[at] ?? -1]?.link) at++;
      this.order.splice(at, 0, position);
    }
    this.cursor = position;
    return position;
  }

  /** Columns, or a row's cells, in their order. */
  arrange<T>(values: T[], missing: T): T[] {
    return this.order.map((position) => values[position] ?? missing);
  }
}

/** A table or a list, before its cells are read. */
export interface Source {
  kind: "table" | "cards";
  root: Element;
  /** All of its tables, if it has several. */
  roots?: Element[];
  /** Where in the page's structure it is, and what it is called if it has headers. */
  path: string;
  title: string;
  /** How much it looks like the data that the page is for. */
  rank: number;
  /** Its rows or cards, in their order. */
  elements(): Element[];
  read(elements: Element[], columns: Columns, pager?: Element): { rows: Item[]; footer: Item[] };
}

const PASSING = /^(odd|even|first|last|active|selected|current|open|hover|focus\w*|loading|(is|has|ng)-.*)$|[-_]\d+$/;

/** An element's tag and the first of its classes that neither numbers it nor tells a state. */
export function kindOf(element: Element): string {
  if (!element.hasAttribute("class")) return element.localName;
  for (const name of element.classList) if (!PASSING.test(name)) return `${element.localName}.${name}`;
  return element.localName;
}

/** The kinds of an element and of those around it. The body's classes differ from page to page. */
export const pathOf: (element: Element) => string = memo((element) => {
  const parent = flatParent(element);
  return parent && element !== document.body ? `${pathOf(parent)}>${kindOf(element)}` : "";
});

export const tagsOf = (path: string): string => path.replace(/\.[^>]*/g, "");

/** How many levels up from an element one has to go in order to hold another. */
export function levelsTo(from: Element, other: Element): number {
  let levels = 0;
  for (let at: Element | null = from; at && !flatContains(at, other); at = flatParent(at)) levels++;
  return levels;
}

/** Whether an element is a private region that the page shows. */
export const isWithheld = (element: Element): boolean => isMarked(element) && element.checkVisibility();

export const SECTION: Column = { key: "section", name: "section" };

/** The heading of each of several tables or lists, if each has one. */
export function headingsOf(parts: Element[]): Map<Element, string> | undefined {
  const headings = new Map<Element, string>();
  for (const part of parts.length > 1 ? parts : []) {
    const [own, before] = [part.firstElementChild, part.previousElementSibling];
    const around = [own, before, before ? null : flatParent(part)?.previousElementSibling];
    const heading = around.find((element) => element?.matches("h1,h2,h3,h4,h5,h6,caption"));
    if (!heading) return undefined;
    headings.set(part, cellText(heading));
  }
  return new Set(headings.values()).size > 1 ? headings : undefined;
}

const FIGURE = /^\P{L}*\d\P{L}*\p{L}{0,3}$/u;
const NO_FIGURE = /^(free|n\/?a|none|tb[acd]|unknown|unlimited|pending|sold out)$/i;

/** Whether a first row that nothing marks as a header reads as one: it is all words, and one of them stands over figures. */
export function readsAsHeader(first: string[], below: string[][]): boolean {
  const isName = (text: string): boolean => /^(#|\p{L}\D{0,39})$/u.test(text) && !NO_FIGURE.test(text);
  const overFigures = (name: string, i: number): boolean => {
    const values = below.flatMap((row) => row[i] || []);
    return name !== "" && values.length >= Math.min(below.length, 2) && values.every((value) => FIGURE.test(value));
  };
  const names = first.slice(first[0] ? 0 : 1, first.at(-1) ? undefined : -1);
  return (
    below.length > 0 &&
    names.length > 1 &&
    names.every(isName) &&
    new Set(names).size === names.length &&
    first.some(overFigures)
  );
}
