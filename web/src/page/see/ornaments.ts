// What a style sheet adds to an element: a sign, a unit or a few words beside its text, a message, or a line through a price.
import { blendsIn } from "./blending";
import { rowCounter } from "./counter";
import { generatorsIn, MEANINGFUL, type Pseudo } from "./generators";
import { hasArea, height, intersect, width } from "./geometry";
import { generated } from "./names";
import { once } from "./pass";
import { showsText, sightOf } from "./sight";
import { OPAQUE } from "./text";

interface Ornaments {
  before: string;
  after: string;
  struck: boolean;
}

export const PLAIN: Ornaments = { before: "", after: "", struck: false };

let plain = { sheets: 0, kinds: new Set<string>() };

/** Asking for pseudo-elements is slow, so a kind of element that had none is not asked until the style sheets change. */
const plainKinds = once((): Set<string> => {
  const sheets = document.styleSheets.length;
  if (sheets !== plain.sheets || plain.kinds.size > 5000) plain = { sheets, kinds: new Set() };
  return plain.kinds;
});

/** Several readers ask about one element in a row. */
const latest = once((): { element?: Element; found: Ornaments } => ({ found: PLAIN }));

export function ornamentsOf(element: Element): Ornaments {
  const known = latest();
  if (known.element !== element) {
    known.found = find(element);
    known.element = element;
  }
  return known.found;
}

/** The short text that is all that an element holds. */
export function soleText(element: Element): Text | undefined {
  const text = element.firstChild;
  return text instanceof Text && !text.nextSibling && text.length <= 80 && /\S/.test(text.data) ? text : undefined;
}

function find(element: Element): Ornaments {
  const generators = generatorsIn(element.getRootNode());
  const before = generators["::before"] !== "" && element.matches(generators["::before"]);
  const after = generators["::after"] !== "" && element.matches(generators["::after"]);
  const classes = element.getAttribute("class");
  if (!before && !after && !classes && !generators.partial) return PLAIN;
  const text = soleText(element);
  const priced = !!classes && !!text && text.length < 24 && /\p{Sc}|\d[.,]\d\d/u.test(text.data);
  // A line, and text from a rule that cannot be read, are looked for in the first element of each kind.
  const detail = generators.partial ? detailOf(element, text) : undefined;
  const kind =
    detail !== undefined || (classes && text)
      ? `${priced} ${element.localName} ${classes} < ${element.parentElement?.getAttribute("class")} ${detail}`
      : "";
  const untried = kind !== "" && !plainKinds().has(kind);
  if ((!before && !after && !untried) || !(text ? showsText(text, element) : hasRoom(element))) return PLAIN;
  const found = {
    before: before || untried ? addedText(element, "::before") : "",
    after: after || untried ? addedText(element, "::after") : "",
    struck: priced && untried && isCrossed(element),
  };
  if (found.before || found.after || found.struck) return found;
  if (untried) plainKinds().add(kind);
  return PLAIN;
}

/** What else a rule is likely to go by: a cell's column, data attributes, or the state of the field before. */
function detailOf(element: Element, text?: Text): string | undefined {
  const cell = element instanceof HTMLTableCellElement;
  if (!text && !cell) {
    const field = element.firstChild ? null : element.previousElementSibling;
    if (!field?.matches("input,select,textarea")) return undefined;
    return `${field.getAttribute("name")} ${field.matches(":invalid")} ${field.matches(":user-invalid")} ${field.matches(":focus")}`;
  }
  let detail = cell ? `${element.cellIndex}` : "";
  for (const at of cell ? [element, element.parentElement] : [element])
    for (const name of at?.hasAttributes() ? at.getAttributeNames() : [])
      if (name.startsWith("data-"))
        detail += ` ${name}=${/^(\D{1,12}|-?\d$|-)/.exec(at?.getAttribute(name) ?? "")?.[0]}`;
  return detail;
}

/** Whether an element is where text would show. An empty one may have no size of its own. */
function hasRoom(element: Element): boolean {
  const { gone, box, inner, style } = sightOf(element);
  if (gone || OPAQUE.has(element.localName) || (!hasArea(box) && style.overflow !== "visible")) return false;
  const near = { left: box.left - 2, top: box.top - 2, right: box.right + 2, bottom: box.bottom + 2 };
  return Math.abs(Number.parseFloat(style.textIndent)) < 99 && hasArea(intersect(near, inner.uncut ?? inner.reach));
}

/**
 * Beside a text, words count only in the flow of its line, and a sign anywhere in the flow. The rest is a label, a tooltip
 * or a badge out of sight. An element that has nothing else to show is there for its message, wherever that is put.
 */
function addedText(element: Element, pseudo: Pseudo): string {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!/"|counter\(/.test(content) || content.includes('" / "')) return "";
  const text = content.includes("counter") ? countedText(element, pseudo, style) : generated(element, pseudo);
  if (!MEANINGFUL.test(text)) return "";
  const empty = !element.firstElementChild && !/\S/.test(element.textContent);
  const cell = element instanceof HTMLTableCellElement;
  const message = !cell && (empty || (pseudo === "::after" && element.querySelector(":scope > :invalid") !== null));
  const inFlow = style.position === "static" || style.position === "relative";
  const sign = text.length <= 6 && !/\p{L}/u.test(text);
  const placed = inFlow
    ? style.display === "inline" || sign || message
    : (message || (sign && cell)) && isInPlace(style);
  if (!placed || text.length > (message ? 200 : 40) || !isLegible(element, style)) return "";
  // An icon font draws a letter, or a whole word, as a picture.
  const around = (empty && sightOf(element).parent) || sightOf(element);
  const glyph = empty ? /^\s*[\p{L}\d_]+\s*$/u : /^\s*\p{L}\s*$/u;
  if (glyph.test(text) && style.fontFamily !== around.style.fontFamily) return "";
  if (!sign) return text;
  // A dash that stands off from its text is a bullet, and must not read as a minus.
  const dash = pseudo === "::before" && /^\s*[-−–+]\s*$/.test(text);
  if (dash && element.localName === "li") return "";
  const margin = Number.parseFloat(style.marginRight) + Number.parseFloat(style.paddingRight);
  return dash && margin > 4 ? `${text.trim()} ` : style.display === "inline" ? text : text.trim();
}

/** Whether a positioned pseudo-element is drawn, and not kept aside until the pointer comes. */
function isInPlace(style: CSSStyleDeclaration): boolean {
  const [left, top, wide] = [style.left, style.top, style.width].map(Number.parseFloat) as [number, number, number];
  return (
    style.clip === "auto" && style.clipPath === "none" && left > -200 && top > -200 && left < innerWidth && wide > 3
  );
}

function isLegible(element: Element, style: CSSStyleDeclaration): boolean {
  const flat = /^matrix\((0, 0|[^,]+, [^,]+, 0, 0),/.test(style.transform);
  const shut = style.overflow !== "visible" && [style.width, style.height].some((side) => Number.parseFloat(side) < 4);
  return (
    Number(style.opacity) > 0.3 &&
    style.filter === "none" &&
    Number.parseFloat(style.fontSize) >= 6 &&
    !flat &&
    !shut &&
    !blendsIn(sightOf(element), style)
  );
}

/** The text of a pseudo-element that may have a counter, or "" if the counter's value is not known. */
function countedText(element: Element, pseudo: Pseudo, style: CSSStyleDeclaration): string {
  if (style.display === "none" || style.visibility !== "visible") return "";
  const parts = [...style.content.matchAll(/"((?:[^"\\]|\\.)*)"|counters?\(([^)]*)\)/g)];
  if (parts.every(([, , name]) => name === undefined)) return generated(element, pseudo);
  const texts = parts.map(
    ([, text, name = ""]) => text ?? (/,/.test(name) ? undefined : rowCounter(element, pseudo, name)),
  );
  return texts.includes(undefined) ? "" : `${texts.join("")} `;
}

function isCrossed(element: Element): boolean {
  const across = (pseudo: Pseudo): boolean => isLineAcross(element, getComputedStyle(element, pseudo));
  return across("::before") || across("::after") || hasStripe(element);
}

function isLineAcross(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.content !== '""' || style.position !== "absolute" || style.display === "none") return false;
  const { box } = sightOf(element);
  const [top, wide, tall] = [style.top, style.width, style.height].map(Number.parseFloat) as [number, number, number];
  const drawn = Number.parseFloat(style.borderTopWidth) + Number.parseFloat(style.borderBottomWidth) + tall;
  const level = (top + drawn / 2) / height(box);
  return drawn > 0 && drawn <= 4 && wide > width(box) * 0.8 && level > 0.3 && level < 0.7 && style.opacity !== "0";
}

/** Whether a background is clear but for a narrow band across its middle. */
function hasStripe(element: Element): boolean {
  const image = sightOf(element).style.backgroundImage;
  const stops = image.startsWith("linear-gradient") ? [...image.matchAll(/(rgba?\([^)]*\))(?: ([\d.]+)%)?/g)] : [];
  const inked = stops.filter(([, colour]) => !/^rgba.*, 0\)$/.test(colour ?? ""));
  return (
    inked.length > 0 && stops.length >= inked.length + 2 && inked.every(([, , at]) => Math.abs(Number(at) - 50) <= 10)
  );
}
