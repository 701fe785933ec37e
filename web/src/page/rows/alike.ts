// Spares a long table the judgement of each cell. A row whose markup and styles are those of one that was judged to show
// just its text is taken to show just its own. Nothing is sampled: every style that could differ is read.
import { handleOf } from "../handles";
import { addLink, cellText } from "../see/cell";
import { contrastOf, FAINT } from "../see/colour";
import { isStruck } from "../see/figures";
import { cellsOf, slotsOf } from "../see/grid";
import { ornamentsOf, PLAIN } from "../see/ornaments";
import { showsAllText, sightOf } from "../see/sight";
import { tidy } from "../see/text";
import { shadowOf } from "../shadow";
import { type Difference, differenceAround } from "./sheets";

/** What a cell says, and the column that it is in. */
export interface Value {
  place: number;
  cell: Element;
  text: string;
  links: string[];
}

export function judged(place: number, cell: Element): Value {
  const links: string[] = [];
  return { place, cell, text: cellText(cell, links), links };
}

const WRAPPERS: ReadonlySet<string> = new Set("a b code div em i small span strong time".split(" "));
const HARMLESS = /^(class|style|id|title|href|target|rel|v?align|width|nowrap|datetime|data-(?!browseragent).*)$/;
/** After so many rows that were like no other, the rest are not compared. */
const MAX_UNLIKE = 300;

/** An element's tag, its classes, its own style and the names of its attributes, unless one of those may change how it is read. */
function markupOf(element: Element): string | undefined {
  if (!element.hasAttributes()) return element.localName;
  const names = element.getAttributeNames();
  if (!names.every((name) => HARMLESS.test(name))) return undefined;
  return `${element.localName} ${names} ${element.getAttribute("class")} ${element.getAttribute("style")}`;
}

/** The styles by which an element's text is judged, as far as they can differ where the markup does not. */
function stylesOf(element: Element, differs: Difference): string {
  if (differs === "none") return "";
  const style = getComputedStyle(element);
  const paint = `${style.webkitTextFillColor} ${style.backgroundColor}`;
  if (differs === "paint") return paint;
  const { display } = style;
  const any = `${paint} ${display} ${style.position} ${style.opacity} ${style.visibility} ${style.fontSize} ${style.textDecorationLine}`;
  if (display === "inline") return `${any} ${style.marginLeft}`;
  const block = `${any} ${style.overflow} ${style.transform} ${style.textIndent} ${style.clipPath} ${style.contentVisibility}`;
  return display === "table-cell" ? block : `${block} ${style.marginLeft} ${style.filter}`;
}

/** The make of a cell that holds one text, bare or in wrappers, whose links it puts in links. */
function makeOf(cell: Element, text: string, links: string[], differs: Difference): string | undefined {
  if (text.includes("★") || (text === "" && (cell.hasAttributes() || cell.firstElementChild))) return undefined;
  let make = "";
  for (let at: Element | null = cell; at; at = at.firstElementChild) {
    const wraps = at === cell || (WRAPPERS.has(at.localName) && !shadowOf(at) && at.textContent.trim() === text);
    const markup = wraps && at.childElementCount < 2 && markupOf(at);
    if (!markup || ornamentsOf(at) !== PLAIN) return undefined;
    make += `<${markup} ${stylesOf(at, differs)}`;
    if (at !== cell && at instanceof HTMLAnchorElement) addLink(at, links);
  }
  return make;
}

/** A row's make, its cells, and the values of those that hold nothing but a text. */
function outlineOf(
  row: Element,
  differs: Difference,
): { make: string; cells: [Element, Value | undefined][] } | undefined {
  const own = row.localName === "tr" && markupOf(row);
  if (!own || !row.parentElement || !showsAllText(row)) return undefined;
  let make = `${handleOf(row.parentElement)} ${own} ${sightOf(row).style.backgroundColor}`;
  const cells: [Element, Value | undefined][] = [];
  for (let cell = row.firstElementChild; cell; cell = cell.nextElementSibling) {
    const text = cell.textContent.trim();
    const links: string[] = [];
    const plain = makeOf(cell, text, links, differs);
    const markup = plain ?? markupOf(cell);
    if (!markup) return undefined;
    make += plain ?? `[${markup} ${sightOf(cell).display}`;
    cells.push([cell, plain ? { place: cells.length + 1, cell, text: tidy(text), links } : undefined]);
  }
  return { make, cells };
}

/** Whether a cell's text shows by its styles alone, whatever its length and its place. */
function showsPlainly(cell: Element): boolean {
  let innermost = cell;
  for (let at: Element | null = cell; at; at = at.firstElementChild) {
    const { style, inner, room } = sightOf(at);
    if (style.position !== "static" || inner !== room || isStruck(at)) return false;
    innermost = at;
  }
  const contrast = contrastOf(innermost, sightOf(innermost).style.webkitTextFillColor);
  return sightOf(cell).inRow && showsAllText(innermost) && contrast > FAINT;
}

/** Returns a function that gives the values of a row, for which it asks judge unless it has met the row's like. */
export function sparing(judge: (row: Element) => Value[]): (row: Element) => Value[] {
  const proven = new Set<string>();
  let unlike = 0;
  return (row) => {
    const outline = unlike < MAX_UNLIKE ? outlineOf(row, differenceAround(row)) : undefined;
    if (outline && proven.has(outline.make))
      return outline.cells.map(([cell, value], i) => value ?? judged(i + 1, cell));
    unlike++;
    const values = judge(row);
    // Only a row that fills every column by itself is known not to be moved along by a cell from above.
    if (!outline || slotsOf(row) !== cellsOf(row) || values.length !== outline.cells.length) return values;
    const agrees = outline.cells.every(([cell, plain], i) => {
      const { place, text, links, cell: its } = values[i] as Value;
      return its === cell && place === i + 1 && (!plain || (plain.text === text && `${plain.links}` === `${links}`));
    });
    if (agrees && outline.cells.every(([cell, plain]) => !plain || showsPlainly(cell))) proven.add(outline.make);
    return values;
  };
}
