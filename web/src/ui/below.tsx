import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "./icon";
import { useWording } from "./texts";

/** Sits in a card's sticky footer, and says so while that footer covers any of the card's facts. */
export function MoreBelow(): VNode {
  const wording = useWording();
  const button = useRef<HTMLButtonElement>(null);
  const [covered, setCovered] = useState(0);
  useEffect(() => {
    const footer = button.current?.parentElement;
    const facts = footer?.parentElement?.querySelector(".facts");
    const scroller = footer?.closest(".scroller");
    if (!footer || !facts || !scroller) return;
    const measure = (): void =>
      setCovered((facts.lastElementChild ?? facts).getBoundingClientRect().bottom - footer.getBoundingClientRect().top);
    const sizes = new ResizeObserver(measure);
    for (const element of [footer, facts, scroller]) sizes.observe(element);
    scroller.addEventListener("scroll", measure, { passive: true });
    return () => {
      sizes.disconnect();
      scroller.removeEventListener("scroll", measure);
    };
  }, []);

  function scroll(): void {
    const scroller = button.current?.closest(".scroller");
    scroller?.scrollBy(0, Math.min(covered + 14, scroller.clientHeight / 2));
  }
  // It is for the eye and the pointer. A keyboard scrolls by itself, and a screen reader reads on.
  return (
    <button
      ref={button}
      type="button"
      class="below"
      tabIndex={-1}
      aria-hidden="true"
      hidden={covered < 2}
      onClick={scroll}
    >
      {wording.text("card.below")} <Icon name="down" />
    </button>
  );
}
