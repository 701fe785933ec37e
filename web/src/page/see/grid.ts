// The one model of a table: which cell covers each column of a row. Observations and `extract` both read it.
import { isMarked } from "../private";
import { flatElements, flatParent } from "../shadow";
import { memo } from "./pass";
import { sightOf } from "./sight";

export const GRID = "table:not([role=presentation],[role=none]),[role=table],[role=grid],[role=treegrid]";
const MAX_COLUMNS = 1000;
/** How far above a row a cell that reaches down to it is looked for. */
const MAX_SPAN = 1000;

export function isRow(element: Element): boolean {
  return element.localName === "tr" || element.getAttribute("role") === "row";
}

export function isCell(element: Element): boolean {
  return (
    sightOf(element).display === "table-cell" ||
    /^(gridcell|cell|columnheader|rowheader)$/.test(element.getAttribute("role") ?? "")
  );
}

/** Whether an element is a cell of a grid in which a person selects and edits cells. */
export function isSheetCell(element: Element): boolean {
  return element.hasAttribute("tabindex") && /^(gridcell|columnheader)$/.test(element.getAttribute("role") ?? "");
}

/** Whether an element is around a table's rows, so that a listener on it is for its cells. */
export function holdsRows(element: Element): boolean {
  return element.querySelector("tr + tr,[role=row]") !== null;
}

/** The header of the column that a cell of an ARIA grid is in. */
export function headerOf(cell: Element): Element | undefined {
  const grid = cell.closest(GRID);
  const headers = [...(grid?.querySelectorAll("[role=columnheader]") ?? [])];
  const index = columnIndex(cell);
  if (index) return headers.findLast((header) => columnIndex(header) === index);
  const [row, top] = [cell, headers.at(-1)].map((at) => at?.closest("tr,[role=row]"));
  return row && top ? slotsOf(top)[slotsOf(row).indexOf(cell)] : undefined;
}

/** Whether a row only repeats another's number, as the copy does that keeps it in view. */
export function isNumberCopy(row: Element): boolean {
  const index = Number(row.getAttribute("aria-rowindex"));
  if (!index || row.childElementCount !== 1 || row.firstElementChild?.getAttribute("role") !== "rowheader")
    return false;
  return row.closest(GRID)?.querySelector(`[aria-rowindex="${index}"]:has([role=rowheader])`) !== row;
}

/** A row's cells that take up a column. A private one does, although nothing of it is read. */
export const cellsOf: (row: Element) => Element[] = memo((row) => {
  const cells: Element[] = [];
  const gather = (parent: Element, depth: number): void => {
    for (const child of flatElements(parent)) {
      if (sightOf(child).display === "none") continue;
      if (/^t[dh]$/.test(child.localName) || isCell(child)) cells.push(child);
      else if (depth < 3 && !isMarked(child) && !isRow(child)) gather(child, depth + 1);
    }
  };
  gather(row, 0);
  return cells;
});

/** Whether an element groups some of an ARIA row's cells, other than its first, and so begins a column. */
export function groupsLaterCells(element: Element): boolean {
  const row = element.parentElement;
  if (!element.firstElementChild || !element.previousElementSibling || row?.getAttribute("role") !== "row")
    return false;
  const cells = cellsOf(row);
  const index = cells.findIndex((cell) => element.contains(cell));
  return index > 0 && !cells[index]?.previousElementSibling;
}

function span(cell: Element, axis: "col" | "row"): number {
  if (!cell.hasAttributes()) return 1;
  const given = Number.parseInt(cell.getAttribute(`${axis}span`) ?? cell.getAttribute(`aria-${axis}span`) ?? "1", 10);
  if (given === 0 && axis === "row") return MAX_SPAN;
  return given > 1 ? Math.min(given, axis === "col" ? MAX_COLUMNS : MAX_SPAN) : 1;
}

/** The number that the page gives a cell's column, or 0. */
export function columnIndex(cell: Element): number {
  return Math.max(Number(cell.getAttribute("aria-colindex")) || 0, 0);
}

/** The columns of a table, and their groups. */
export function columnsOf(table: Element): Element[] {
  const columns: Element[] = [];
  if (table.localName !== "table") return columns;
  for (let at = table.firstElementChild; at && !/^t(body|r)$/.test(at.localName); at = at.nextElementSibling)
    if (at.localName === "colgroup") columns.push(at, ...flatElements(at));
  return columns;
}

function ownWidth(row: Element): number {
  return cellsOf(row).reduce((sum, cell) => sum + span(cell, "col"), 0);
}

/** How many columns a group of rows has, going by its first few and by the table's first. */
const widthOf = memo((group: Element): number => {
  const table = flatParent(group);
  const rows: (Element | null)[] = table instanceof HTMLTableElement ? [table.querySelector("tr")] : [];
  for (let row = group.firstElementChild; row && rows.length < 6; row = row.nextElementSibling) rows.push(row);
  const divided = rows.filter((row): row is Element => !!row && isRow(row) && cellsOf(row).length > 1);
  return Math.max(1, ...divided.map(ownWidth));
});

interface Slot {
  cell: Element;
  /** How many more rows it covers. */
  below: number;
}

/** Holds a row's layout once it is known. */
const known = memo((_row: Element): { slots?: (Slot | undefined)[] } => ({}));

function rowAbove(row: Element): Element | undefined {
  let above = row.previousElementSibling;
  while (above && (!isRow(above) || sightOf(above).display === "none")) above = above.previousElementSibling;
  return above ?? undefined;
}

function place(row: Element, above: (Slot | undefined)[]): (Slot | undefined)[] {
  const slots = above.map((slot) => (slot?.below ? { cell: slot.cell, below: slot.below - 1 } : undefined));
  let column = 0;
  for (const cell of cellsOf(row)) {
    while (slots[column]) column++;
    const slot = { cell, below: span(cell, "row") - 1 };
    for (let left = span(cell, "col"); left > 0 && column < MAX_COLUMNS; left--) slots[column++] = slot;
  }
  while (slots.length > 0 && !slots.at(-1)) slots.pop();
  return slots;
}

/** The cell that covers each of a row's columns, which may be one from a row above. */
export function slotsOf(row: Element): (Element | undefined)[] {
  const width = widthOf(row.parentElement ?? row);
  const cells = cellsOf(row);
  if (cells.length === width && ownWidth(row) === width) return cells;
  const pending: Element[] = [];
  let at: Element | undefined = row;
  while (at && !known(at).slots && pending.length < MAX_SPAN) {
    pending.push(at);
    // Nothing reaches down into a row that its own cells fill.
    const above: Element | undefined = rowAbove(at);
    at = ownWidth(at) < width || (above && cellsOf(above).some((cell) => span(cell, "row") > 1)) ? above : undefined;
  }
  let slots = (at && known(at).slots) ?? [];
  for (const next of pending.reverse()) {
    slots = place(next, slots);
    known(next).slots = slots;
  }
  return Array.from(slots, (slot) => slot?.cell);
}

/** Whether a row is one cell across the table, such as a group's title. */
export function isBanner(slots: (Element | undefined)[]): boolean {
  return slots.length > 1 && slots.every((cell) => cell === slots[0]);
}

/** A row's slots, if merged cells make them differ from its own cells. */
export function mergedSlots(row: Element): (Element | undefined)[] | undefined {
  const slots = slotsOf(row);
  if (slots.length === cellsOf(row).length || isBanner(slots)) return undefined;
  return slots.slice(0, Math.max(widthOf(row.parentElement ?? row), slots.indexOf(cellsOf(row).at(-1)) + 1, 40));
}
