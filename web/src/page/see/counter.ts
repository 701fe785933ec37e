// The number that a style sheet gives a table's row. No property tells a counter's value, so the rows are counted.
import type { Pseudo } from "./generators";
import { memo } from "./pass";
import { sightOf } from "./sight";

/** The number after a counter's name in a computed list such as "row 1 page 0". */
function amountIn(list: string, name: string): number | undefined {
  const words = list.split(" ");
  return words.includes(name) ? Number(words[words.indexOf(name) + 1]) : undefined;
}

const tallies = memo((_scope: Element) => new Map<string, Map<Element, number>>());

/** A counter's value in a cell's pseudo-element, if each row or its cell in that column is what advances it. */
export function rowCounter(cell: Element, pseudo: Pseudo, name: string): number | undefined {
  const row = cell.parentElement;
  if (!(cell instanceof HTMLTableCellElement) || !row?.parentElement) return undefined;
  const reset = (element: Element): number | undefined => amountIn(sightOf(element).style.counterReset, name);
  let scope: Element | null = row;
  while (scope && reset(scope) === undefined) scope = scope.parentElement;
  if (scope === row) return undefined;
  scope ??= row.parentElement;
  const column = cell.cellIndex;
  const key = `${name} ${column} ${pseudo}`;
  let values = tallies(scope).get(key);
  if (!values) {
    values = new Map();
    tallies(scope).set(key, values);
    const inRow = amountIn(sightOf(row).style.counterIncrement, name) !== undefined;
    const step = (style: CSSStyleDeclaration): number => amountIn(style.counterIncrement, name) ?? 0;
    let value = reset(scope) ?? 0;
    for (const other of scope.querySelectorAll("tr")) {
      if (!other.checkVisibility()) continue;
      const { style } = sightOf(other);
      const its = inRow ? undefined : other.cells[column];
      value = amountIn(style.counterSet, name) ?? value + step(style);
      if (its) value += step(sightOf(its).style) + step(getComputedStyle(its, pseudo));
      values.set(other, value);
    }
  }
  return values.get(row);
}
