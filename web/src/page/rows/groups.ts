// The headings that stand between an ARIA grid's rows, and which of them each row is under.
import { handleOf } from "../handles";
import { cellText } from "../see/cell";
import { isRow } from "../see/grid";
import { sightOf } from "../see/sight";
import { shorten } from "../see/text";
import { flatElements, flatParent } from "../shadow";

/** The headings in force, from the outermost. One that is indented further is inside the one before. */
type Path = { indent: number; text: string }[];

/** What the last reading knew. A grid that draws only the rows in view drops a heading before the rows under it. */
export interface Groups {
  /** By each heading that it drew, what was in force above that. */
  above: Record<string, Path>;
  last: Path;
}

const HEADING = "[role=rowgroup],[role=heading],h1,h2,h3,h4,h5,h6";
const COUNT = /\s*\(\d+ (items?|rows?|records?|entry|entries)\)$/;

function headingOf(element: Element): string {
  if (
    isRow(element) ||
    !element.matches(HEADING) ||
    element.querySelector("tr,[role=row],[role=columnheader],[role$=cell]")
  )
    return "";
  return shorten(cellText(element).replace(COUNT, ""), 200);
}

/** The section of each of some rows that has one. It brings what has been learnt up to date. */
export function sectionsOf(rows: Element[], learnt: { groups?: Groups }): Map<Element, string> {
  const parents = new Set(rows.flatMap((row) => flatParent(row) ?? []));
  const lines = [...parents].flatMap(flatElements).map((element) => ({ element, text: headingOf(element) }));
  const keyOf = ({ element, text }: { element: Element; text: string }): string => `${handleOf(element)} ${text}`;
  const first = lines.find(({ text }) => text);
  const sections = new Map<Element, string>();
  if (!first && !learnt.groups) return sections;
  let path = (first && learnt.groups?.above[keyOf(first)]) ?? learnt.groups?.last ?? [];
  const above: Groups["above"] = {};
  for (const line of lines) {
    if (line.text) {
      const { style } = sightOf(line.element);
      const inset = [style.paddingLeft, style.paddingRight, style.marginLeft, style.marginRight].map(Number.parseFloat);
      const indent = inset.reduce((sum, side) => sum + (side || 0), 0);
      above[keyOf(line)] = path;
      path = [...path.filter((outer) => outer.indent < indent), { indent, text: line.text }];
    } else if (path.length > 0) sections.set(line.element, path.map(({ text }) => text).join(" / "));
  }
  learnt.groups = { above, last: path };
  return sections;
}
