// Decides how a field takes text, readies it, and reads it back.

import { isKeySink } from "../editor";
import { elementOf } from "../handles";
import { holdsSecret, markSecret } from "../secret";
import { beginPass } from "../see/pass";
import { isPassword } from "../see/roles";
import { readoutOf } from "../see/slider";
import { takesCalendar } from "./calendar";
import { contentOf, fieldOf, isEditable, isTextControl } from "./editable";
import { announce, isPicker, numberIn, pickerValue } from "./formats";
import { guardTyping, standDown } from "./guard";
import { noteEntered } from "./rewritten";
import { checkKeys, hearsKeys, isScreen, isTerminal } from "./screen";
import { dateInputs, segmentsOf } from "./segments";
import { isConcealed, wrapperOf } from "./surface";
import { mention, quote, type Ref, Refusal, refTo, resolve, resolveEnabled } from "./target";
import { nextFrame, until } from "./timing";
import { enclosing, focused, holds, isRendered, lineage, squeeze, within } from "./tree";

export interface TypingPlan {
  /**
   * line, area: an input or a textarea. editor: rich text, or a code editor behind a hidden textarea.
   * picker: a date, colour or range. stepper: an ARIA slider or spin button. boxes: one input for each character.
   * segments: a date in parts. calendar: a read-only date. keys: a terminal or a drawing, which holds no text.
   * unknown: something that may turn into a field when it is clicked. cell: a table's cell that one click did not open.
   */
  kind:
    | "line"
    | "area"
    | "editor"
    | "picker"
    | "stepper"
    | "boxes"
    | "segments"
    | "calendar"
    | "keys"
    | "unknown"
    | "cell";
  field: Ref;
  boxes?: Ref[];
  /** How many characters each box takes, if that is more than one. */
  sizes?: number[];
}

const typable =
  "input:not([type=hidden],[type=checkbox],[type=radio],[type=file],[type=button],[type=submit],[type=reset],[type=image])," +
  "textarea,[contenteditable]:not([contenteditable=false]),[role=slider],[role=spinbutton]";

const remedies: [string, string][] = [
  ["select,[role=listbox]", "select"],
  ["[type=checkbox],[type=radio],[role=checkbox],[role=radio],[role=switch]", "check"],
  ["input[type=file]", "upload"],
  ["a[href],button:not([role=combobox]),input,summary,[role=button],[role=link],[role=menuitem],[role=tab]", "click"],
];

/** The boxes of a split code, from this one on. */
function boxesFrom(first: Element): Element[] {
  const single = (box: Element): boolean =>
    box instanceof HTMLInputElement &&
    isTextControl(box) &&
    (box.maxLength === 1 || (box.maxLength < 0 && box.offsetWidth < 64));
  if (!single(first)) return [];
  for (const group of lineage(first).slice(1, 5)) {
    const boxes = within(group, "input").filter(isRendered);
    const rest = boxes.slice(boxes.indexOf(first));
    const end = rest.findIndex((box) => !single(box));
    const run = end < 0 ? rest : rest.slice(0, end);
    // Narrow inputs with no limit may be a row of quantities, unless they say that they take a code.
    const coded = first.matches("[maxlength='1'],[autocomplete=one-time-code]");
    if (run.length > 1) return coded ? run : [];
  }
  return [];
}

/** The short inputs from this one on that a number fills exactly, as those of a telephone number or a card do. */
function partsFrom(first: Element, text: string): HTMLInputElement[] {
  const short = (at: Element): at is HTMLInputElement =>
    at instanceof HTMLInputElement && isTextControl(at) && at.maxLength > 1 && at.maxLength <= 6;
  const { length } = text.replace(/[\s-]/g, "");
  if (!short(first) || length <= first.maxLength) return [];
  for (const group of lineage(first).slice(1, 4)) {
    const inputs = within(group, "input").filter(isRendered);
    const parts: HTMLInputElement[] = [];
    let room = 0;
    for (const input of inputs.slice(inputs.indexOf(first))) {
      // An input with a label of its own is another field, unless the label only numbers it.
      const label = input === first ? "" : (input.ariaLabel ?? (input as HTMLInputElement).labels?.[0]?.textContent);
      if (!short(input) || (label && !/\d/.test(label))) return [];
      parts.push(input);
      room += input.maxLength;
      if (room >= length) return room === length ? parts : [];
    }
  }
  return [];
}

function boundsOf(stepper: Element): [number, number] {
  const bound = (name: string, otherwise: number): number => Number(stepper.getAttribute(name) ?? otherwise);
  return [bound("aria-valuemin", Number.NEGATIVE_INFINITY), bound("aria-valuemax", Number.POSITIVE_INFINITY)];
}

export function planTyping(ref: Ref, text: string): TypingPlan {
  const element = resolveEnabled(ref);
  const field = isEditable(element) ? element : (fieldOf(element, typable) ?? element);
  const plan = (kind: TypingPlan["kind"]): TypingPlan => ({ kind, field: field === element ? ref : refTo(field) });
  if (segmentsOf(element).length > 0) return { kind: "segments", field: ref };
  if (takesCalendar(field, text)) return plan("calendar");
  const date = dateInputs(field, text);
  if (date.length > 0) return { ...plan("segments"), boxes: date.map(refTo) };
  if (isTerminal(field) || (field === element && !isEditable(field) && isScreen(field))) {
    checkKeys(text);
    return plan(isTerminal(field) || hearsKeys(field) ? "keys" : "unknown");
  }
  if (isPicker(field)) {
    pickerValue(field, text);
    return plan("picker");
  }
  if (field instanceof HTMLTextAreaElement) return plan(isConcealed(field) ? "editor" : "area");
  if (isTextControl(field)) {
    if (field.type === "number" && text.trim()) numberIn(text, Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY);
    const parts = partsFrom(field, text);
    if (parts.length > 0)
      return { ...plan("boxes"), boxes: parts.map(refTo), sizes: parts.map((one) => one.maxLength) };
    const boxes = [...text].length === 1 ? [] : boxesFrom(field);
    return boxes.length > 0 ? { ...plan("boxes"), boxes: boxes.map(refTo) } : plan("line");
  }
  if (isEditable(field)) return plan("editor");
  if (field.matches("[role=slider],[role=spinbutton]") || readoutOf(field)) {
    numberIn(text, ...boundsOf(field));
    return plan("stepper");
  }
  const remedy = remedies.find(([selector]) => field.matches(selector));
  if (remedy) throw new Refusal(`${mention(field)} does not take text; use ${remedy[1]}`);
  return plan("unknown");
}

/** Plans for the field that a click has just given the focus. */
export async function planTypingAtFocus(text: string, clicked: Ref): Promise<TypingPlan> {
  const field = await until(() => [focused()].find((at) => at && (isEditable(at) || isPicker(at))), 300);
  const screen = elementOf(clicked.node);
  if (screen && isScreen(screen) && (!field || hearsKeys(screen))) return { kind: "keys", field: clicked };
  if (!field && screen?.matches("td,td > :only-child")) return { kind: "cell", field: clicked };
  if (!field)
    throw new Refusal(
      "no field took the focus, so nothing was typed; a slider like this takes press with the arrow keys, or drag, and a cell may need a double click first",
    );
  return planTyping(refTo(field), text);
}

/** Gives an element the focus, and says whether it or a part of it has it. */
export function focusOn(ref: Ref): boolean {
  const element = resolveEnabled(ref);
  const take = (at: Element | undefined): boolean => {
    if (at instanceof HTMLElement || at instanceof SVGElement) at.focus({ preventScroll: true });
    return holds(element, focused()) || (!!at && at === focused());
  };
  if (take(element)) return true;
  const host = isEditable(element) ? enclosing(element, "[contenteditable]") : undefined;
  return take(host ?? fieldOf(element, `${typable},input,select,button,a[href],[tabindex]`));
}

function isReadOnly(field: Element): boolean {
  return field.matches("[readonly],[aria-readonly=true]");
}

function checkWritable(field: Element): void {
  if (!isReadOnly(field)) return;
  throw new Refusal(
    "it is read-only; type a date as YYYY-MM-DD, and for any other picker or list, click it and choose there",
  );
}

/** What the field that was entered last held before. */
let replaced = "";

/** Focuses a field, selects what it holds, and says whether it holds anything. */
export function enterField(ref: Ref, keysFollow = true): boolean {
  const field = resolveEnabled(ref);
  const wasFocused = field === focused();
  // Some fields are read-only only until they have the focus, to keep the browser from filling them in.
  const taken = focusOn({ node: ref.node });
  if (isReadOnly(field) && !wasFocused && field instanceof HTMLElement) field.blur();
  checkWritable(field);
  if (!taken) throw new Refusal("it does not keep the focus; click it and see what opens");
  if (!isEditable(field)) return false;
  if (keysFollow) guardTyping();
  if (isKeySink(field) || (field instanceof HTMLTextAreaElement && isConcealed(field))) return true;
  if (isTextControl(field)) {
    replaced = field.value;
    noteEntered(field);
    field.select();
    return field.value !== "" || field.validity.badInput;
  }
  getSelection()?.selectAllChildren(field);
  return contentOf(field).replace(/\n$|[\u200b\ufeff]/g, "") !== "" || !!field.querySelector("img");
}

/**
 * Readies an editor for its select-all command. In an editor made of blocks, that command takes every block if the
 * field's own text is selected already.
 */
export function collapseCaret(): void {
  const selection = getSelection();
  if (selection?.rangeCount && (focused() as HTMLElement | undefined)?.isContentEditable) selection.collapseToEnd();
}

/** Stops before a key would delete what lies outside the field. */
export function checkSelection(ref: Ref): void {
  const field = resolve(ref);
  if (!field.hasAttribute("contenteditable") || holds(field, focused())) return;
  throw new Refusal("the editor selected more than this field, so nothing was replaced; click in it and use press");
}

/** Marks the fields that a secret is about to be typed into. */
export function entrust(refs: Ref[]): void {
  for (const { node } of refs) markSecret(resolve({ node }));
}

/** Puts text in a textarea with no event, and the caret after it. */
export function preload(ref: Ref, text: string): void {
  const area = resolve(ref) as HTMLTextAreaElement;
  const room = area.maxLength < 0 ? text.length : Math.max(area.maxLength - 1, 0);
  area.setRangeText(text.slice(0, room), 0, area.value.length, "end");
}

export function setPicker(ref: Ref, text: string): string {
  const input = resolveEnabled(ref) as HTMLInputElement;
  return setValue(input, pickerValue(input, text));
}

/** Gives an input a value as one of the browser's own popups would, and says what is amiss. */
export function setValue(input: HTMLInputElement, value: string): string {
  checkWritable(input);
  input.focus({ preventScroll: true });
  // Beside the page's own scripts, a framework may have put a setter on the element to tell its own changes from input.
  Reflect.set(HTMLInputElement.prototype, "value", value, input);
  announce(input);
  if (input.value !== value) return `the field now reads ${quote(input.value)}`;
  return value && input.validationMessage
    ? `the value is set, but the browser objects: ${input.validationMessage}`
    : "";
}

/** A stepper's value, once it is no longer `before` or has had time to change. */
export async function stepperValue(ref: Ref, before: number | null): Promise<number> {
  const stepper = resolve(ref);
  const read = (): number => {
    beginPass();
    return Number.parseFloat(stepper.getAttribute("aria-valuenow") ?? (readoutOf(stepper) || contentOf(stepper)));
  };
  await until(() => read() !== before, 200);
  if (!Number.isFinite(read())) throw new Refusal("it does not state its value; use press or drag");
  return read();
}

/**
 * Offers text to a code editor as a paste, which it takes without indenting or closing brackets. Says whether it did.
 * Rich-text editors turn pasted text into links and lists, so they are offered only what is too `long` to insert.
 */
export function offerPaste(text: string, long: boolean): boolean {
  const editor = focused();
  const code =
    editor instanceof HTMLTextAreaElement ||
    (editor && (isKeySink(editor) || /mono/i.test(getComputedStyle(editor).fontFamily)));
  if (!editor || !(code || long) || !text) return false;
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const paste = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
  return !editor.dispatchEvent(paste);
}

interface Reading {
  /** How the field differs from what was typed; empty if it does not. */
  detail: string;
  /** Whether characters were lost, reordered or added to the old ones, as when a script cannot keep up with the keys. */
  garbled?: boolean;
}

/** Whether a field is transparent and only takes the keys for what is around it, which shows the text. */
function isEchoed(field: Element, text: string): boolean {
  if (!isTextControl(field) || text.length < 2 || getComputedStyle(field).opacity !== "0") return false;
  const around = lineage(field).slice(1, 4);
  return around.some((at) => !at.matches("body,html,form") && squeeze(contentOf(at)).includes(squeeze(text)));
}

function compare(fields: Element[], text: string): Reading {
  const field = fields[0] as Element;
  const shell =
    fields.length === 1 && (isTextControl(field) || isKeySink(field)) && isConcealed(field)
      ? wrapperOf(field)
      : undefined;
  const got = fields.map(contentOf).join("");
  if (got === text || (!isTextControl(field) && squeeze(got) === squeeze(text))) return { detail: "" };
  if (isEchoed(field, text)) return { detail: "" };
  if (shell) {
    // An editor draws only the lines near its caret, and draws more than the text.
    const last = squeeze(text.trimEnd().split("\n").at(-1) ?? "").slice(-60);
    return {
      detail: squeeze(contentOf(shell)).includes(last) ? "" : "the editor does not show the text that was typed",
    };
  }
  const essence = (value: string): string => value.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
  const [have, want, old] = [essence(got), essence(text), essence(replaced)];
  const appended = old !== "" && (have === old + want || have === want + old);
  const garbled = appended || (!want.includes(have) && !have.includes(want));
  const { maxLength = -1 } = field as HTMLInputElement;
  const limit =
    fields.length === 1 && maxLength >= 0 && text.length > maxLength
      ? `; it takes at most ${maxLength} characters`
      : "";
  const masked =
    isPassword(field) ||
    fields.some(holdsSecret) ||
    /disc|circle|square/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"));
  if (masked && want && have === want && !isPassword(field)) return { detail: "" }; // it has only been grouped
  if (masked) return { detail: `the field does not hold exactly what was typed${limit}`, garbled };
  if (!isTextControl(field) && text.includes("\n") && have === want) {
    return { detail: "the editor dropped the line breaks: type one paragraph at a time, with press Enter in between" };
  }
  return {
    detail:
      (got.trim()
        ? `the field now reads ${quote(got, 200)}`
        : "the field is empty after typing; a terminal or a tag box takes text in that way, so look before typing it again") +
      limit,
    garbled,
  };
}

export async function readBack(refs: Ref[], text: string): Promise<Reading> {
  const { keysLost } = standDown();
  const fields = refs.map(({ node }) => resolve({ node }));
  // A framework may take a frame to draw what it was given.
  if (compare(fields, text).detail) await nextFrame();
  const reading = compare(fields, text);
  // A calendar that opens with the focus may take it, but does so only once.
  if (keysLost && reading.detail) return { detail: "the page moved the focus, so no key reached it", garbled: true };
  return reading;
}
