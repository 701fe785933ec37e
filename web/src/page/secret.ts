// Fields that a secret was typed into. A field may cut, split or reformat its text past recognition, so what they
// hold is never read again, whatever it looks like.
const holders = new WeakSet<Element>();

export function markSecret(field: Element): void {
  holders.add(field);
}

export function holdsSecret(field: Element): boolean {
  return holders.has(field) && (field as HTMLInputElement).value !== "";
}
