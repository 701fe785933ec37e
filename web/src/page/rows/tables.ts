// The rows of an HTML table or an ARIA grid.
import { isMarked, isPrivate, publicText } from "../private";
import { cellText, HIDDEN } from "../see/cell";
import { height } from "../see/geometry";
import { cellsOf, columnIndex, GRID, isBanner, isRow, slotsOf } from "../see/grid";
import { ornamentsOf } from "../see/ornaments";
import { memo, once } from "../see/pass";
import { sightOf } from "../see/sight";
import { shorten, tidy, visibleText } from "../see/text";
import { flatContains, flatElements, flatParent } from "../shadow";
import { judged, sparing } from "./alike";
import { type Column, type Columns, headingsOf, type Item, readsAsHeader, SECTION, type Source } from "./content";
import { sectionsOf } from "./groups";

/** A table's own rows, shown or not, without those of the tables in its cells. */
const allRows = memo((root: Element): Element[] => {
  const rows: Element[] = [];
  const gather = (parent: Element): void => {
    for (const child of flatElements(parent)) {
      if (isRow(child)) rows.push(child);
      else if (!isMarked(child)) gather(child);
      else rows.push(...child.querySelectorAll("tr,[role=row]"));
    }
  };
  gather(root);
  return rows;
});

function shows(row: Element): boolean {
  const { gone, style, box, display } = sightOf(row);
  return !gone && style.visibility === "visible" && (height(box) > 1 || display === "contents");
}

function namesColumns(row: Element): boolean {
  if (row.parentElement?.localName === "thead") return true;
  const cells = cellsOf(row);
  const heads = (cell: Element): boolean =>
    cell.getAttribute("role") === "columnheader" ||
    (cell.localName === "th" && !cell.matches("[scope^=row],[role=rowheader]"));
  return cells.some(heads) && cells.every((cell) => heads(cell) || cellText(cell) === "");
}

const isBold = (cell: Element): boolean => {
  let inner = cell;
  while (inner.firstElementChild?.textContent.trim() === cell.textContent.trim()) inner = inner.firstElementChild;
  return Number(sightOf(inner).style.fontWeight) >= 600;
};

/** The title of the table that is being followed, which settles whether a first row that nothing marks is its header. */
export const followed = once((): { title?: string } => ({}));

/** Whether a first row of plain cells names the columns, by its class or by what stands under it. */
function isPlainHeader(first: Element, below: Element[]): boolean {
  const texts = (row: Element): string[] => slotsOf(row).map((cell) => (cell ? cellText(cell) : ""));
  const { title } = followed();
  if (title !== undefined) return title !== "" && title === cellsOf(first).map(headerText).join("|");
  const classed = (row: Element): boolean => /head|hdr/i.test(row.getAttribute("class") ?? "");
  if (classed(first) && below.length > 0 && !below.some(classed)) return true;
  const linked = [first, ...below].every((row) => row.querySelector("a[href],input,select,table"));
  return !linked && below.length > 1 && readsAsHeader(texts(first), below.map(texts));
}

const topOf = (root: Element): Element[] => allRows(root).slice(0, 12).filter(shows);

/** The rows of a table's head that do not show, as on a narrow screen or under a copy that stays in view. */
const hiddenHeadersOf = (root: Element): Element[] =>
  allRows(root)
    .slice(0, 12)
    .filter((row) => row.parentElement?.localName === "thead" && !shows(row) && !isPrivate(row));

/** A table's own rows that are marked as headers. */
const markedHeadersOf = memo((root: Element): Element[] => {
  const top = topOf(root);
  const marked =
    root.localName === "table" ? [] : allRows(root).filter((row) => row.querySelector("[role=columnheader]"));
  const body = top.findIndex((row) => !namesColumns(row) && !isBanner(slotsOf(row)));
  return [...new Set([...top.slice(0, body < 0 ? top.length : body).filter(namesColumns), ...marked.filter(shows)])];
});

/** The rows that name the columns: those at the top, or in a table of their own just above. */
const headersOf = memo((root: Element): Element[] => {
  const headers = markedHeadersOf(root);
  if (headers.some((row) => cellsOf(row).some(headerText))) return headers;
  for (let at: Element | null = root, depth = 0; at && depth < 4; at = flatParent(at), depth++) {
    const before = at.previousElementSibling;
    const above = before?.matches("table") ? before : before?.querySelector("table");
    const rows = above ? allRows(above).filter(shows) : [];
    if (rows.length > 0 && rows.length < 5 && rows.every(namesColumns)) return rows;
  }
  if (headers.length > 0 || unshownNames(root).size > 0) return headers;
  const [first, ...below] = topOf(root).filter((row) => !isBanner(slotsOf(row)));
  const bold = (row: Element): boolean => cellsOf(row).every((cell) => isBold(cell) || cellText(cell) === "");
  return first && ((below[0] && bold(first) && !bold(below[0])) || isPlainHeader(first, below)) ? [first] : [];
});

/** A row's cells by the keys of their columns: the page's numbers if it gives them, and otherwise their positions. */
function placed(row: Element): [place: number, cell: Element][] {
  const cells = cellsOf(row);
  if (cells.length > 0 && cells.every(columnIndex) && !row.matches("tr:has(> [rowspan]),tr:has(> [colspan])")) {
    return cells.flatMap((cell) =>
      Array.from(
        { length: Math.min(Number(cell.getAttribute("aria-colspan")) || 1, 1000) },
        (_, i): [number, Element] => [columnIndex(cell) + i, cell],
      ),
    );
  }
  const first = (cells[0] && columnIndex(cells[0])) || 1;
  return slotsOf(row)
    .map((cell, i): [number, Element | undefined] => [first + i, cell])
    .filter((slot): slot is [number, Element] => slot[1] !== undefined);
}

/** A header's words. One that waits to be scrolled in from the side has them all the same. */
function headerText(cell: Element): string {
  const { box, room, gone } = sightOf(cell);
  const aside = !gone && (box.right > room.reach.right || box.left < room.reach.left);
  const text = visibleText(cell, 200, (inner) => inner.matches("select,[role=menu],[role=listbox]"));
  return (text || (aside ? shorten(tidy(publicText(cell)), 80) : "")).replace(/\s*[▲▼△▽↑↓⇅↕⬆⬇]+$/, "");
}

/** The name that a cell gives its column, for a style sheet to draw beside it. */
function labelOf(cell: Element): string {
  const given = ["data-label", "data-title", "data-th", "data-header"].map((name) => cell.getAttribute(name));
  return shorten(tidy(given.find(Boolean) ?? "").replace(/\s*:$/, ""), 80);
}

function namesIn(headers: Element[], textOf: (cell: Element) => string): Map<number, string> {
  const words = new Map<number, string[]>();
  for (const row of headers) {
    if (headers.length > 1 && row !== headers.at(-1) && isBanner(slotsOf(row)) && !cellsOf(row).some(columnIndex))
      continue;
    for (const [place, cell] of placed(row)) {
      const [known, text] = [words.get(place) ?? [], textOf(cell)];
      words.set(place, text && !known.includes(text) ? [...known, text] : known);
    }
  }
  return new Map([...words].map(([place, texts]) => [place, texts.join(" ")]));
}

/** The values in a row that is one cell, in which each of them follows its column's name. */
function labelledValues(row: Element, names: Map<number, string>): [place: number, value: Element][] | undefined {
  let holder = cellsOf(row)[0];
  if (!holder || cellsOf(row).length > 1 || names.size < 2) return undefined;
  while (holder.childElementCount === 1) holder = holder.firstElementChild as Element;
  const free = new Map(names);
  const values: [number, Element][] = [];
  for (const pair of flatElements(holder).filter((one) => !sightOf(one).gone)) {
    const [label, value, ...rest] = flatElements(pair);
    if (!label || !value || rest.length > 0) return undefined;
    const name = cellText(label).replace(/\s*:$/, "");
    const [place] = [...free].find(([, its]) => its === name) ?? [];
    if (place === undefined || tidy(pair.textContent).length > tidy(`${label.textContent} ${value.textContent}`).length)
      return undefined;
    free.delete(place);
    values.push([place, value]);
  }
  return values.length > 1 ? values : undefined;
}

/** The names of columns that have no header to be seen: their cells' labels, or a hidden header that fits the rows. */
const unshownNames = memo((root: Element): Map<number, string> => {
  const hidden = namesIn(hiddenHeadersOf(root), (cell) => shorten(tidy(publicText(cell)), 40));
  const rows = topOf(root).filter((row) => !markedHeadersOf(root).includes(row));
  const fits = rows.length === 0 || rows.some((row) => placed(row).length === hidden.size);
  const names = fits || rows.some((row) => labelledValues(row, hidden)) ? hidden : new Map<number, string>();
  // An attribute that differs from row to row says something of the cell, and not of its column.
  const [first, ...others] = rows.filter((row) => cellsOf(row).length > 1).map((row) => new Map(placed(row)));
  for (const [place, cell] of first ?? []) {
    const label = isPrivate(cell) ? "" : labelOf(cell);
    const agreeing = others.filter((row) => labelOf(row.get(place) ?? root) === label);
    if (label && agreeing.length * 2 >= others.length) names.set(place, label);
  }
  return names;
});

const namesOf = memo((root: Element): Map<number, string> => {
  const names = namesIn(headersOf(root), headerText);
  return [...names.values()].some(Boolean) || unshownNames(root).size === 0 ? names : unshownNames(root);
});

/** A cell's text without its column's name, which a style sheet puts before it on a narrow screen. */
function withoutLabel(text: string, cell: Element, name: string): string {
  if (!name || !text.includes(name)) return text;
  const label = tidy(ornamentsOf(cell).before);
  const bare = label.replace(/\s*:$/, "");
  return label && (bare === name || bare === labelOf(cell)) && text.startsWith(label)
    ? text.slice(label.length).trim()
    : text;
}

function read(root: Element, elements: Element[], columns: Columns, pager?: Element): { rows: Item[]; footer: Item[] } {
  const names = namesOf(root);
  const numbered = headersOf(root).some((row) => cellsOf(row).some(columnIndex));
  const described = new Map<number, Column>();
  const columnAt = (place: number): Column => {
    let column = described.get(place);
    if (!column) {
      const name = names.get(place) ?? "";
      const twins = [...names].filter(([other, its]) => other < place && its === name).length;
      column = numbered || !name ? { key: `#${place}`, name } : { key: `${name} ${twins}`, name };
      if (numbered) column.place = place;
      described.set(place, column);
    }
    return column;
  };
  columns.begin();
  for (const place of [...names.keys()].sort((a, b) => a - b)) columns.position(columnAt(place));
  const sections = root.localName === "table" ? undefined : sectionsOf(elements, columns.learnt);
  const valuesOf = sparing((row) =>
    (labelledValues(row, names) ?? placed(row)).map(([place, cell]) => judged(place, cell)),
  );
  const found = { rows: [] as Item[], footer: [] as Item[] };
  for (const element of elements) {
    const index = Number(element.getAttribute("aria-rowindex")) || 0;
    if (!shows(element)) {
      if (isPrivate(element) && (index || element.checkVisibility())) {
        const cells: string[] = [];
        for (const place of names.size > 0 ? names.keys() : [1]) columns.put(cells, columnAt(place), HIDDEN, []);
        found.rows.push({ element, index, cells });
      }
      continue;
    }
    const foot = element.parentElement?.localName === "tfoot";
    let slots = valuesOf(element);
    if (isBanner(slots.map(({ cell }) => cell)) || (slots.length === 1 && names.size > 1 && !numbered)) {
      const controls = element.querySelectorAll("a[href],button").length;
      if (foot || controls > 1 || (pager && flatContains(element, pager))) continue;
      if (elements.length === 1) continue; // it says that there are none
      slots = slots.slice(0, 1);
    }
    const cells: string[] = [];
    let repeatsHeader = names.size > 0;
    columns.begin();
    for (const { place, cell, links, text: whole } of slots) {
      const column = columnAt(place);
      const text = withoutLabel(whole, cell, column.name);
      repeatsHeader &&= (names.get(place) ?? "").endsWith(text) && (text !== "" || !names.get(place));
      columns.put(cells, column, text, links);
    }
    if (repeatsHeader && (foot || namesColumns(element))) continue;
    const section = sections?.get(element);
    if (section && cells.some(Boolean))
      columns.put(cells, numbered ? { ...SECTION, place: 1e6 } : SECTION, section, []);
    if (index || cells.some(Boolean)) (foot ? found.footer : found.rows).push({ element, index, cells });
  }
  return found;
}

/** Whether a table is there to place another, which is then not much smaller, as one in a cell of data is. */
function framesAnother(root: Element, rows: Element[]): boolean {
  const own = rows.reduce((sum, row) => sum + cellsOf(row).length, 0);
  const size = (inner: Element): number => inner.querySelectorAll("td,th,[role=cell],[role=gridcell]").length;
  return [...root.querySelectorAll(GRID)].some((inner) => size(inner) * 2 >= own);
}

export function tableAt(root: Element, path: string): Source {
  const headers = headersOf(root);
  const heads = new Set([...headers, ...markedHeadersOf(root), ...hiddenHeadersOf(root)]);
  const rows = allRows(root).filter((row) => !heads.has(row));
  const sample = rows[rows.length >> 1];
  const count = Math.max(rows.length, Number(root.getAttribute("aria-rowcount")) || 0);
  const wide = Math.max(namesOf(root).size, sample ? cellsOf(sample).length : 0);
  const layout = headers.length === 0 && rows.length < 8 && framesAnother(root, rows);
  return {
    kind: "table",
    root,
    path,
    title: [...namesOf(root).values()].join("|"),
    rank: (count + 0.1) * Math.min(wide, 8) * (layout ? 0.01 : headers.length > 0 || namesOf(root).size > 0 ? 4 : 1),
    elements: () => rows,
    read: (elements, columns, pager) => read(root, elements, columns, pager),
  };
}

/** Several tables with one header as one, in which each row has its table's heading. */
export function joined(source: Source, parts: Source[]): Source {
  const roots = parts.map(({ root }) => root);
  const rows = parts.flatMap((part) => part.elements());
  const read: Source["read"] = (elements, columns, pager) => {
    const [wanted, headings] = [new Set(elements), headingsOf(roots)];
    const all = parts.flatMap((part) => {
      const own = part.elements().filter((row) => wanted.has(row));
      const { rows, footer } = part.read(own, columns, pager);
      const items = [...rows, ...footer];
      if (headings) for (const { cells } of items) columns.put(cells, SECTION, headings.get(part.root) ?? "", []);
      return items;
    });
    return { rows: all, footer: [] };
  };
  return { ...source, roots, elements: () => rows, read };
}
