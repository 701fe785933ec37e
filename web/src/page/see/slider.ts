// Sliders that a page draws without saying that they are any.
import { height, width } from "./geometry";
import { sightOf } from "./sight";
import { visibleText } from "./text";

/** How far along its track a slider's handle is that states no value, as "40%", or "" for any other element. */
export function trackShare(handle: Element): string {
  if (!(handle instanceof HTMLElement) || handle.firstChild || !handle.style.left.endsWith("%")) return "";
  const track = handle.parentElement && sightOf(handle.parentElement).box;
  const slides = track && sightOf(handle).style.position === "absolute" && height(track) <= 40;
  return slides && width(track) > width(sightOf(handle).box) * 3
    ? `${Math.round(Number.parseFloat(handle.style.left))}%`
    : "";
}

/** The number that stands right after or before the track of a handle that takes keys, or "". */
export function readoutOf(handle: Element): string {
  const track = handle.hasAttribute("tabindex") && trackShare(handle) ? handle.parentElement : null;
  if (!track || track.querySelectorAll("[tabindex]").length > 1) return "";
  const numbers = [track.nextElementSibling, track.previousElementSibling].flatMap(
    (near) => (near && /^\D{0,30}?(-?\d+(?:\.\d+)?)\D{0,12}$/.exec(visibleText(near, 60))?.[1]) ?? [],
  );
  return numbers.length === 1 ? (numbers[0] ?? "") : ""; // two are the ends of its scale
}
