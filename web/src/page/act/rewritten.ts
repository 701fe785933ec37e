// Notices that the page has changed what was typed since the agent last saw it, as many do when a field is left.
import { holdsSecret } from "../secret";
import { noteFieldProblem } from "../see/problems";
import { mention, quote } from "./target";

type Field = HTMLInputElement | HTMLTextAreaElement;
type Values = Map<Field, string>;

const MAX_FIELDS = 200;

/** The fields that were typed into, with what each held at the last look. */
let entered: Values = new Map();

export function noteEntered(field: Field): void {
  if (entered.size < MAX_FIELDS) entered.set(field, field.value);
}

function valuesNow(): Values {
  return new Map([...entered.keys()].filter((field) => field.isConnected).map((field) => [field, field.value]));
}

/** Takes what the fields hold now for what the agent has seen. */
export function noteSeen(): void {
  if (entered.size > 0) entered = valuesNow();
}

/** Whether a text only gives another in a new form: with separators, a prefix, more decimals or a date's parts in another order. */
function restates(now: string, before: string): boolean {
  if (/^-?\d+([.,]\d+)?$/.test(before.trim()) && before.replace(/\D/g, "").length < 7) {
    const bare = now.replace(/[^\d.,-]/g, "");
    const readings = [bare.replaceAll(",", ""), bare.replaceAll(".", "").replace(",", ".")];
    return bare !== "" && readings.some((reading) => Number(reading) === Number(before.replace(",", ".")));
  }
  const parts = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const unordered = (text: string): string =>
    String(
      parts(text)
        .map((part) => part.replace(/^0+/, ""))
        .sort(),
    );
  return parts(now).join("").includes(parts(before).join("")) || unordered(now) === unordered(before);
}

function changeSince(values: Values): string {
  for (const [field, before] of values) {
    if (!field.isConnected || field.value === before || holdsSecret(field) || restates(field.value, before)) continue;
    const [name, change] = [mention(field), `from ${quote(before)} to ${quote(field.value)}`];
    noteFieldProblem(field, `the page changed it ${change}`);
    return `the page changed ${name} ${change}`;
  }
  return "";
}

/**
 * Returns a function that takes the events of one press or key, and words a change that should stop it. What the
 * control's own listeners do to a field is what it is for, so only a change before it or on leaving a field counts.
 */
export function watchRewrites(): (event: Event) => string {
  let onLeaving: Values | undefined;
  let judged = false;
  return ({ type }) => {
    if (type === "pointerdown" || type === "keydown") return changeSince(entered);
    if (type === "change" || type === "blur") onLeaving ??= valuesNow();
    if (judged || !/^(pointerup|click|submit)$/.test(type)) return "";
    judged = true;
    return onLeaving ? changeSince(onLeaving) : "";
  };
}
