const styles = `
:host { all: initial !important; }
div {
  position: fixed; inset: auto; z-index: 2147483646; box-sizing: border-box; margin: 0; padding: 0; overflow: visible;
  border: 2px solid #5b5bd6; border-radius: 8px; background: #5b5bd614;
  box-shadow: 0 0 0 1px #fff, 0 0 0 5px #5b5bd640; pointer-events: none; animation: fade 2.4s ease-in forwards;
}
span {
  position: absolute; left: -2px; bottom: calc(100% + 7px); max-width: 260px; padding: 2px 8px; overflow: hidden;
  border-radius: 6px; background: #4f46c8; color: #fff; font: 600 12px/18px system-ui, sans-serif;
  text-overflow: ellipsis; white-space: nowrap;
}
span:empty { display: none; }
.under span { top: calc(100% + 7px); bottom: auto; }
@keyframes fade { 75% { opacity: 1; } to { opacity: 0; } }`;

const gap = 4;
let remove: (() => void) | undefined;

/**
 * Draws a ring around the element being operated, or around a rectangle of the viewport, in place of the last one.
 * It fades by itself, and null removes it at once. It takes no input, changes no layout and sets no timer, so a step
 * neither hits it nor waits for it.
 */
export function highlight(target: Element | DOMRectReadOnly | null, label = ""): void {
  remove?.();
  if (!target) return;
  const host = document.createElement("browseragent-highlight");
  host.setAttribute("aria-hidden", "true");
  const root = host.attachShadow({ mode: "closed" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  root.adoptedStyleSheets = [sheet];
  const ring = root.appendChild(document.createElement("div"));
  ring.appendChild(document.createElement("span")).textContent = label.replace(/[\p{Cc}\p{Cf}]/gu, " ");

  const place = (): void => {
    const box = "getBoundingClientRect" in target ? inTopViewport(target) : target;
    ring.classList.toggle("under", box.top < 36);
    Object.assign(ring.style, {
      left: `${box.left - gap}px`,
      top: `${box.top - gap}px`,
      width: `${box.width + 2 * gap}px`,
      height: `${box.height + 2 * gap}px`,
      visibility: box.width || box.height ? "visible" : "hidden",
    });
  };
  const listening = new AbortController();
  addEventListener("scroll", place, { capture: true, passive: true, signal: listening.signal });
  remove = () => {
    listening.abort();
    host.remove();
    remove = undefined;
  };
  ring.addEventListener("animationend", remove);
  place();
  document.documentElement.append(host);
  // The top layer is the only place above a modal dialog.
  ring.popover = "manual";
  ring.showPopover?.();
}

/** An element's box in this window's viewport, even if it is in a frame. */
function inTopViewport(element: Element): DOMRectReadOnly {
  const box = element.getBoundingClientRect();
  const frame = element.ownerDocument === document ? null : element.ownerDocument.defaultView?.frameElement;
  if (!frame) return box;
  const outer = inTopViewport(frame);
  return new DOMRect(box.x + outer.x + frame.clientLeft, box.y + outer.y + frame.clientTop, box.width, box.height);
}
