// Answers a query for rows: what is drawn now, and how to get to the rest.
import { scrollerAround, scrolls } from "../act/scroll";
import { elementOf, handleOf } from "../handles";
import { identityOf } from "../identity";
import { cellText } from "../see/cell";
import { type Box, height, intersect } from "../see/geometry";
import { cellsOf, columnIndex } from "../see/grid";
import type { Line, Part } from "../see/lines";
import { copying, isVisible, sightOf, viewport } from "../see/sight";
import { pageScroller } from "../shadow";
import { type Column, Columns, type Item, type Source } from "./content";
import { choose, follow, otherTables, type Trail, trailOf, withSequels } from "./find";
import { earlier, onward, pagerOf } from "./pager";
import { survey } from "./survey";
import { followed } from "./tables";
import { unseenAmong } from "./unseen";

interface Row {
  index: number;
  node: number;
  top: number;
  left: number;
  cells: string[];
}

interface Travel {
  before: number;
  after: number;
  stride: number;
}

/** snapshot.Table on the Go side. */
export interface Reading {
  trail: string;
  rest: string;
  rank: number;
  others: number;
  columns: Column[];
  rows: Row[];
  footer: Row[];
  unseen: Pick<Row, "index" | "node">[];
  total: number;
  busy: boolean;
  earlier: string;
  more: string;
  final: boolean;
  down: Travel;
  across?: Travel;
  controls: { next?: Part; down?: Part; across?: Part };
}

/** The last rows of a long reading. While they stay as they were, the next reading begins with them. */
interface Tail {
  nodes: number[];
  digest: number;
}

const LONG = 100;
const TAIL = 20;
const LOADING = /^(loading|please wait)\b.{0,20}$/i;
const DOTS = /^(\.{3,}|[…·•█▇▒░]+|loading\W*)$/i;
const NONE = /^(there are )?(no (?!access|connection|permission|response)|nothing |keine |aucun)/i;

/** The rows that stand in for others: any that says so, and those of only dots that are all the rows or the last few. */
function placeholders(rows: Item[]): Set<Item> {
  const dotted = ({ cells }: Item): boolean => cells.some(Boolean) && cells.every((cell) => !cell || DOTS.test(cell));
  const last = rows.slice(rows.findLastIndex((row) => !dotted(row)) + 1);
  const loading = rows.filter(
    ({ cells }) => LOADING.test(cells.find(Boolean) ?? "") && cells.filter(Boolean).length === 1,
  );
  return new Set(last.length > 1 || last.length === rows.length ? [...loading, ...last] : loading);
}

export function readRows(
  query: { text: string; part: number; pager?: boolean },
  element: Element | undefined,
): { table?: Reading; lines: Line[] } {
  copying().rows = true;
  const lines = survey()
    .frames.filter(isVisible)
    .map((frame): Line => ({ frame: { node: handleOf(frame), view: viewport(), corner: [0, 0] } }));
  const known: (Trail & { tail?: Tail }) | undefined = query.text ? JSON.parse(query.text) : undefined;
  if (known?.kind === "table") followed().title = known.title;
  const found = known ? follow(known) : query.pager ? choose(undefined, element) : choose(element);
  if (!found) return { lines };
  const trail = known ?? { ...trailOf(found), whole: query.pager || !element, tail: undefined };
  const source = trail.whole ? withSequels(found) : found;
  if (query.pager && element) trail.pager = pagerOf(element, source);
  const ahead = onward(source, trail.pager, query.part);
  const next = query.pager && element ? element : ahead.next;

  const all = inOrder(source.elements());
  trail.learnt ??= { slots: {} };
  const columns = new Columns(trail.learnt);
  const wanted = query.pager ? all : unread(all, trail.tail);
  const { rows, footer } = source.read(wanted, columns, trail.pager && next);
  const unseen = unseenAmong(wanted, [...rows, ...footer]);
  const waiting = placeholders(rows);
  const drawn = rows.filter((row) => !waiting.has(row));
  if (drawn[0]?.index) drawn.sort((a, b) => a.index - b.index);
  // Pinned columns may be rows of their own, which scroll only by following the others.
  const filled = ({ element }: Item): number => (source.kind === "table" ? cellsOf(element).length : 0);
  const sample = drawn.slice(-3).sort((a, b) => filled(b) - filled(a))[0]?.element ?? source.root;
  const cell = source.kind === "table" ? (cellsOf(sample)[cellsOf(sample).length >> 1] ?? sample) : sample;
  const scroller = scrollerAround(cell, "y") ?? pageScroller();
  const port = scroller === pageScroller() ? viewport() : sightOf(scroller).box;
  const sideways = hidesColumns(source, drawn) ? scrollerAround(cell, "x") : undefined;
  const { scrollTop } = scroller;
  const row = ({ element, index, cells }: Item): Row => {
    const { top, left } = sightOf(element).box;
    const place = { top: top - port.top + scrollTop, left: source.kind === "cards" ? left - port.left : 0 };
    return { index, node: handleOf(element), ...place, cells: columns.arrange(cells, "") };
  };
  const busy =
    [...waiting].some(({ element }) => drawn.length === 0 || height(intersect(sightOf(element).box, port)) > 0) ||
    source.root.closest("[aria-busy=true]") !== null;
  // A row that is transparent may show once it has been scrolled to, so it has to be read again.
  const settled = unseen.every(isVisible) && !drawn.some(({ index }) => index);
  const tail = all.length > LONG && settled ? all.slice(-TAIL) : undefined;
  const framed = scroller !== pageScroller() || window !== top;
  const table: Reading = {
    trail: JSON.stringify({ ...trail, tail: undefined }),
    rest: JSON.stringify({ ...trail, tail: tail && { nodes: tail.map(handleOf), digest: digestOf(all, tail) } }),
    rank: source.rank,
    others: otherTables(source),
    columns: columns.arrange(columns.all, { key: "", name: "" }),
    rows: drawn.map(row),
    footer: footer.map(row),
    unseen: unseen.map((one) => ({ index: Number(one.getAttribute("aria-rowindex")) || 0, node: handleOf(one) })),
    total: Math.max(Number(source.root.getAttribute("aria-rowcount")) || 0, 0),
    busy,
    earlier: !known || query.pager ? earlier(source) : "",
    more: ahead.more,
    final: ahead.final || (rows.length === 0 && all.length === 1 && NONE.test(cellText(all[0] as Element))),
    down: downwards(scroller, port, drawn),
    across: sideways && {
      before: Math.abs(sideways.scrollLeft),
      after: Math.max(sideways.scrollWidth - sideways.clientWidth - Math.abs(sideways.scrollLeft) - 1, 0),
      stride: sideways.clientWidth * 0.7,
    },
    controls: {
      next: partOf(next),
      down: partOf(framed ? scroller : undefined),
      across: partOf(sideways),
    },
  };
  return { table, lines };
}

function partOf(element?: Element): Part | undefined {
  return element && { node: handleOf(element), ...identityOf(element) };
}

/** A list that uses its elements again puts them in their places by style, in any order. */
function inOrder(elements: Element[]): Element[] {
  if (!elements[0] || sightOf(elements.at(-1) as Element).style.position !== "absolute") return elements;
  const box = (element: Element): Box => sightOf(element).box;
  return elements.toSorted((a, b) => box(a).top - box(b).top || box(a).left - box(b).left);
}

function digestOf(all: Element[], tail: Element[]): number {
  let digest = all.indexOf(tail[0] as Element);
  for (const element of [...all.slice(0, TAIL), ...tail])
    for (const letter of element.textContent) digest = (Math.imul(digest, 31) + letter.charCodeAt(0)) | 0;
  return digest;
}

function unread(all: Element[], known?: Tail): Element[] {
  const tail = known?.nodes.flatMap((node) => elementOf(node) ?? []) ?? [];
  return tail.length === TAIL && digestOf(all, tail) === known?.digest
    ? all.slice(all.indexOf(tail[0] as Element))
    : all;
}

/** Whether a grid has columns that it has not drawn. */
function hidesColumns({ root }: Source, rows: Item[]): boolean {
  const count = Number(root.getAttribute("aria-colcount")) || 0;
  const [first] = rows;
  if (!first?.index || count === 0) return false;
  const cells = rows.filter(({ index }) => index === first.index).flatMap(({ element }) => cellsOf(element));
  return cells.some(columnIndex) && (count < 0 || new Set(cells.map(columnIndex)).size < count);
}

/** Scrolling by the stride brings the last row near the top, so that the next reading has it too. */
function downwards(scroller: Element, port: Box, rows: Item[]): Travel {
  const before = Math.max(scroller.scrollTop, 0);
  const room = scroller.scrollHeight - scroller.clientHeight - before - 1;
  const after = scrolls(scroller, "y") ? Math.max(room, 0) : 0;
  // A grid keeps its focused row drawn however far away it is.
  const gap = rows.findIndex(
    ({ index }, i) =>
      index > 0 && (rows[i + 1]?.index ?? 0) > index + 1 && sightOf(rows[i]?.element ?? scroller).box.top > port.top,
  );
  const last = rows.at(gap);
  const stride = last ? sightOf(last.element).box.top - port.top - height(port) / 4 : 0;
  return { before, after, stride: stride < 8 ? 0 : Math.min(stride, after) };
}
