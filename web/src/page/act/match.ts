// Matches what the model wrote to one option of a list.
import { quote, Refusal } from "./target";
import { squeeze } from "./tree";

export interface Choice {
  element: Element;
  label: string;
  value?: string;
}

/** Drops what people do not count as a difference: case, accents and kinds of space, dash and quote. */
export function fold(text: string): string {
  const plain = squeeze(text)
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "");
  return plain.replace(/[‐-―]/g, "-").replace(/[‘’]/g, "'").replace(/[“”]/g, '"').toLowerCase();
}

export function listChoices(choices: Choice[]): string {
  const labels = choices.slice(0, 25).map(({ label }) => quote(label, 60));
  return labels.join(", ") + (choices.length > 25 ? ` and ${choices.length - 25} more` : "");
}

function hasWords(label: string, wanted: string): boolean {
  const words = (text: string): string => ` ${text.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;
  return words(wanted).trim() !== "" && words(label).includes(words(wanted));
}

/** The one choice that fits best, if any does. With `exact` set, a part of a label is not enough. */
export function match(choices: Choice[], wanted: string, exact = false): Choice | undefined {
  const folded = fold(wanted);
  const tests: ((choice: Choice) => boolean)[] = [
    ({ label }) => label === squeeze(wanted),
    ({ value }) => value === wanted,
    ({ label }) => fold(label) === folded,
    ({ value }) => value !== undefined && fold(value) === folded,
  ];
  if (!exact) tests.push(({ label }) => hasWords(fold(label), folded));
  for (const test of tests) {
    const fitting = choices.filter(test);
    const [first] = fitting;
    if (!first) continue;
    // A list may repeat an option, as favourite countries are repeated at the top.
    if (fitting.every(({ label, value }) => label === first.label && value === first.value)) return first;
    const same = fitting.every(({ label }) => label === first.label);
    const names = listChoices(same ? fitting.map((choice) => ({ ...choice, label: choice.value ?? "" })) : fitting);
    throw new Refusal(`${quote(wanted)} fits several options; give one of ${same ? "their values: " : ""}${names}`);
  }
  return undefined;
}

export function noSuchOption(choices: Choice[], wanted: string): Refusal {
  const start = fold(wanted).slice(0, 3);
  const near = (choice: Choice): number => Number(choices.length > 25 && fold(choice.label).includes(start));
  const listed = listChoices(choices.toSorted((a, b) => near(b) - near(a)));
  return new Refusal(
    `there is no option ${quote(wanted)}; ${listed ? `the options are ${listed}` : "the list shows none"}`,
  );
}
