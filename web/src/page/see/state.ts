// The facts shown after a control's name.

import { isPrivate, optionLabel } from "../private";
import { cardEnding, holdsSecret } from "../secret";
import { deepFocus } from "../shadow";
import { isDraggable, isDropZone } from "./affordance";
import { iconName } from "./caption";
import { coverText } from "./cover";
import { drawsPart, indentedText, isBehindLines } from "./editors";
import { isStruck } from "./figures";
import { height, width } from "./geometry";
import { isHighlighted } from "./highlight";
import { referenced } from "./names";
import { once } from "./pass";
import { isLitMark } from "./rating";
import { controlRole, FIELDS, isEditingHost, isNativeField, isPassword } from "./roles";
import { isVisible, sightOf } from "./sight";
import { readoutOf, trackShare } from "./slider";
import { drawnState, tickBox } from "./switches";
import { fold, hasWords, shorten, tidy, visibleText } from "./text";
import { checkedOf, isMarkedChosen } from "./toggles";

/** snapshot.Property on the Go side. */
export interface Property {
  name: string;
  value?: string;
}

/** How much of a long value or list of options to give. */
export interface Detail {
  characters: number;
  options: number;
  /** Folded text that is being searched for, whose matches must survive the cut. */
  needle?: string;
}

const FORMATS: Readonly<Record<string, string>> = {
  date: "YYYY-MM-DD",
  "datetime-local": "YYYY-MM-DDTHH:MM",
  month: "YYYY-MM",
  week: "YYYY-Www",
  time: "HH:MM, 24-hour",
  color: "#rrggbb",
};

const CHOSEN = /^(selected|current|marked|filled in|looks o)/;

const focused = once(deepFocus);

export function stateOf(element: Element, role: string, name: string, detail: Detail): Property[] {
  const state: Property[] = [];
  const flag = (label: string, on: unknown): void => void (on && state.push({ name: label }));
  const fact = (label: string, value?: string | null): void => void (value && state.push({ name: label, value }));
  const stated = element.getAttributeNames().some((name) => name.startsWith("aria-") && name !== "aria-label");
  const aria = (attribute: string): string | null => (stated ? element.getAttribute(`aria-${attribute}`) : null);

  if (holdsSecret(element) && !isPassword(element)) flag("filled, and not shown", true);
  else if (element.localName === "select") state.push(...choices(element as HTMLSelectElement, detail));
  else if (element.localName === "input") state.push(...inputState(element as HTMLInputElement, detail));
  else if (FIELDS.has(role) && !isBehindLines(element))
    fact("value", excerpt(aria("valuetext") ?? aria("valuenow") ?? textOf(element), detail));
  fact("ending", cardEnding(element));

  if (
    role === "link" &&
    !element.getAttributeNames().some((attribute) => /^(aria-|draggable|download)/.test(attribute))
  ) {
    flag("selected", looksSelected(element));
    flag("struck out", isStruck(element));
    flag("focused", element === focused());
    return state;
  }
  const placeholder = tidy(element.getAttribute("placeholder") ?? "");
  if (placeholder !== name && !state.some((one) => one.name === "value")) fact("placeholder", shorten(placeholder, 80));
  for (const bound of ["min", "max"]) if (!state.some((one) => one.name === bound)) fact(bound, aria(`value${bound}`));

  const checked = checkedOf(element);
  flag(checked === "mixed" ? "partly checked" : "checked", checked === "true" || checked === "mixed");
  const icon = role === "menuitem" ? element.querySelector(":scope > :is(span,i):empty:not([aria-hidden])") : null;
  fact("icon", icon && iconName(icon));
  if (!checked && aria("pressed") === null) state.push(...drawnState(element));
  flag("filled in", !checked && isLitMark(element, name));
  if (role === "clickable" && !checked) fact("box", tickBox(element));
  flag("marked", role === "clickable" && !checked && isMarkedChosen(element));
  flag("struck out", isStruck(element));
  flag("pressed", aria("pressed") === "true");
  const details = element.localName === "summary" ? element.closest("details") : null;
  const expanded = details ? String(details.open) : aria("expanded");
  flag("expanded", expanded === "true");
  flag("collapsed", expanded === "false");
  flag("has a menu", expanded === null && /true|menu/.test(aria("haspopup") ?? ""));
  flag("suggests: use select, not type", suggests(element, role));
  // Some lists put aria-selected on the option under the pointer, and mark their selection by class alone.
  const passing = role === "option" && /^(?!.*selected\b).*highlighted/.test(element.getAttribute("class") ?? "");
  flag(
    passing ? "highlighted" : "selected",
    aria("selected") === "true" || (!aria("selected") && !aria("current") && !checked && looksSelected(element)),
  );
  flag("current", aria("current") && aria("current") !== "false");
  const chosen = checked || aria("pressed") !== null || state.some((one) => CHOSEN.test(one.name));
  flag("highlighted", (role === "button" || role === "clickable") && !chosen && isHighlighted(element));
  fact("sorted", aria("sort") === "none" ? "" : aria("sort"));
  flag("disabled", element.matches(":disabled") || element.closest("[aria-disabled=true]"));
  flag("read-only", (isNativeField(element) && element.hasAttribute("readonly")) || aria("readonly") === "true");
  flag("required", (isNativeField(element) && element.required) || aria("required") === "true");
  if (aria("invalid") === "true" || element.matches(":user-invalid")) {
    flag("invalid", true);
    fact("error", errorText(element));
  }
  flag("multiline", element instanceof HTMLTextAreaElement || (isEditingHost(element) && role !== "spinbutton"));
  flag("may hold more: scroll it", role === "textbox" && drawsPart(element));
  flag("click to download, then read", role === "pdf");
  flag("draggable", role !== "draggable" && !isEditingHost(element) && isDraggable(element));
  flag("takes drops", role !== "dropzone" && !FIELDS.has(role) && isDropZone(element));
  if (sightOf(element).scrolls) fact("scrolls", moreContent(element));
  const { box } = sightOf(element);
  const placed =
    !controlRole(element) &&
    (element instanceof SVGGeometryElement ||
      (role === "draggable" && !isStacked(element)) ||
      element instanceof SVGTextElement);
  if (placed || role === "canvas" || role === "dropzone" || role === "text")
    fact("size", `${Math.round(width(box))}x${Math.round(height(box))}`);
  if (placed || role === "canvas") fact("xy", `${Math.round(box.left)},${Math.round(box.top)}`);
  flag("take a screenshot to see it", role === "canvas" && width(box) > 64 && height(box) > 64);
  if (role === "clickable" && readoutOf(element)) flag("a slider: type its number", true);
  else if (role === "clickable") fact("along its track", trackShare(element));
  if (role === "clickable" && !hasWords(element.textContent)) fact("under", coverText(element));
  flag("focused", element === focused());
  return state;
}

/** Whether a plain, empty field offers a list as it is typed into. A combobox's role says so already. */
function suggests(field: Element, role: string): boolean {
  if ((role !== "textbox" && role !== "searchbox") || !(field instanceof HTMLInputElement) || field.value) return false;
  const declared = /list|both/.test(field.getAttribute("aria-autocomplete") ?? "");
  return declared || /auto-?complete|typeahead|suggest/i.test(field.getAttribute("class") ?? "");
}

/** Whether an item of a list lies below the one before it, so that the order of the lines says where it is. */
function isStacked(item: Element): boolean {
  const { box, style } = sightOf(item);
  const neighbour = item.previousElementSibling ?? item.nextElementSibling;
  return (
    style.position !== "absolute" &&
    (!neighbour || Math.abs(sightOf(neighbour).box.left - box.left) < 2) &&
    style.cssFloat === "none"
  );
}

/** Widgets without ARIA mark their choice with a class. */
function looksSelected(element: Element): boolean {
  return /(^|\s)(is-|ui-state-|[a-z]{2,3}-)?(selected|active|checked|current)(\s|$)/.test(
    element.getAttribute("class") ?? "",
  );
}

/** The whole text of a field that is not an input. */
function textOf(element: Element): string {
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLElement && element.isContentEditable) {
    return visibleText(element, 50) === "" ? "" : editedText(element);
  }
  return visibleText(
    element,
    500,
    (inner) => /^(listbox|menu)$/.test(inner.getAttribute("role") ?? "") || controlRole(inner) === "option",
  );
}

function editedText(editor: Element): string {
  const blocks = [...editor.childNodes].every(
    (child) => child instanceof Element && sightOf(child).display !== "inline",
  );
  if (!blocks && !editor.firstElementChild) return editor.textContent.trim();
  return (blocks ? [...editor.children] : [editor]).map(indentedText).join("\n");
}

function excerpt(value: string, { characters, needle }: Detail): string {
  if (needle && value.length > characters) {
    for (let from = 0; from < value.length; from += characters / 2) {
      if (!fold(value.slice(from, from + characters - 1)).includes(needle)) continue;
      return (from > 0 ? "…" : "") + shorten(value.slice(from), characters);
    }
  }
  return shorten(value, characters);
}

function inputState(input: HTMLInputElement, detail: Detail): Property[] {
  if (isPassword(input)) return [{ name: "password" }, { name: input.value ? "filled" : "empty" }];
  if (/^(checkbox|radio|submit|reset|button|image)$/.test(input.type)) return [];
  const facts: Property[] = [];
  if (input.type === "file") {
    facts.push({ name: input.multiple ? "takes files by upload" : "takes a file by upload" });
    const chosen = [...(input.files ?? [])].map((file) => file.name).join(", ");
    facts.push(
      { name: "value", value: shorten(chosen, detail.characters) },
      { name: "accept", value: shorten(input.accept, 80) },
    );
  } else {
    facts.push(
      { name: "value", value: excerpt(input.value, detail) },
      { name: "format", value: FORMATS[input.type] ?? "" },
    );
    const range = input.type === "range";
    facts.push(
      { name: "min", value: input.min || (range ? "0" : "") },
      { name: "max", value: input.max || (range ? "100" : "") },
    );
    facts.push({ name: "step", value: /^(1|any)$/.test(input.step) ? "" : input.step });
    if (input.list)
      facts.push({
        name: "options",
        value: listed(
          [...input.list.options].filter((option) => !isPrivate(option)).map((option) => option.value),
          detail,
        ),
      });
  }
  return facts.filter((one) => one.value !== "");
}

function choices(select: HTMLSelectElement, detail: Detail): Property[] {
  const label = (option: HTMLOptionElement): string => shorten(tidy(optionLabel(option)), detail.characters);
  const offered = [...select.options].filter((option) => !option.hidden && !option.disabled).map(label);
  return [
    { name: "value", value: shorten([...select.selectedOptions].map(label).join(" | "), detail.characters) },
    { name: "options", value: listed(offered, detail) },
    ...(select.multiple ? [{ name: "multiple" }] : []),
  ].filter((one) => one.value !== "");
}

function listed(all: string[], { options, needle }: Detail): string {
  const labels = all.filter(Boolean);
  if (labels.length <= options) return labels.join(" | ");
  const matching = needle ? labels.filter((label) => fold(label).includes(needle)) : [];
  const shown = (matching.length > 0 ? matching : labels).slice(0, options / 2);
  return `${shown.join(" | ")} | ${labels.length - shown.length} more…`;
}

function errorText(field: Element): string {
  const messages = [...referenced(field, "aria-errormessage"), ...referenced(field, "aria-describedby")].filter(
    isVisible,
  );
  const shown = messages.map((message) => visibleText(message, 200)).join(" ");
  // Chrome's own message can quote the value.
  return (
    shown ||
    (isNativeField(field) && !isPassword(field) && !holdsSecret(field) ? shorten(field.validationMessage, 200) : "")
  );
}

function moreContent(scroller: Element): string {
  const { box, inner } = sightOf(scroller);
  const sides: [string, number][] = [
    ["up", box.top - inner.reach.top],
    ["down", inner.reach.bottom - box.bottom],
    ["left", box.left - inner.reach.left],
    ["right", inner.reach.right - box.right],
  ];
  return sides.flatMap(([side, pixels]) => (pixels > 2 ? side : [])).join(", ");
}
