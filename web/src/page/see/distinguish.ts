// Hints for controls whose names do not tell them apart.
import { clue } from "./caption";
import type { Part } from "./lines";

export function addFact(part: Part, name: string, value: string): void {
  part.state = [{ name, value }, ...(part.state ?? [])];
}

export function addHint(element: Element, part: Part): void {
  const hint = clue(element);
  if (hint && hint !== part.name && !part.state?.some((fact) => fact.name === "hint")) addFact(part, "hint", hint);
}

/** Adds hints to controls that nothing else tells apart, where the hints would. */
export function distinguish(offered: Map<Element, Part>): void {
  const alike = new Map<string, Element[]>();
  for (const [element, part] of offered) {
    if (part.role === "link" && /^[^#j]/.test(element.getAttribute("href") ?? "")) continue;
    const key = `${part.role}\n${part.name}\n${part.context}\n${part.destination}`;
    const group = alike.get(key);
    if (group) group.push(element);
    else alike.set(key, [element]);
  }
  for (const group of alike.values()) {
    if (group.length < 2 || group.length > 50 || new Set(group.map(clue)).size < 2) continue;
    for (const element of group) addHint(element, offered.get(element) as Part);
  }
}
