// Tables that are only laid out as tables. Where one has an empty cell, its values need their columns to be read rightly.
import { offeredRole } from "./affordance";
import { height, width } from "./geometry";
import { memo } from "./pass";
import { sightOf } from "./sight";

const MAX_ROWS = 50;

function isBlank(cell: Element): boolean {
  return !cell.firstElementChild && /^(div|span)$/.test(cell.localName) && !cell.textContent.trim();
}

function leftOf(cell: Element): number {
  return Math.round(sightOf(cell).box.left);
}

/** Whether rows line up, and a column is blank in one of them and has text in another. */
function hasGap(rows: Element[][]): boolean {
  const [first = []] = rows;
  const gap = first.some((_, i) => {
    const column = rows.flatMap((row) => row[i] ?? []);
    return (
      column.some((cell) => isBlank(cell) && width(sightOf(cell).box) >= 24) &&
      column.some((cell) => cell.textContent.trim())
    );
  });
  return gap && rows.every((row) => row.every((cell, i) => Math.abs(leftOf(cell) - leftOf(first[i] as Element)) <= 2));
}

function cellsIn(parent: Element, most: number): Element[] {
  const cells: Element[] = [];
  for (let cell = parent.firstElementChild; cell && cells.length < most; cell = cell.nextElementSibling)
    cells.push(cell);
  return cells;
}

/** The number of columns in the rows that an element holds, if they are a table with a gap, or 0. */
const columnsOfRows = memo((table: Element): number => {
  const all = cellsIn(table, MAX_ROWS);
  const count = all[all.length >> 1]?.childElementCount ?? 0;
  if (count < 3 || count > 20) return 0;
  const rows = all.filter((row) => row.childElementCount === count).map((row) => cellsIn(row, count));
  return rows.length > 1 && hasGap(rows) ? count : 0;
});

/** The number of columns in a grid whose children are the cells of a table with a gap, or 0. */
function columnsOfCells(grid: Element): number {
  const cells = cellsIn(grid, MAX_ROWS * 4);
  if (cells.length < 6 || !cells.some(isBlank)) return 0;
  const count = cells.findIndex((cell, i) => i > 0 && leftOf(cell) === leftOf(cells[0] as Element));
  if (count < 2 || cells.some((cell) => height(sightOf(cell).box) > 80)) return 0;
  const rows = Array.from({ length: Math.ceil(cells.length / count) }, (_, i) =>
    cells.slice(i * count, (i + 1) * count),
  );
  return hasGap(rows) ? count : 0;
}

/** Whether an element's children are the cells of such a table: of one of its rows, or of all of them. */
export function holdsCells(element: Element): boolean {
  const { display, box } = sightOf(element);
  if ((display !== "flex" && display !== "grid") || element.childElementCount < 3 || element.hasAttribute("role"))
    return false;
  const table = element.parentElement;
  if (table && height(box) <= 80 && columnsOfRows(table) === element.childElementCount) return true;
  return display === "grid" && columnsOfCells(element) > 0;
}

/** Whether such a cell is the first of its row. */
export function beginsRow(cell: Element): boolean {
  return leftOf(cell) === leftOf(cell.parentElement?.firstElementChild ?? cell);
}

/** Whether a line begins with a part that floats to its right end, which would otherwise read as a line of its own. */
export function leadsWithFloat(line: Element): boolean {
  const first = line.firstElementChild;
  if (!first || height(sightOf(line).box) > 40 || sightOf(first).display !== "block") return false;
  return leftOf(first) > leftOf(line) + width(sightOf(line).box) / 2 && sightOf(first).style.cssFloat === "right";
}

/** Whether a box only stacks some elements, and has nothing of its own to say or to operate. */
function isStack(column: Element, count: number): boolean {
  const wordless = [...column.childNodes].every((node) => !(node instanceof Text) || !node.data.trim());
  return column.childElementCount === count && wordless && !column.shadowRoot && !offeredRole(column);
}

/** The rows of an element that holds a column of labels and, level with them, columns of their values. */
export function labelledRows(element: Element): Element[][] | undefined {
  const labels = element.firstElementChild;
  const count = labels?.childElementCount ?? 0;
  if (!labels?.nextElementSibling || count < 2 || count > 20 || element.childElementCount > 4) return undefined;
  if (leftOf(labels.nextElementSibling) < sightOf(labels).box.right - 1 || element.localName === "tr") return undefined;
  const columns = cellsIn(element, 4);
  if (!isStack(element, columns.length) || !columns.every((column) => isStack(column, count))) return undefined;
  const stacks = columns.map((column) => cellsIn(column, count));
  const rows = Array.from({ length: count }, (_, i) => stacks.map((stack) => stack[i] as Element));
  const topOf = (cell?: Element): number => (cell ? sightOf(cell).box.top : Number.NEGATIVE_INFINITY);
  const isLevel = (row: Element[], i: number): boolean =>
    topOf(row[0]) > topOf(rows[i - 1]?.[0]) + 4 &&
    row.every((cell) => Math.abs(topOf(cell) - topOf(row[0])) <= 4 && height(sightOf(cell).box) <= 60);
  if (!rows.every(isLevel)) return undefined;
  // Two cards or two addresses side by side are level too.
  const [names = [], values = []] = stacks.map((stack) => stack.map((cell) => cell.textContent.trim()));
  const most = (texts: string[], pattern: RegExp): boolean =>
    texts.filter((text) => pattern.test(text)).length * 2 > count;
  const named =
    names.every((name) => /^\p{L}.{0,39}$/u.test(name)) && !labels.querySelector("a,button,input,h1,h2,h3,h4");
  return named && (most(names, /[:：]$/) || (most(values, /\d/) && !most(names, /\d/))) ? rows : undefined;
}
