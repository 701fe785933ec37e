import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { useChange } from "../ui/change";
import { useWording } from "../ui/texts";
import type { PanelOptions } from "./panel";

interface Props {
  options: PanelOptions;
  /** The id of the card that the open panel shows, if it shows one. */
  asking: string | undefined;
  onDismiss: () => void;
  children: ComponentChildren;
}

/**
 * Places the panel. A floating one is in the top layer, where no z-index or transform of the page reaches it. A modal
 * dialog of the page makes even that inert, and "Delete" is often in one, so for as long as a card is out of reach
 * the panel becomes a modal dialog itself.
 */
export function Frame({ options, asking, onDismiss, children }: Props): VNode {
  const { language, direction } = useWording();
  const floating = options.layout !== "fill";
  const popover = useRef<HTMLDivElement>(null);
  const dialog = useRef<HTMLDialogElement>(null);
  const [covered, setCovered] = useState<string>();
  const modal = asking !== undefined && covered === asking;

  useChange(() => {
    if (dialog.current?.isConnected && !dialog.current.open) dialog.current.showModal();
    const element = popover.current;
    if (!floating || !element?.isConnected) return;
    if (element.showPopover && !element.matches(":popover-open")) element.showPopover();
    if (asking && !reachable(element)) setCovered(asking);
  }, [asking, modal]);

  const common = {
    class: floating ? "app floating" : "app fill",
    lang: language,
    dir: direction,
    "data-theme": options.theme,
  };
  return modal ? (
    <dialog ref={dialog} {...common} onClose={onDismiss}>
      {children}
    </dialog>
  ) : (
    <div ref={popover} {...common} popover={floating ? "manual" : undefined}>
      {children}
    </div>
  );
}

function reachable(element: HTMLElement): boolean {
  const { x, y, width, height } = element.getBoundingClientRect();
  const tree = element.getRootNode() as Document | ShadowRoot;
  return width === 0 || element.contains(tree.elementFromPoint(x + width / 2, y + height / 2));
}
