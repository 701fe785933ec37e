// Gives granted files to file inputs, and catches the choosers that the agent's clicks would open.
import { wrap } from "../cause/wrap";
import { announce } from "../page/act/formats";
import { type Ref, resolve } from "../page/act/target";
import { isRunning, tell } from "./run";
import { whose } from "./whose";

export interface Upload {
  name: string;
  type: string;
  /** In base64. */
  content: string | null;
}

let choosing: HTMLInputElement | undefined;

export function transferOf({ name, type, content }: Upload): DataTransfer {
  const transfer = new DataTransfer();
  transfer.items.add(new File([Uint8Array.from(atob(content ?? ""), (byte) => byte.charCodeAt(0))], name, { type }));
  return transfer;
}

/** Fills a file input or, with none, the one whose chooser was caught last. */
export function giveFile(ref: Ref | null, upload: Upload): void {
  const input = ref ? (resolve(ref) as HTMLInputElement) : choosing;
  if (!input) return;
  input.files = transferOf(upload).files;
  announce(input);
}

function caught(target: unknown): boolean {
  if (!(target instanceof HTMLInputElement) || target.type !== "file") return false;
  if (!isRunning() || whose().origin !== "input") return false;
  choosing = target;
  tell({ type: "chooser" });
  return true;
}

export function catchChoosers(): void {
  const onClick = (event: Event): void => void (caught(event.composedPath()[0]) && event.preventDefault());
  addEventListener("click", onClick, { capture: true });
  wrap(HTMLInputElement.prototype, "showPicker", (proceed, _, input) => (caught(input) ? undefined : proceed()));
  wrap(HTMLElement.prototype, "click", (proceed, _, element) =>
    !(element as Element).isConnected && caught(element) ? undefined : proceed(),
  );
}
