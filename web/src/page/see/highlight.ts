// A choice that only its paint tells from the others in its row: a size, a plan, a swatch.
import { flatElements } from "../shadow";
import { offeredRole } from "./affordance";
import { contrastOf } from "./colour";
import { memo } from "./pass";
import { sightOf } from "./sight";

const MAX_CHOICES = 16;
/** The least difference in contrast that a person notices. */
const NOTICEABLE = 24;

const markupOf = (element: Element): string => `${element.getAttribute("class")} ${element.getAttribute("style")}`;

/** How strongly a choice is filled, and how strongly its edge is drawn. */
function paintOf(choice: Element, row: Element): [fill: number, edge: number] {
  const { style } = sightOf(choice);
  const outlined = style.outlineStyle !== "none" && !choice.matches(":focus-visible");
  const border = Number.parseFloat(style.borderBottomWidth) * contrastOf(row, style.borderBottomColor);
  const fill = choice.textContent.trim() ? contrastOf(row, style.backgroundColor) : 0; // a swatch's is what it offers
  return [fill, border + (outlined ? contrastOf(row, style.outlineColor) : 0)];
}

/** Two buttons are a choice only if they are joined. Otherwise they are a form's main action and its other one. */
function areJoined([first, second]: Element[]): boolean {
  return !!first && !!second && Math.abs(sightOf(second).box.left - sightOf(first).box.right) <= 2;
}

const highlightedIn = memo((row: Element): Element | undefined => {
  if (row.childElementCount < 2 || row.childElementCount > MAX_CHOICES) return undefined;
  const choices = flatElements(row).filter(
    (one) => /^(button|clickable)$/.test(offeredRole(one)) && !one.matches(":disabled"),
  );
  if (choices.length < 3 && !areJoined(choices)) return undefined;
  // Paint that the markup does not explain comes from the pointer or from the place in the row.
  if (new Set(choices.map(markupOf)).size < 2) return undefined;
  const usual = (one: Element): boolean => choices.some((other) => other !== one && markupOf(other) === markupOf(one));
  const painted = choices
    .filter((one) => !(usual(one) && one.matches(":hover")))
    .map((one) => ({ one, paint: paintOf(one, row) }));
  for (const aspect of [0, 1] as const) {
    const [first, ...others] = painted
      .map(({ one, paint }) => ({ one, strength: paint[aspect] }))
      .sort((a, b) => b.strength - a.strength);
    const alike = Math.max(
      ...others.map(({ strength }) => others.filter((other) => other.strength === strength).length),
    );
    const standsOut = first && others[0] && first.strength > others[0].strength + NOTICEABLE;
    if (standsOut && alike * 2 > others.length && !usual(first.one)) return first.one;
  }
  return undefined;
});

/** Whether a button is painted more strongly than its neighbours, most of which are painted alike. */
export function isHighlighted(control: Element): boolean {
  return !!control.parentElement && highlightedIn(control.parentElement) === control;
}
