import { colourName } from "./colour";
import { height, width } from "./geometry";
import { accessibleName } from "./names";
import { isVisible, sightOf } from "./sight";
import { shorten } from "./text";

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
  } else if (!element.firstChild && element.getAttribute("style")?.includes("background")) {
    // A colour that is set on the element itself is data, as in a legend. One from a style sheet is decoration.
    const { box, style } = sightOf(element);
    const small = [width(box), height(box)].every((side) => side >= 6 && side <= 80);
    const colour = small ? colourName(style.backgroundColor) : "";
    text = colour && `colour: ${colour}`;
  }
  return text && isVisible(element) ? text : "";
}
