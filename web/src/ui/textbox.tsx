import type { Ref, VNode } from "preact";

interface Props {
  id?: string;
  label?: string;
  hint?: string;
  value: string;
  box?: Ref<HTMLTextAreaElement>;
  onInput: (value: string) => void;
  onEnter: () => void;
}

/** A box that grows with its text. Enter sends it, unless Shift is down or an input method is composing. */
export function TextBox({ id, label, hint, value, box, onInput, onEnter }: Props): VNode {
  function onKeyDown(event: KeyboardEvent): void {
    // Safari ends a composition before the keydown, and marks that key with 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    if (event.isTrusted && !event.repeat) onEnter();
  }
  return (
    <textarea
      ref={box}
      id={id}
      class="field"
      rows={2}
      dir="auto"
      enterkeyhint="send"
      aria-label={label}
      placeholder={hint}
      value={value}
      onInput={(event) => onInput(event.currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}
