// Switches that a page draws without saying that they are any.
import { colourName, contrastOf } from "./colour";
import { height, width } from "./geometry";
import { memo } from "./pass";
import { controlRole } from "./roles";
import { sightOf } from "./sight";
import type { Property } from "./state";

/** Where the middle of a switch's knob is, from 0 at its left to 1 at its right, if it has one. */
function knobOf(element: Element): number | undefined {
  const { box } = sightOf(element);
  const fits = (wide: number, tall: number): boolean =>
    Math.abs(wide - tall) < tall / 3 && tall > height(box) / 2 && wide < width(box) * 0.7;
  const parts = [element, ...element.querySelectorAll("*")].slice(0, 6);
  for (const part of parts.slice(1)) {
    const knob = sightOf(part).box;
    if (part instanceof HTMLElement && !part.firstElementChild && fits(width(knob), height(knob)) && colourOf(part))
      return ((knob.left + knob.right) / 2 - box.left) / width(box);
  }
  for (const part of parts) {
    for (const pseudo of ["::before", "::after"]) {
      const style = getComputedStyle(part, pseudo);
      const [left, wide, tall] = [style.left, style.width, style.height].map(Number.parseFloat) as [
        number,
        number,
        number,
      ];
      if (style.content === "none" || style.position !== "absolute" || !fits(wide, tall)) continue;
      const shift = new DOMMatrix(style.transform).e + (Number.parseFloat(style.translate) || 0);
      return (left + shift + wide / 2) / width(box);
    }
  }
  return undefined;
}

function colourOf(element: Element): string {
  return colourName(sightOf(element).style.backgroundColor);
}

/** Whether a control with no words has a switch's shape, and either a knob at one end or a switch's name in its markup. */
export const isDrawnSwitch = memo((element: Element): boolean => {
  const { box } = sightOf(element);
  const [wide, tall] = [width(box), height(box)];
  if (tall < 10 || tall > 48 || wide < tall * 1.4 || wide > tall * 3 || element.textContent.trim()) return false;
  if (!/^(button)?$/.test(controlRole(element)) || !(element instanceof HTMLElement) || element.localName === "input")
    return false;
  const knob = knobOf(element);
  if (knob !== undefined) return Math.abs(knob - 0.5) > 0.1;
  const named = /(switch|toggle)(?!r)/i.test(`${element.getAttribute("class")} ${element.id}`);
  return named && !element.firstElementChild && colourOf(element) !== "";
});

/** How a drawn switch looks: by its knob or, with none, by whether it is coloured. */
export function drawnState(element: Element): Property[] {
  if (!isDrawnSwitch(element)) return [];
  const knob = knobOf(element);
  if (knob !== undefined) {
    const on = knob > 0.5 !== (sightOf(element).style.direction === "rtl");
    return [{ name: on ? "looks on" : "looks off" }];
  }
  const colour = colourOf(element);
  const off = /^(grey|white|red)/.test(colour);
  return [{ name: off ? "looks off" : "looks on" }, { name: "colour", value: colour }];
}

/** Whether the small outlined box that leads a control's words is "filled" or "empty", or "" if there is none. */
export function tickBox(control: Element): string {
  const mark = control.firstElementChild;
  if (!(mark instanceof HTMLElement) || mark.firstChild || !/^(span|div|i)$/.test(mark.localName)) return "";
  const { box, style, gone } = sightOf(mark);
  if (gone || width(box) < 10 || width(box) > 28 || Math.abs(width(box) - height(box)) > 1) return "";
  if (style.borderLeftWidth === "0px" || !colourName(style.borderLeftColor) || !control.textContent.trim()) return "";
  const shows = (pseudo: string): boolean => {
    const { content, display, opacity, visibility, transform } = getComputedStyle(mark, pseudo);
    const shrunk = transform.startsWith("matrix(0, 0, 0, 0");
    return content !== "none" && display !== "none" && opacity !== "0" && visibility === "visible" && !shrunk;
  };
  const painted = contrastOf(control, style.backgroundColor) > 90 && !colourOf(mark).startsWith("white");
  return painted || style.backgroundImage !== "none" || shows("::before") || shows("::after") ? "filled" : "empty";
}
