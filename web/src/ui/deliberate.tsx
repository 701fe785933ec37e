import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { useChange } from "./change";

/** How long a button must have been in sight and left alone. It outlasts a double click and a reflex. */
const settleMs = 700;

interface Props {
  class: string;
  busy?: boolean;
  onPress: () => void;
  children: ComponentChildren;
}

/**
 * A button that only a person can press, and only on purpose. It ignores events made by scripts, a key that is being
 * held, the second half of a double click, and a press that began before the button had settled. Such a press starts
 * the wait again, so that tapping on and on never gets through.
 */
export function DeliberateButton({ class: classes, busy, onPress, children }: Props): VNode {
  const [settled, setSettled] = useState(false);
  const state = useRef({ settled: false, early: false, timer: 0 }).current;

  function unsettle(): void {
    clearTimeout(state.timer);
    state.settled = false;
    setSettled(false);
    if (document.hidden) return;
    state.timer = setTimeout(() => {
      state.settled = true;
      setSettled(true);
    }, settleMs);
  }

  useChange(() => {
    unsettle();
    document.addEventListener("visibilitychange", unsettle);
    return () => {
      clearTimeout(state.timer);
      document.removeEventListener("visibilitychange", unsettle);
    };
  }, []);

  function begin(event: Event): void {
    if (!event.isTrusted) return;
    state.early = !state.settled;
    if (state.early) unsettle();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" && event.key !== " ") return;
    if (event.repeat) event.preventDefault();
    else begin(event);
  }

  // Assistive technology clicks with no press before it, so a press is not required.
  function onClick(event: MouseEvent): void {
    if (!event.isTrusted) return;
    const meant = state.settled && !state.early && event.detail < 2 && !busy;
    state.early = false;
    if (meant) onPress();
  }

  return (
    <button
      type="button"
      class={classes}
      aria-disabled={!settled || busy}
      onPointerDown={begin}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      {children}
    </button>
  );
}
