// Names for controls, with the clues that a person would go by where the page gives none.
import { publicText } from "../private";
import { flatChildren } from "../shadow";
import { contentsOf, resizeEdge } from "./affordance";
import { colourName } from "./colour";
import { headerOf } from "./grid";
import { accessibleName, generated, labelsOf } from "./names";
import { nearbyLabel, switchLabel } from "./nearby";
import { embeddedPDF } from "./pdf";
import { controlRole, FIELDS, isNativeField } from "./roles";
import { sightOf } from "./sight";
import { trackShare } from "./slider";
import { isDrawnSwitch } from "./switches";
import { hasWords, shorten, steady, tidy, visibleText } from "./text";

export const MAX_NAME = 200;

export function controlName(element: Element, role: string): string {
  const given = accessibleName(element);
  if (controlRole(element)) return shorten(given.text, MAX_NAME) || guess(element, role);
  if (given.text && given.from !== "tooltip") return shorten(given.text, MAX_NAME);
  if (role === "pdf") return shorten(given.text, MAX_NAME) || fileName(embeddedPDF(element));
  // What a scroller, a drop zone or a drawing holds keeps changing, so it cannot name them.
  if (sightOf(element).scrolls || role === "dropzone" || role === "canvas") {
    const empty = role === "dropzone" && !element.firstElementChild ? visibleText(element, 60) : "";
    return shorten(given.text, MAX_NAME) || empty || headingOf(element) || codeWords(element);
  }
  return steady(ownWords(element)) || shorten(given.text, MAX_NAME) || guess(element, role);
}

/** Whether a control without a role is shown by its name alone. If not, its content follows the name. */
export function isBrief(element: Element): boolean {
  return (
    element.localName !== "tr" && !contentsOf(element).wordsInside && !visibleText(element, MAX_NAME).endsWith("…")
  );
}

function ownWords(element: Element): string {
  return isBrief(element)
    ? visibleText(element, MAX_NAME)
    : visibleText(element, 40, (inner) => controlRole(inner) !== "");
}

function guess(element: Element, role: string): string {
  if (FIELDS.has(role) || (isNativeField(element) && !element.matches("[type=image],[type=button],[type=submit]"))) {
    const label = labelsOf(element).map((one) => tidy(publicText(one)))[0];
    const after = /checkbox|radio|switch/.test(role);
    const own = element.getAttribute("data-placeholder") ?? "";
    const near = label || own || nearbyLabel(element, after);
    const item = after && !near ? element.closest("[role=treeitem],[role=option]") : null;
    const words = item ? accessibleName(item).text : near;
    return shorten(words, 80) || identifier(element.getAttribute("name") ?? "") || codeWords(element);
  }
  if (role === "gridcell" && !element.firstElementChild?.firstElementChild) {
    const header = headerOf(element);
    return visibleText(element, 80) || `${header ? visibleText(header, 60) : ""} (empty)`.trim();
  }
  // Its colour and its classes tell its state, so they cannot name it.
  if (isDrawnSwitch(element)) return tooltip(element) || shorten(switchLabel(element), 80) || "switch";
  return (
    visibleText(element, 80) || clue(element) || (element instanceof HTMLAnchorElement ? fileName(element.href) : "")
  );
}

/** What tells a control apart besides its text: a tooltip, an icon, its colour, or the words in its markup. */
export function clue(element: Element): string {
  const edge = resizeEdge(element);
  if (edge) return `resize ${edge}`;
  if (isDrawnSwitch(element)) return "";
  const parts = ownParts(element, []);
  for (const read of [tooltip, iconName]) {
    for (const part of parts) {
      const found = read(part);
      if (found) return shorten(tidy(found), 80);
    }
  }
  const direction = element.getAttribute("data-direction") ?? "";
  if (/^(up|down|next|prev|previous)$/.test(direction)) return direction;
  const glyph = tidy(generated(element, "::before") + generated(element, "::after"));
  const marked = parts.map(codeWords).find(Boolean) ?? "";
  const picture = parts.map(backgroundName).find(Boolean) ?? "";
  const colour = picture || element.matches("button,input") || trackShare(element) ? "" : swatch(element);
  return shorten([...new Set(tidy(`${glyph} ${picture} ${colour} ${marked}`).split(" "))].join(" "), 80);
}

/** An element and its first few descendants, apart from other controls. */
function ownParts(element: Element, parts: Element[]): Element[] {
  parts.push(element);
  for (const child of flatChildren(element)) {
    if (parts.length < 9 && child instanceof Element && sightOf(child).laidOut && !controlRole(child))
      ownParts(child, parts);
  }
  return parts;
}

function tooltip(element: Element): string {
  for (const name of element.getAttributeNames()) {
    if (/^(title|alt|aria-label|data-(.*-)?(tooltip(-content)?|tip|title|label))$/.test(name)) {
      const value = element.getAttribute(name) ?? "";
      if (hasWords(value)) return value;
    }
  }
  return element instanceof SVGElement ? publicText(element.querySelector(":scope > title")) : "";
}

const ICON_CLASS =
  /(?:^|\s)(?:[\w-]*icons?|fa|bi|mdi|ti|ph|ri|lucide|feather)[-_]+(?!(?:solid|regular|light|fw|lg|sm|xs|\dx|only|button|wrapper)(?:\s|$))([\w-]+)/;

export function iconName(element: Element): string {
  if (element instanceof SVGUseElement) return identifier(element.href.baseVal.split("#")[1] ?? "");
  const named =
    element.getAttribute("data-icon") ?? (/-icon$/.test(element.localName) ? element.getAttribute("name") : "");
  const classed = named || element.getAttribute("class")?.match(ICON_CLASS)?.[1];
  if (classed) return identifier(classed);
  const source = element instanceof HTMLImageElement || element instanceof HTMLInputElement ? element.src : "";
  return fileName(source);
}

/** The file name of an image that a style draws, unless it is a sheet of many. */
function backgroundName(element: Element): string {
  const { content, backgroundImage, backgroundPosition, maskImage } = sightOf(element).style;
  const background = /-\d/.test(backgroundPosition) ? "" : backgroundImage;
  return fileName(`${content} ${background} ${maskImage}`.match(/url\("([^"]*)"/)?.[1] ?? "");
}

function fileName(address: string): string {
  if (!/^(https?|file):/.test(address)) return "";
  const last = URL.parse(address)?.pathname.split("/").findLast(Boolean) ?? "";
  const words = identifier(last.replace(/\.\w+$/, "").replace(/%[0-9A-F]{2}/gi, " "));
  return shorten(words.replace(/ (hover|over|focus)$/, ""), 60); // the picture changes under the pointer
}

const swatches = new WeakMap<Element, { markup: string; found: string }>();

/** The colour and shape of something that has nothing else. What hovering or the focus does to it is ignored. */
function swatch(element: Element): string {
  if (element.firstElementChild || element.textContent.trim()) return "";
  const markup = `${element.getAttribute("style")} ${[...element.classList].filter((name) => !/hover|focus/.test(name))}`;
  const known = swatches.get(element);
  let found = known?.markup === markup ? known.found : undefined;
  if (found === undefined || !element.matches(":hover,:focus")) {
    const { style } = sightOf(element);
    found =
      element instanceof SVGGeometryElement
        ? `${colourName(style.fill)} ${element.localName}`
        : colourName(style.backgroundColor);
    swatches.set(element, { markup, found });
  }
  return found;
}

export function identifier(code: string): string {
  return tidy(code.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[^\p{L}\p{N}]+/gu, " ")).toLowerCase();
}

/** Classes for layout, for passing states, and those made by a build tool. */
const NOISE =
  /[:[/]|^(css|sc|jsx|svelte|ng|is|has|[mp][trblxy]?|[wh]|col|text|bg|gap|flex|items|justify|rounded|border|d|tw)(-|$)|hover|focus|active|select|dragging|ui-(state|corner|widget|draggable|sortable|droppable)|^(ui|btn|row|block|relative|absolute|svg|full-width|fluid)$|ellipsis|clearfix|\d.*[a-z].*\d/i;

/** The words in an element's id or classes. */
export function codeWords(element: Element): string {
  const id = element.getAttribute("data-testid") ?? element.getAttribute("id") ?? "";
  const classes = [...element.classList].filter((name) => !NOISE.test(name)).slice(0, 2);
  return shorten(identifier(id && !NOISE.test(id) && !/\d{3}/.test(id) ? id : classes.join(" ")), 40);
}

function headingOf(element: Element): string {
  const heading = "h1,h2,h3,h4,h5,h6,legend,label,[role=heading]";
  const found = [element.previousElementSibling, element.firstElementChild].find((near) => near?.matches(heading));
  return found ? visibleText(found, 60) : "";
}
