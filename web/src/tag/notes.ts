// What the current step's outcome has to say about something that the script tag cannot do.
const notes = new Set<string>();

export function note(text: string): void {
  notes.add(text);
}

export function noted(): string[] {
  return [...notes];
}

export function clearNotes(): void {
  notes.clear();
}
