import { memo } from "./pass";
import { type Sight, sightOf } from "./sight";

export type Colour = readonly [red: number, green: number, blue: number, alpha: number];

let canvas: OffscreenCanvasRenderingContext2D | null | undefined;

export const parse = memo((css: string): Colour => {
  if (css.startsWith("rgb")) {
    const [red = 0, green = 0, blue = 0, alpha = 1] = css.match(/[\d.]+/g)?.map(Number) ?? [];
    return [red, green, blue, alpha];
  }
  if (!CSS.supports("color", css)) return [0, 0, 0, 0];
  return pixel((context) => {
    context.fillStyle = css;
    context.fillRect(0, 0, 1, 1);
  });
});

/** The colour that some drawing leaves. */
export function pixel(draw: (context: OffscreenCanvasRenderingContext2D) => void): Colour {
  canvas ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!canvas) return [0, 0, 0, 0];
  canvas.reset();
  draw(canvas);
  const [red = 0, green = 0, blue = 0, alpha = 0] = canvas.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

export function over(top: Colour, below: Colour): Colour {
  const alpha = top[3];
  if (alpha === 0) return below;
  if (alpha === 1) return top;
  const mix = (channel: 0 | 1 | 2): number => top[channel] * alpha + below[channel] * (1 - alpha);
  return [mix(0), mix(1), mix(2), 1];
}

/** The colour behind an element's text, going by its ancestors' colours alone. */
export function backdrop({ style, parent }: Sight): Colour {
  const own = parse(style.backgroundColor);
  if (own[3] === 1) return own;
  if (parent) return over(own, sharedBackdrop(parent));
  const dark = /dark/.test(style.colorScheme) && parse(style.color)[0] > 127;
  return over(own, dark ? [18, 18, 18, 1] : [255, 255, 255, 1]);
}

export const sharedBackdrop: (sight: Sight) => Colour = memo(backdrop);

/** How far apart two colours are, from 0 to 765. */
export function gap(a: Colour, b: Colour): number {
  return Math.abs(a[0] - b[0]) + Math.abs(a[1] - b[1]) + Math.abs(a[2] - b[2]);
}

/** The gap up to which a person cannot tell text from its background. */
export const FAINT = 24;

/** How far a colour is from what is behind an element, from 0 to 765. */
export function contrastOf(element: Element, css: string): number {
  const behind = sharedBackdrop(sightOf(element));
  return gap(over(parse(css), behind), behind);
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
