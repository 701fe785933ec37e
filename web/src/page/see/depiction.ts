import { iconName } from "./caption";
import { colourName } from "./colour";
import { height, width } from "./geometry";
import { iconMeaning, mayBeIcon } from "./icons";
import { accessibleName } from "./names";
import { isVisible, sightOf } from "./sight";
import { hasWords, shorten } from "./text";

/** An icon between words takes the place of one. */
function standsInSentence(icon: Element): boolean {
  const isWords = (node: Node | null): boolean => node instanceof Text && hasWords(node.data);
  return isWords(icon.previousSibling) && isWords(icon.nextSibling);
}

/** Whether an element fills a share of a track, as a gauge does that is made of two boxes. */
function isBar(element: Element): boolean {
  const track = element.getAttribute("style")?.includes("%") ? element.parentElement : null;
  if (!track || !(element instanceof HTMLElement) || !/^[\d.]+%$/.test(element.style.width)) return false;
  const [own, its] = [element, track].map((one) => colourName(sightOf(one).style.backgroundColor));
  return track.childElementCount === 1 && height(sightOf(track).box) <= 40 && !!own && !!its && own !== its;
}

const LEAST_PICTURE = 300 * 100;

/** Whether an element's pixels may say what the page's text does not. A logo or a thumbnail is too small to count. */
export function mayDrawText(element: Element): boolean {
  const tag = element.localName;
  const pictures = tag === "img" || tag === "image" || tag === "video" || tag === "embed" || tag === "object";
  if (tag !== "canvas" && !pictures && element.firstChild) return false;
  const { box, style } = sightOf(element);
  if (tag === "canvas") return width(box) >= 64 && height(box) >= 16 && isVisible(element);
  const large = width(box) * height(box) >= LEAST_PICTURE && Math.min(width(box), height(box)) >= 30;
  return large && (pictures || style.backgroundImage.includes("url(")) && isVisible(element);
}

/** What an image, a gauge or a patch of colour shows, or "" for any other element. */
export function depiction(element: Element): string {
  const tag = element.localName;
  let text = "";
  if (tag === "progress" || tag === "meter") {
    const { value, max } = element as HTMLProgressElement;
    text = `${tag}: ${value} of ${max}`;
  } else if (tag === "img" || tag === "svg" || element.getAttribute("role") === "img") {
    const name = accessibleName(element).text;
    text = name && width(sightOf(element).box) > 4 ? `image: ${shorten(name, 150)}` : "";
  } else if (!element.firstChild && isBar(element)) {
    text = `bar: ${(element as HTMLElement).style.width}`;
  } else if (!element.firstChild && element.getAttribute("style")?.includes("background")) {
    // A colour that is set on the element itself is data, as in a legend. One from a style sheet is decoration.
    const { box, style } = sightOf(element);
    const small = [width(box), height(box)].every((side) => side >= 6 && side <= 80);
    const colour = small ? colourName(style.backgroundColor) : "";
    text = colour && `colour: ${colour}`;
  } else if (!element.firstChild && (tag === "span" || tag === "i") && standsInSentence(element)) {
    text = iconName(element) && `icon: ${iconName(element)}`;
  }
  if (!text && mayBeIcon(element)) text = iconMeaning(element) && `icon: ${iconMeaning(element)}`;
  return text && isVisible(element) ? text : "";
}
