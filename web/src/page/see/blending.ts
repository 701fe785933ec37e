// Whether a text is lost against what is painted behind it.
import { childrenOf } from "../shadow";
import { backdrop, type Colour, FAINT, gap, over, parse, pixel, sharedBackdrop } from "./colour";
import { type Box, hasArea, height, intersect } from "./geometry";
import { columnsOf } from "./grid";
import { memo } from "./pass";
import { type Sight, sightOf } from "./sight";

/** Whether an element's text has the colour of what is behind it. It may be that of its pseudo-element. */
export function blendsIn(sight: Sight, pseudo?: CSSStyleDeclaration): boolean {
  const style = pseudo ?? sight.style;
  const drawn = sight.element instanceof SVGElement;
  if (drawn && style.fill.startsWith("url")) return false;
  const ink = parse(drawn ? style.fill : style.webkitTextFillColor);
  const behind = pseudo ? over(parse(pseudo.backgroundColor), backdrop(sight)) : backdrop(sight);
  if (gap(over(ink, behind), behind) > FAINT) return false;
  // Few texts get this far, so the slower ways of setting one off are looked for only now.
  if (style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px" || (drawn && style.stroke !== "none"))
    return false;
  const layers = layersUnder(sight);
  const paintsLetters = (layer: Sight): boolean => layer.style.backgroundClip === "text";
  if (ink[3] <= 0.05) return !layers.some(paintsLetters);
  const text = { box: sight.box, ink, behind };
  // What paints a whole page is outermost, and is then found before anything is asked about each of its cells.
  if (layers.findLast((layer) => setsOff(layer, text)) || layers.some(paintsLetters)) return false;
  // A text that lies outside the box whose colour it has is seen against the next one.
  const outside = layers.find((layer) => isOpaque(layer) && !paintsCanvas(layer) && layer !== layers.at(-1));
  const ground = outside && (layers.slice(layers.indexOf(outside) + 1).findLast(isOpaque) ?? layers.at(-1));
  if (ground && differs(sharedBackdrop(ground), text)) return false;
  // A transparent frame shows its parent's background, which this document cannot see.
  return window === top || layers.some(isOpaque);
}

/** A text that has the colour of its ancestors' backgrounds. */
interface Faint {
  box: Box;
  ink: Colour;
  behind: Colour;
}

function differs(paint: Colour, { ink, behind }: Faint): boolean {
  const under = over(paint, behind);
  return gap(over(ink, under), under) > FAINT;
}

const hasPicture = (style: CSSStyleDeclaration): boolean =>
  style.backgroundImage !== "none" || (style.borderImageSource !== "none" && style.borderImageSlice.includes("fill"));

const paintOf = memo(({ style }: Sight) => ({
  picture: hasPicture(style),
  shadows: style.boxShadow,
  filter: style.filter,
  blend: style.mixBlendMode,
  backdropFilter: style.backdropFilter,
}));

const isOpaque = memo(({ style }: Sight): boolean => parse(style.backgroundColor)[3] === 1);

/** Whether an element's background is the whole page's: the root's is, and the body's if the root has none. */
function paintsCanvas({ element, parent }: Sight): boolean {
  if (!parent) return true;
  return element === document.body && !paintOf(parent).picture && parse(parent.style.backgroundColor)[3] === 0;
}

/** Whether an element's own background hides all else that is behind a text in it. */
function hidesRest(layer: Sight, text: Sight): boolean {
  if (!isOpaque(layer) || paintsCanvas(layer)) return false;
  const scrolled = layer.room.port !== text.room.port;
  return layer === text || scrolled || !hasArea(text.box) || hasArea(intersect(layer.box, text.box));
}

/** An element and those around it, as far as the first whose background hides the rest. */
function layersUnder(sight: Sight): Sight[] {
  const layers = [sight];
  for (let at = sight; at.parent && !hidesRest(at, sight); at = at.parent) layers.push(at.parent);
  return layers;
}

/** Whether something other than an element's background colour makes a text in it stand out. */
function setsOff(layer: Sight, text: Faint): boolean {
  const { picture, shadows, filter, blend, backdropFilter } = paintOf(layer);
  if (picture || shadesUnder(shadows, layer.box, text)) return true;
  if (decorationsOf(layer).some((style) => decoratesUnder(style, text))) return true;
  if (columnsOf(layer.element).some((column) => paintsOver(sightOf(column), text))) return true;
  // A filter changes an element's own background along with its text.
  if (!layer.parent || (isOpaque(layer) && !paintsCanvas(layer))) return false;
  if (filter.includes("drop-shadow")) return true;
  if (filter !== "none" || blend !== "normal") {
    if (gap(composed(text.ink, text.behind, filter, blend), text.behind) > FAINT) return true;
  }
  if (backdropFilter !== "none" && differs(composed(text.behind, text.behind, backdropFilter, "normal"), text))
    return true;
  return hasNeighbourUnder(layer.element, text);
}

/** The colour that one gives over another, through a filter and a blend mode. */
function composed(ink: Colour, behind: Colour, filter: string, blend: string): Colour {
  return pixel((context) => {
    context.fillStyle = `rgba(${behind})`;
    context.fillRect(0, 0, 1, 1);
    context.fillStyle = `rgba(${ink})`;
    context.filter = filter.replace(/blur\([^)]*\)/g, "opacity(1)");
    context.globalCompositeOperation = blend as GlobalCompositeOperation; // one that it does not know is ignored
    context.fillRect(0, 0, 1, 1);
  });
}

/** Whether one of a box's inset shadows reaches the middle of a text, as those do that colour a table's rows. */
function shadesUnder(shadows: string, box: Box, text: Faint): boolean {
  if (!shadows.includes("inset")) return false;
  const shared = intersect(box, text.box);
  const { left, top, right, bottom } = hasArea(shared) ? shared : box;
  return [...shadows.matchAll(/(\w+\([^)]*\)) (\S+)px (\S+)px (\S+)px (\S+)px inset/g)].some(([, colour, ...sizes]) => {
    const [x = 0, y = 0, blur = 0, spread = 0] = sizes.map(Number);
    const [across, down] = [(left + right) / 2 - x, (top + bottom) / 2 - y];
    const depth = Math.min(across - box.left, box.right - across, down - box.top, box.bottom - down);
    return depth < spread + blur / 2 && differs(parse(colour ?? ""), text);
  });
}

const paints = (style: CSSStyleDeclaration, text: Faint): boolean =>
  hasPicture(style) || differs(parse(style.backgroundColor), text);

/** The styles of an element's pseudo-elements that can lie behind its content. */
const decorationsOf = memo(({ element }: Sight): CSSStyleDeclaration[] =>
  ["::before", "::after"]
    .map((pseudo) => getComputedStyle(element, pseudo))
    .filter(
      (style) => style.content !== "none" && style.display !== "none" && /absolute|fixed|sticky/.test(style.position),
    ),
);

function decoratesUnder(style: CSSStyleDeclaration, text: Faint): boolean {
  if (!paints(style, text) && !style.content.startsWith("url")) return false;
  if (style.position === "absolute") return true;
  const size = (css: string): number => Number.parseFloat(css) || 0;
  const [left, top, wide, tall] = [size(style.left), size(style.top), size(style.width), size(style.height)];
  if (style.position === "sticky") return tall >= Math.min(height(text.box), innerHeight / 2) && wide > 8;
  return hasArea(intersect(swept({ left, top, right: left + wide, bottom: top + tall }), text.box));
}

/** All that a box which stays on the screen comes to lie behind. A mere bar is no backdrop for what scrolls past it. */
function swept(box: Box): Box {
  return height(box) > innerHeight / 2 ? { ...box, top: -Infinity, bottom: Infinity } : box;
}

function paintsOver(other: Sight, text: Faint): boolean {
  const { element, style, box, pinned } = other;
  if (!hasArea(intersect(pinned ? swept(box) : box, text.box))) return false;
  const pictured = element instanceof SVGGeometryElement || element.matches("img,video,canvas,iframe");
  return pictured || paints(style, text) || shadesUnder(style.boxShadow, box, text);
}

/** Whether a neighbour of an element, such as a hero image, paints behind a text. */
function hasNeighbourUnder(element: Element, text: Faint): boolean {
  let visits = 60;
  const covers = (other: Element): boolean => {
    const sight = sightOf(other);
    if (visits-- < 0 || sight.gone) return false;
    if (hasArea(sight.box) && !hasArea(intersect(sight.pinned ? swept(sight.box) : sight.box, text.box))) return false;
    return paintsOver(sight, text) || [...childrenOf(other)].some(covers);
  };
  for (const step of ["previousElementSibling", "nextElementSibling"] as const) {
    let other = element[step];
    for (let count = 0; other && count < 8; other = other[step], count++) if (covers(other)) return true;
  }
  return false;
}
