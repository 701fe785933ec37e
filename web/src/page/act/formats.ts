// Inputs whose value is picked, not typed. The keys that they take depend on the locale, so their value is set.
import { Refusal } from "./target";

const examples: Record<string, string> = {
  date: "YYYY-MM-DD, such as 2027-03-04",
  time: "HH:MM, such as 14:30",
  month: "YYYY-MM, such as 2027-03",
  week: "YYYY-Www, such as 2027-W09",
  "datetime-local": "YYYY-MM-DDTHH:MM, such as 2027-03-04T14:30",
  color: "#rrggbb, such as #ff8800",
  range: "a number",
};

export function isPicker(element: Element): element is HTMLInputElement {
  return element instanceof HTMLInputElement && element.type in examples;
}

function clock(text: string): string {
  return text.replace(/(^|T)(\d{1,2})((?::\d\d){0,2})\s*(?:([ap])\.?m\.?)?$/i, (all, lead, hour, rest, half) => {
    if ((!rest && !half) || (half && Number(hour) > 12)) return all;
    const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
    return `${lead}${String(hours).padStart(2, "0")}${rest || ":00"}`;
  });
}

function colour(text: string): string {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  const written = /^[\da-f]{6}$/i.test(text) ? `#${text}` : text;
  if (!canvas || !CSS.supports("color", written)) return "";
  canvas.fillStyle = written;
  return /^#/.test(canvas.fillStyle) ? canvas.fillStyle : "";
}

export function numberIn(text: string, min: number, max: number): number {
  const number = text.trim() === "" ? Number.NaN : Number(text);
  if (!Number.isFinite(number)) throw new Refusal("it takes a number, such as 12 or -0.5");
  if (number < min || number > max) throw new Refusal(`it takes a number from ${min} to ${max}`);
  return number;
}

/** The value that a text means to an input. A date in any order but year first is refused, as it could mean two days. */
export function pickerValue(input: HTMLInputElement, text: string): string {
  const written = text.trim();
  if (input.type === "range") return String(numberIn(written, Number(input.min || 0), Number(input.max || 100)));
  if (written === "" && input.type !== "color") return "";
  const probe = document.createElement("input");
  probe.type = input.type;
  probe.value = clock(written.replace(/^(\d{4}-\d\d-\d\d)\s+/, "$1T"));
  const value = input.type === "color" ? colour(written) : probe.value;
  if (!value) throw new Refusal(`the text is not a valid ${input.type}; write it as ${examples[input.type]}`);
  return value;
}

/** Tells the page that a control's value has changed, as the browser does when a person has used its picker. */
export function announce(control: Element): void {
  control.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  control.dispatchEvent(new Event("change", { bubbles: true }));
}
