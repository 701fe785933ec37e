// Finds points at which real input reaches an element, scrolling and waiting only when it must.
import { area, boxesOf, hitAt, middle, outline, outOfFrame, overlap, type Point, spread, windowOn } from "./geometry";
import { guardPress } from "./guard";
import { centre, reveal } from "./reveal";
import { isNested, nameCover, reaches, surfacesOf } from "./surface";
import { type Ref, Refusal, refTo, resolve, resolveEnabled } from "./target";
import { atRest, drawn, inTransition, mayBeMoving, until } from "./timing";
import { enclosing, holds, isRendered, isRoot, lineage } from "./tree";

interface AimOptions {
  /** A point within the element, instead of any that is clear. */
  at?: Point;
  /** How many presses follow; they are checked as they arrive. */
  presses?: number;
  /** Whether to note the pointer's arrival even if no press follows. */
  watch?: boolean;
  /** Whether a disabled element will do. */
  passive?: boolean;
  /** Whether to wait for the element to stop moving, though no animation is known. */
  steady?: boolean;
  /** Whether to swallow the press if the page changes what was typed. */
  careful?: boolean;
  /** Whether the caller has just checked that the element is what was shown. */
  checked?: boolean;
}

interface Aim {
  /** Clear points, best first. There are none if there is an obstacle. */
  points: Point[];
  scrolled?: boolean;
  obstacle?: string;
  /** What to hover over in order to clear the obstacle, as for a menu that shows under the pointer. */
  hover?: Ref;
}

interface Sighting {
  surface: Element;
  points: Point[];
}

function offset(element: Element, at: Point): Point {
  const box = element.getBoundingClientRect();
  return { x: box.left + at.x, y: box.top + at.y };
}

function anchor(surface: Element, at?: Point): Point {
  return at ? offset(surface, at) : middle(boxesOf(surface)[0] ?? surface.getBoundingClientRect());
}

function clearPoints(element: Element, surface: Element, at?: Point): Point[] {
  if (at) return [offset(surface, at)].filter((point) => reaches(element, surface, hitAt(point)));
  const clip = windowOn(surface);
  const boxes = boxesOf(surface).slice(0, 8);
  const shown = boxes.map((box) => overlap(box, clip)).filter(area);
  // The clip is an estimate, and the hit test has the last word. That covers the whole layout viewport, of which a phone
  // may show only a part, and scrolling does not pan over the rest.
  const layout = new DOMRect(0, 0, innerWidth, innerHeight);
  const candidates = (shown.length > 0 ? shown : boxes.map((box) => overlap(box, layout)).filter(area)).flatMap(spread);
  const own: Point[] = [];
  const nested: Point[] = [];
  for (const point of [...candidates, ...outline(surface)]) {
    const hit = hitAt(point);
    if (!hit || !reaches(element, surface, hit)) continue;
    (isNested(element, surface, hit) ? nested : own).push(point);
    // An ancestor frame may cover some of the points, so a framed element offers them all.
    if (own.length > 0 && window === window.top) break;
  }
  return own.length > 0 ? own : nested;
}

function sight(element: Element, at?: Point): Sighting | undefined {
  for (const surface of at ? [element] : surfacesOf(element)) {
    const points = clearPoints(element, surface, at);
    if (points.length > 0) return { surface, points };
  }
  return undefined;
}

function scrollIntoSight(element: Element, at?: Point): boolean {
  return [...(at ? [element] : surfacesOf(element))].some((surface) =>
    reveal(
      surface,
      () => anchor(surface, at),
      () => clearPoints(element, surface, at).length > 0,
    ),
  );
}

function coverOf(element: Element, at?: Point): Element | null {
  const [surface = element] = surfacesOf(element);
  const locate = (): Point => anchor(surface, at);
  if (!hitAt(locate())) centre(surface, locate);
  return hitAt(locate());
}

function obstruction(element: Element, at?: Point): Aim {
  const [surface] = surfacesOf(element);
  const parent = lineage(element).find((up) => up !== element && isRendered(up) && boxesOf(up).length > 0);
  const hover = parent && !isRoot(parent) ? refTo(parent) : undefined;
  const blocked = (obstacle: string): Aim => ({ points: [], obstacle, hover });
  if (!surface || boxesOf(surface).length === 0) return blocked("it is not visible now; open whatever holds it first");
  const cover = coverOf(element, at);
  if (!cover) return blocked("it lies outside the page, where scrolling does not reach; open whatever holds it first");
  if (!holds(cover, surface)) return blocked(`it is covered by ${nameCover(element, cover)}; deal with that first`);
  if (enclosing(element, "[inert]")) return blocked("that part of the page is inert; close whatever is open over it");
  return blocked("it is clipped or ignores the pointer; open whatever holds it first, or use press");
}

function checkWithin(element: Element, { x, y }: Point): void {
  const { width, height } = element.getBoundingClientRect();
  if (x >= 0 && y >= 0 && x <= width && y <= height) return;
  throw new Refusal(
    `the point (${x}, ${y}) is outside the element, which is ${Math.round(width)} by ${Math.round(height)}`,
  );
}

export async function aim(
  ref: Ref,
  { at, presses = 0, watch, passive, steady, careful, checked }: AimOptions,
): Promise<Aim> {
  const check = (): Element => (passive ? resolve(ref) : resolveEnabled(ref));
  const element = checked ? resolve({ node: ref.node }) : check();
  if (at) checkWithin(element, at);
  if (steady || mayBeMoving(element)) {
    await atRest(element);
    check();
  }
  let scrolled = false;
  let seen = sight(element, at);
  // The page answers a scroll in the next frame: it recycles rows, loads pictures and pins headers.
  for (let round = 0; !seen && round < 3 && scrollIntoSight(element, at); round++) {
    scrolled = true;
    await drawn();
    if (mayBeMoving(element)) await atRest(element);
    seen = sight(check(), at);
  }
  if (!seen) {
    const cover = coverOf(element, at);
    await until(() => sight(element, at) || !(inTransition(element) || (cover && inTransition(cover))), 1200);
    seen = sight(check(), at);
  }
  if (!seen) return obstruction(element, at);
  if (presses || watch) guardPress(element, seen.surface, presses, careful);
  return { points: seen.points, scrolled };
}

/** Carries points from an embedded frame into this one, keeping those at which input would enter that frame. */
export async function aimThrough(owner: HTMLElement, inner: Point[], scrolled: boolean): Promise<Aim> {
  const clear = (): Point[] => inner.map((point) => outOfFrame(owner, point)).filter((point) => hitAt(point) === owner);
  const locate = (): Point => outOfFrame(owner, inner[0] ?? { x: 0, y: 0 });
  if (mayBeMoving(owner)) await atRest(owner);
  const moved = (clear().length === 0 && reveal(owner, locate, () => clear().length > 0)) || scrolled;
  if (moved) await drawn();
  const points = clear();
  if (points.length > 0) return { points, scrolled: moved };
  if (!hitAt(locate())) centre(owner, locate);
  const cover = hitAt(locate());
  if (!cover || holds(cover, owner)) throw new Refusal("its frame is not visible now; open whatever holds it first");
  throw new Refusal(`its frame is covered by ${nameCover(owner, cover)}; deal with that first`);
}

interface Located {
  point: Point;
  inView: boolean;
}

async function track(element: Element, place: () => Point, follow: boolean): Promise<Located> {
  const inView = (): boolean => area(overlap(new DOMRect(place().x, place().y, 1, 1), windowOn(element))) > 0;
  if (follow && !inView()) {
    centre(element, place);
    await drawn();
  }
  return { point: place(), inView: inView() };
}

/** A point of an element whatever lies over it, as during a drag. It is scrolled into view if `follow` is set. */
export function locate(ref: Ref, at: Point | null, follow: boolean): Promise<Located> {
  const element = resolve(ref);
  return track(element, () => anchor(element, at ?? undefined), follow);
}

export async function locateThrough(owner: HTMLElement, inner: Located, follow: boolean): Promise<Located> {
  const { point, inView } = await track(owner, () => outOfFrame(owner, inner.point), follow);
  return { point, inView: inView && inner.inView };
}
