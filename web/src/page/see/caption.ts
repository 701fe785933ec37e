// Names for controls, with the clues that a person would go by where the page gives none.
import { flatParent } from "../shadow";
import { contentsOf, offeredRole } from "./affordance";
import { colourName } from "./colour";
import { accessibleName, generated, labelsOf } from "./names";
import { controlRole, FIELDS, isNativeField } from "./roles";
import { showsText, sightOf } from "./sight";
import { hasWords, shorten, steady, tidy, visibleText } from "./text";

export const MAX_NAME = 200;

export function controlName(element: Element, role: string): string {
  const given = accessibleName(element);
  if (controlRole(element)) return shorten(given.text, MAX_NAME) || guess(element, role);
  if (given.text && given.from !== "tooltip") return shorten(given.text, MAX_NAME);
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
    const label = labelsOf(element).map((one) => tidy(one.textContent))[0];
    const after = /checkbox|radio|switch/.test(role);
    const own = element.getAttribute("data-placeholder") ?? "";
    const near = label || own || nearbyText(element, after) || (after ? nearbyText(element, false) : "");
    return shorten(near, 80) || identifier(element.getAttribute("name") ?? "") || codeWords(element);
  }
  return (
    visibleText(element, 80) || clue(element) || (element instanceof HTMLAnchorElement ? fileName(element.href) : "")
  );
}

/** What tells a control apart besides its text: a tooltip, an icon, its colour, or the words in its markup. */
export function clue(element: Element): string {
  const parts = [element, ...[...element.querySelectorAll("*")].slice(0, 8)].filter((part) => sightOf(part).laidOut);
  for (const read of [tooltip, iconName]) {
    for (const part of parts) {
      const found = read(part);
      if (found) return shorten(tidy(found), 80);
    }
  }
  const glyph = tidy(generated(element, "::before") + generated(element, "::after"));
  const marked = parts.map(codeWords).find(Boolean) ?? "";
  return shorten(tidy(`${glyph} ${swatch(element)} ${marked}`), 80);
}

function tooltip(element: Element): string {
  for (const name of element.getAttributeNames()) {
    if (/^(title|alt|aria-label|data-(.*-)?(tooltip(-content)?|tip|title|label))$/.test(name)) {
      const value = element.getAttribute(name) ?? "";
      if (hasWords(value)) return value;
    }
  }
  return element instanceof SVGElement ? (element.querySelector(":scope > title")?.textContent ?? "") : "";
}

const ICON_CLASS =
  /(?:^|\s)(?:[\w-]*icons?|fa|bi|mdi|ti|ph|ri|lucide|feather)[-_]+(?!(?:solid|regular|light|fw|lg|sm|xs|\dx|only|button|wrapper)(?:\s|$))([\w-]+)/;

function iconName(element: Element): string {
  if (element instanceof SVGUseElement) return identifier(element.href.baseVal.split("#")[1] ?? "");
  const named =
    element.getAttribute("data-icon") ?? (element.localName.endsWith("-icon") ? element.getAttribute("name") : "");
  const classed = named || element.getAttribute("class")?.match(ICON_CLASS)?.[1];
  if (classed) return identifier(classed);
  if (element instanceof HTMLImageElement || element instanceof HTMLInputElement) {
    if (element.src) return fileName(element.src);
  }
  const { content, backgroundImage, maskImage } = sightOf(element).style;
  return fileName(`${content} ${backgroundImage} ${maskImage}`.match(/url\("([^"]*)"/)?.[1] ?? "");
}

function fileName(address: string): string {
  if (!/^(https?|file):/.test(address)) return "";
  const last = URL.parse(address)?.pathname.split("/").findLast(Boolean) ?? "";
  return shorten(identifier(last.replace(/\.\w+$/, "").replace(/%[0-9A-F]{2}/gi, " ")), 60);
}

const swatches = new WeakMap<Element, string>();

/** The colour and shape of something that has nothing else. It is read once, as hovering may change it. */
function swatch(element: Element): string {
  if (element.firstElementChild || element.textContent.trim()) return "";
  let found = swatches.get(element);
  if (found === undefined || !element.matches(":hover")) {
    const { style } = sightOf(element);
    found =
      element instanceof SVGGeometryElement
        ? `${colourName(style.fill)} ${element.localName}`
        : colourName(style.backgroundColor);
    swatches.set(element, found);
  }
  return found;
}

function identifier(code: string): string {
  return tidy(code.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[^\p{L}\p{N}]+/gu, " ")).toLowerCase();
}

/** Classes for layout, for passing states, and those made by a build tool. */
const NOISE =
  /[:[/]|^(css|sc|jsx|svelte|ng|is|has|[mp][trblxy]?|[wh]|col|text|bg|gap|flex|items|justify|rounded|border|d|tw)(-|$)|hover|focus|active|select|dragging|ui-(state|corner|widget|draggable|sortable|droppable)|^(ui|btn|row|block|relative|absolute|svg)$|\d.*[a-z].*\d/i;

/** The words in an element's id or classes. */
function codeWords(element: Element): string {
  const id = element.getAttribute("data-testid") ?? element.getAttribute("id") ?? "";
  const classes = [...element.classList].filter((name) => !NOISE.test(name)).slice(0, 2);
  return shorten(identifier(id && !NOISE.test(id) && !/\d{3}/.test(id) ? id : classes.join(" ")), 40);
}

function headingOf(element: Element): string {
  const heading = "h1,h2,h3,h4,h5,h6,legend,label,[role=heading]";
  const found = [element.previousElementSibling, element.firstElementChild].find((near) => near?.matches(heading));
  return found ? visibleText(found, 60) : "";
}

/** The text just before a field, or just after it, that no other control comes between. */
export function nearbyText(field: Element, after: boolean): string {
  const step = after ? "nextSibling" : "previousSibling";
  let at: Element | null = field;
  for (let depth = 0; at && at !== document.body && depth < 4; at = flatParent(at), depth++) {
    let count = 0;
    for (let node = at[step]; node && count < 8; node = node[step], count++) {
      let text = "";
      if (node instanceof Text && node.parentElement && node.data.trim()) {
        text = showsText(node, node.parentElement) ? tidy(node.data) : "";
      } else if (node instanceof Element && !sightOf(node).gone) {
        if (after && node.localName === "br") return "";
        if (offeredRole(node) || node.querySelector("input:not([type=hidden]),select,textarea,button")) return "";
        text = visibleText(node, 81);
      }
      if (hasWords(text)) return text.length > 80 || (depth > 1 && text.length > 40) ? "" : steady(text);
    }
  }
  return "";
}
