import { childrenOf, flatParent } from "../shadow";
import { type Box, hasArea, intersect } from "./geometry";
import { memo } from "./pass";
import { type Sight, sightOf } from "./sight";

type Colour = readonly [red: number, green: number, blue: number, alpha: number];

let canvas: OffscreenCanvasRenderingContext2D | null | undefined;

const parse = memo((css: string): Colour => {
  if (css.startsWith("rgb")) {
    const [red = 0, green = 0, blue = 0, alpha = 1] = css.match(/[\d.]+/g)?.map(Number) ?? [];
    return [red, green, blue, alpha];
  }
  canvas ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!canvas || !CSS.supports("color", css)) return [0, 0, 0, 0];
  canvas.clearRect(0, 0, 1, 1);
  canvas.fillStyle = css;
  canvas.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, alpha = 0] = canvas.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
});

function over(top: Colour, below: Colour): Colour {
  const alpha = top[3];
  if (alpha === 0) return below;
  if (alpha === 1) return top;
  const mix = (channel: 0 | 1 | 2): number => top[channel] * alpha + below[channel] * (1 - alpha);
  return [mix(0), mix(1), mix(2), 1];
}

/** The colour behind an element's text, going by its ancestors' colours alone. */
function backdrop({ style, parent }: Sight): Colour {
  const own = parse(style.backgroundColor);
  if (own[3] === 1) return own;
  if (parent) return over(own, sharedBackdrop(parent));
  const dark = /dark/.test(style.colorScheme) && parse(style.color)[0] > 127;
  return over(own, dark ? [18, 18, 18, 1] : [255, 255, 255, 1]);
}

const sharedBackdrop: (sight: Sight) => Colour = memo(backdrop);

/** Whether an element's text has the colour of what is behind it. */
export function blendsIn(sight: Sight): boolean {
  const { element, style } = sight;
  const drawn = element instanceof SVGElement;
  if (drawn && style.fill.startsWith("url")) return false;
  const ink = parse(drawn ? style.fill : style.webkitTextFillColor);
  const behind = backdrop(sight);
  const seen = over(ink, behind);
  if (Math.abs(seen[0] - behind[0]) + Math.abs(seen[1] - behind[1]) + Math.abs(seen[2] - behind[2]) > 24) return false;
  if (style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px" || (drawn && style.stroke !== "none"))
    return false;
  for (let at: Element | null = element; at; at = flatParent(at)) {
    const outer = sightOf(at).style;
    if (outer.backgroundClip === "text") return false;
    if (ink[3] > 0.05 && (outer.backgroundImage !== "none" || paintsUnder(at, sight.box, behind))) return false;
    if (parse(outer.backgroundColor)[3] === 1) return true;
  }
  // A transparent frame shows its parent's background, which this document cannot see.
  return ink[3] <= 0.05 || window === top;
}

/** How far a colour is from what is behind an element, from 0 to 765. */
export function contrastOf(element: Element, css: string): number {
  const behind = sharedBackdrop(sightOf(element));
  const seen = over(parse(css), behind);
  return Math.abs(seen[0] - behind[0]) + Math.abs(seen[1] - behind[1]) + Math.abs(seen[2] - behind[2]);
}

/** Whether a pseudo-element or a neighbour, such as a hero image, paints behind a box. */
function paintsUnder(element: Element, box: Box, behind: Colour): boolean {
  const paints = (style: CSSStyleDeclaration): boolean =>
    style.backgroundImage !== "none" || String(over(parse(style.backgroundColor), behind)) !== String(behind);
  for (const pseudo of ["::before", "::after"]) {
    const style = getComputedStyle(element, pseudo);
    if (style.content !== "none" && style.position === "absolute" && paints(style)) return true;
  }
  if (parse(sightOf(element).style.backgroundColor)[3] === 1) return false;
  let visits = 60;
  const covers = (other: Element): boolean => {
    const sight = sightOf(other);
    if (visits-- < 0 || sight.gone || (hasArea(sight.box) && !hasArea(intersect(sight.box, box)))) return false;
    const painted =
      other instanceof SVGGeometryElement || other.matches("img,video,canvas,iframe") || paints(sight.style);
    return (painted && hasArea(sight.box)) || [...childrenOf(other)].some(covers);
  };
  for (const step of ["previousElementSibling", "nextElementSibling"] as const) {
    let other = element[step];
    for (let count = 0; other && count < 8; other = other[step], count++) if (covers(other)) return true;
  }
  return false;
}

const HUES: readonly [upTo: number, name: string][] = [
  [15, "red"],
  [45, "orange"],
  [70, "yellow"],
  [165, "green"],
  [195, "cyan"],
  [255, "blue"],
  [290, "purple"],
  [335, "magenta"],
  [361, "red"],
];

/** A colour in a word and in hex, or "" if it is transparent. */
export function colourName(css: string): string {
  const [red, green, blue, alpha] = parse(css);
  if (alpha < 0.1) return "";
  const hex = `#${[red, green, blue].map((value) => Math.round(value).toString(16).padStart(2, "0")).join("")}`;
  const most = Math.max(red, green, blue);
  const least = Math.min(red, green, blue);
  if (most - least < 16) return `${most < 40 ? "black" : least > 235 ? "white" : "grey"} ${hex}`;
  const hue = ((Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI + 360) % 360;
  let name = HUES.find(([upTo]) => hue < upTo)?.[1] ?? "red";
  if (name === "red" && least > 170 && most > 250 && blue > green) name = "pink";
  else if (name === "orange" && most < 170) name = "brown";
  else if (name === "yellow" && most < 170) name = "olive";
  else if (name === "magenta" && most < 170) name = "purple";
  return `${name} ${hex}`;
}
