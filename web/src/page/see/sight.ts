// Whether a person could see an element or a text, if they scrolled to it.
import { isBlankSheet } from "../editor";
import { isMarked } from "../private";
import { flatParent, pageScroller } from "../shadow";
import { blendsIn } from "./blending";
import { type Box, boxOf, encloses, hasArea, height, intersect, textBox, width } from "./geometry";
import { columnsOf } from "./grid";
import { flagsOf } from "./listeners";
import { mirroredBox } from "./mirror";
import { memo, once } from "./pass";
import { WHEEL } from "./signals";

/** Where content can show. */
interface Room {
  /** All that scrolling can bring into view. */
  reach: Box;
  /** What the enclosing scroll containers show now; undefined if there are none. */
  port?: Box;
  /** Where text is read, if that goes beyond the reach: the rest of a value that is cut short belongs to it. */
  uncut?: Box;
}

const textRoom = (room: Room): Box => room.uncut ?? room.reach;

/** Whether this pass copies rows, for which a cell or a column that is cut off at the side is read too. */
export const copying = once(() => ({ rows: false }));

export class Sight {
  readonly element: Element;
  readonly parent?: Sight;
  readonly style: CSSStyleDeclaration;
  readonly display: string;
  /** Neither the element nor anything in it shows. */
  gone = true;
  /** The element is laid out, even if it is gone by being transparent or clipped. */
  laidOut = false;
  /** The room that the element is in. */
  room: Room;
  /** The room of its children, and of its absolutely positioned descendants. */
  inner: Room;
  innerAbsolute: Room;
  /** It clips content that can be scrolled into view. */
  scrolls = false;
  /** The nearest fixed or sticky element around it, itself included. */
  pinned?: Element;
  readonly inert: boolean;
  /** It is transparent, and stands for what a canvas under it draws. */
  mirrors: boolean;
  /** It is a table's cell that nothing has moved out of its row. */
  inRow = false;
  /** It is in a table that has collapsed some of its columns. */
  amongCollapsed: boolean;
  /** The box, unless it is yet to be measured. That costs as much as eight styles, and a cell in its row seldom needs it. */
  measured?: Box = NOWHERE;
  legibility?: Legibility;

  constructor(element: Element, parent?: Sight) {
    this.element = element;
    this.parent = parent;
    this.style = getComputedStyle(element);
    this.display = this.style.display;
    this.room = this.inner = parent?.inner ?? pageRoom();
    this.innerAbsolute = parent?.innerAbsolute ?? this.room;
    this.pinned = parent?.pinned;
    const modal = modalDialog();
    this.inert = element !== modal && ((parent ? parent.inert : !!modal) || element.hasAttribute("inert"));
    this.mirrors = parent?.mirrors ?? false;
    this.amongCollapsed = parent?.amongCollapsed ?? false;
  }

  get box(): Box {
    this.measured ??= boxOf(this.element);
    return this.measured;
  }
}

/** "all" or "none" of an element's own text shows, or each run has to be measured. */
type Legibility = "all" | "none" | "measure";

const NOWHERE: Box = { left: 0, top: 0, right: 0, bottom: 0 };

/** The boxes to which content-visibility does not apply, so that they lay out every child that has a display. */
const SKIPS_NOTHING: ReadonlySet<string | undefined> = new Set(["inline", "table-row", "table-row-group"]);

export const viewport = once((): Box => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight }));

export const modalDialog = once((): Element | undefined => {
  const open = [...document.getElementsByTagName("dialog")].filter((dialog) => dialog.matches(":modal"));
  return open.length > 1 ? (document.activeElement?.closest("dialog:modal") ?? open.at(-1)) : open[0];
});

const pageRoom = once((): Room => {
  const root = pageScroller();
  const style = getComputedStyle(document.body ?? root);
  const reach = extent(root, viewport(), style);
  // A phone widens its viewport for a wide page, and one that is written from the right then lies left of the origin.
  if (style.direction === "rtl") reach.left = Math.min(reach.left, boxOf(root).right - root.scrollWidth);
  const hidesSides = [document.documentElement, document.body].some(
    (element) => element && /hidden|clip/.test(getComputedStyle(element).overflowX),
  );
  return { reach: hidesSides ? { ...reach, left: 0, right: innerWidth } : reach };
});

/** The box of all of a scroller's content. */
function extent(element: Element, box: Box, style: CSSStyleDeclaration): Box {
  const { scrollLeft, scrollTop } = element;
  const wide = Math.max(element.scrollWidth, width(box));
  const tall = Math.max(element.scrollHeight, height(box));
  const leftwards = scrollLeft < 0 || style.direction === "rtl" || style.writingMode === "vertical-rl";
  const upwards = scrollTop < 0 || style.flexDirection === "column-reverse";
  const left = (leftwards ? box.right - wide : box.left) - scrollLeft;
  const top = (upwards ? box.bottom - tall : box.top) - scrollTop;
  return { left, top, right: left + wide, bottom: top + tall };
}

export const sightOf: (element: Element) => Sight = memo((element) => {
  const parentElement = flatParent(element);
  const parent = parentElement ? sightOf(parentElement) : undefined;
  const sight = new Sight(element, parent);
  const { style, display } = sight;
  if (display === "none" || (parent && !parent.laidOut) || isMarked(element)) return sight;
  if (display === "contents") {
    return Object.assign(sight, { laidOut: true, gone: parent?.gone ?? false, measured: parent?.box ?? NOWHERE });
  }
  if (!SKIPS_NOTHING.has(parent?.display) && !element.checkVisibility()) return sight;
  sight.laidOut = true;
  const position = style.position;
  sight.inRow =
    display === "table-cell" && parent?.display === "table-row" && position === "static" && style.transform === "none";
  sight.measured = sight.inRow ? undefined : isBlankSheet(element) ? viewport() : boxOf(element);
  const blocks = display !== "inline" || element.localName === "svg";
  const clear = Number(style.opacity) < 0.05 || (blocks && !display.startsWith("table-") && isFilteredOut(style));
  const mirrored = clear && !parent?.gone && !sight.mirrors ? mirroredBox(element, style) : undefined;
  sight.gone = (parent?.gone ?? false) || (clear && !mirrored);

  if (position === "absolute") {
    sight.room = sight.innerAbsolute.uncut ? { ...sight.innerAbsolute, uncut: undefined } : sight.innerAbsolute;
  } else if (position === "fixed") {
    // Only a transformed ancestor makes a fixed element scroll, and then it is the offset parent.
    const held = element instanceof HTMLElement && element.offsetParent && element.offsetParent !== document.body;
    sight.room = held ? sight.innerAbsolute : { reach: viewport() };
  }
  if (position === "fixed" || position === "sticky") sight.pinned = element;
  if (mirrored) Object.assign(sight, { mirrors: true, room: { ...sight.room, reach: mirrored } });
  if (blocks && !sight.inRow && isCutColumn(sight, position)) {
    const [{ box }, room] = [sight, textRoom(sight.room)];
    const uncut = { ...room, left: Math.min(room.left, box.left), right: Math.max(room.right, box.right) };
    sight.room = { ...sight.room, uncut };
  }
  sight.inner = sight.room;
  if (display === "table" || display === "inline-table")
    sight.amongCollapsed = columnsOf(element).some((column) => getComputedStyle(column).visibility === "collapse");
  if (sight.amongCollapsed && display === "table-cell") sight.gone ||= width(sight.box) < 1;
  if (blocks) {
    sight.gone ||= isCutAway(sight, position) || (position === "absolute" && facesAway(element, style));
    clip(element, sight);
  }
  if (position !== "static" || (sight.inner !== sight.innerAbsolute && style.transform !== "none")) {
    sight.innerAbsolute = sight.inner;
  }
  return sight;
});

/** Whether an element is a row that shows in part, or a cell of one, and goes on past the side of its room. */
function isCutColumn({ element, box, room, display, style, parent }: Sight, position: string): boolean {
  const { left, right } = textRoom(room);
  if ((box.left >= left && box.right <= right) || !copying().rows) return false;
  const role = element.getAttribute("role") ?? "";
  if (display === "table-row" || role === "row") return hasArea(intersect(box, room.reach));
  if (!parent || !/cell$|^(column|row)header$/.test(role) || position === "absolute") return false;
  const follows = style.direction === "rtl" ? box.right <= parent.box.right : box.left >= parent.box.left;
  return follows && hasArea(intersect(parent.box, room.reach));
}

function isFilteredOut(style: CSSStyleDeclaration): boolean {
  return style.filter.includes("opacity(0)");
}

/** Whether an element is the side of a card that is turned away. */
function facesAway(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.backfaceVisibility !== "hidden") return false;
  const turn = new DOMMatrix(style.transform);
  for (let at = flatParent(element); at && sightOf(at).style.transformStyle === "preserve-3d"; at = flatParent(at))
    turn.preMultiplySelf(new DOMMatrix(sightOf(at).style.transform));
  return turn.m33 < 0;
}

function isCutAway(sight: Sight, position: string): boolean {
  const { style } = sight;
  if (position === "absolute" || position === "fixed") {
    const [top = 0, right = 9, bottom = 9, left = 0] = style.clip.match(/-?[\d.]+|auto(?=[,)])/g)?.map(Number) ?? [];
    if (right - left <= 1 || bottom - top <= 1) return true;
  }
  const path = style.clipPath;
  if (
    path !== "none" &&
    /^(inset\((?:[5-9]\d|100)%\)|inset\(.*100%|circle\(0(px|%)|polygon\((0px 0px,? ?)+\))/.test(path)
  )
    return true;
  return !sight.inRow && !hasArea(sight.box) && /^matrix\((0, 0|[^,]+, [^,]+, 0, 0),/.test(style.transform);
}

function clip(element: Element, sight: Sight): void {
  const { style, room } = sight;
  if (sight.display.startsWith("table-row") || style.overflow === "visible" || element === document.documentElement)
    return;
  // The body's overflow belongs to the viewport, unless the root has its own.
  if (element === document.body && getComputedStyle(document.documentElement).overflow === "visible") return;
  const { box } = sight;
  const wheel = (flagsOf(element) & WHEEL) !== 0;
  const pans = (overflow: string): boolean => /auto|scroll/.test(overflow) || (wheel && overflow === "hidden");
  const { overflowX, overflowY } = style;
  const sideways = pans(overflowX) && element.scrollWidth > element.clientWidth + 2;
  const upright = pans(overflowY) && element.scrollHeight > element.clientHeight + 2;
  let reach = intersect(room.reach, box);
  sight.scrolls = (sideways || upright) && hasArea(reach);
  const content = sight.scrolls ? extent(element, box, style) : box;
  const across = overflowX === "visible" ? room.reach : sight.scrolls && sideways ? content : reach;
  const down = overflowY === "visible" ? room.reach : sight.scrolls && upright ? content : reach;
  reach = { left: across.left, right: across.right, top: down.top, bottom: down.bottom };
  const port = sight.scrolls ? intersect(room.port ?? box, box) : room.port;
  sight.inner = { reach, port, uncut: sight.scrolls ? undefined : uncutRoom(sight, reach) };
}

/** Where the text of a box that clips is read, if an ellipsis or a line clamp cuts it short, its own or an outer one. */
function uncutRoom({ element, style, room, box }: Sight, reach: Box): Box | undefined {
  const shown = room.uncut ? intersect(room.uncut, box) : reach;
  const inherited = room.uncut && shown;
  if (width(shown) < 8 || height(shown) < 8) return inherited;
  if (style.webkitLineClamp !== "none") return { ...shown, bottom: Infinity };
  const runsOn =
    style.textOverflow !== "clip" ||
    (copying().rows && style.whiteSpace === "nowrap" && element.closest("td,th,[role$=cell]") !== null);
  if (!runsOn || style.textIndent !== "0px") return inherited;
  return style.direction === "rtl" ? { ...shown, left: -Infinity } : { ...shown, right: Infinity };
}

/** Whether an element shows, or would if the value that it is a part of were not cut short. */
export function isReadable(element: Element): boolean {
  const { gone, style, room } = sightOf(element);
  if (!room.uncut) return isVisible(element);
  return !gone && style.visibility === "visible" && hasArea(intersect(drawnBox(element), room.uncut));
}

/** Whether a text that does not show would, but that it lies below or after the edge of a box that does. */
export function isCutOff(node: Text, parent: Element): boolean {
  if (legibility(parent) !== "measure") return false;
  const { inner, style } = sightOf(parent);
  const [box, room] = [textBox(node), textRoom(inner)];
  if (!hasArea(box) || width(room) < 8 || height(room) < 8 || /absolute|fixed/.test(style.position)) return false;
  const after = style.direction === "rtl" ? box.right <= room.left + 1 : box.left >= room.right - 1;
  return after || box.top >= room.bottom - 3;
}

/** Whether some of an element's own box shows. */
export const isVisible = memo((element: Element): boolean => {
  const sight = sightOf(element);
  return !sight.gone && sight.style.visibility === "visible" && hasArea(intersect(drawnBox(element), sight.room.reach));
});

/** Whether an element is an icon whose picture has yet to come, so that it has only the side that its style gives. */
export function awaitsPicture(element: Element): boolean {
  const { box, style } = sightOf(element);
  return !hasArea(box) && width(box) + height(box) > 1 && style.content.startsWith("url");
}

/** An element's box or, if its content is all floated or positioned, the box of its first child that has one. */
export function drawnBox(element: Element): Box {
  const sight = sightOf(element);
  if (hasArea(sight.box) || sight.inner !== sight.room) return sight.box;
  if (element instanceof SVGGeometryElement && sight.style.stroke !== "none") {
    const { left, top, right, bottom } = sight.box; // a level line's box leaves its stroke out
    return { left: left - 1.5, top: top - 1.5, right: right + 1.5, bottom: bottom + 1.5 };
  }
  if (awaitsPicture(element)) {
    const { left, top } = sight.box;
    const side = Math.max(width(sight.box), height(sight.box));
    return { left, top, right: left + side, bottom: top + side };
  }
  for (let child = element.firstElementChild; child; child = child.nextElementSibling) {
    const box = sightOf(child).gone ? NOWHERE : drawnBox(child);
    if (hasArea(box)) return box;
  }
  return sight.box;
}

function legibility(element: Element): Legibility {
  const sight = sightOf(element);
  sight.legibility ??= judge(sight);
  return sight.legibility;
}

function judge(sight: Sight): Legibility {
  const { element, gone, style, display, inner, room, mirrors } = sight;
  if (gone || style.visibility !== "visible" || Number.parseFloat(style.fontSize) < 3) return "none";
  if (element.localName === "details" && !element.hasAttribute("open")) return "none";
  if (display !== "inline" && style.contentVisibility === "hidden") return "none";
  if (!mirrors && blendsIn(sight)) return "none";
  const plain = inner === room && display !== "contents" && (display === "inline" || style.textIndent === "0px");
  const whole = ({ box }: Sight): boolean => height(box) > 3 && width(box) > 1 && encloses(textRoom(inner), box);
  return plain && ((sight.inRow && whole(sight.parent ?? sight)) || whole(sight)) ? "all" : "measure";
}

/** Whether all of an element's own text is known to show, without measuring it. */
export function showsAllText(element: Element): boolean {
  return legibility(element) === "all";
}

/** Whether a text node, drawn inside parent, shows. */
export function showsText(node: Text, parent: Element): boolean {
  const verdict = legibility(parent);
  if (verdict !== "measure") return verdict === "all";
  const shown = intersect(textBox(node), textRoom(sightOf(parent).inner));
  return width(shown) > 1 && height(shown) > 3;
}
