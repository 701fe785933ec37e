// What the driver needs from the page in order to upload a file or carry a drag.
import { fieldOf } from "./editable";
import { isDisabled, mention, type Ref, Refusal, refTo, resolve, resolveEnabled } from "./target";
import { anythingSliding, nextFrame, until } from "./timing";
import { enclosing, lineage } from "./tree";

/** Returns the file input that an element stands for, or null if it has to be clicked or dropped on. */
export function planUpload(ref: Ref): Ref | null {
  const element = resolveEnabled(ref);
  const input = fieldOf(enclosing(element, "label") ?? element, "input[type=file]");
  if (input && isDisabled(input)) throw new Refusal("its file input is disabled");
  if (input) return refTo(input);
  if (element.matches("select,input:not([type=button],[readonly]),button[type=submit]")) {
    throw new Refusal(`${mention(element)} does not take a file; name a file input, its button or a drop zone`);
  }
  return null;
}

let watching = new AbortController();
const latest = new Map<string, Event>();

/** Starts to note the events of a drag. */
export function watchDrag(): void {
  watching.abort();
  watching = new AbortController();
  latest.clear();
  const signal = AbortSignal.any([watching.signal, AbortSignal.timeout(10000)]);
  for (const type of ["dragstart", "dragover"]) {
    addEventListener(type, (event) => latest.set(type, event), { capture: true, signal });
  }
  // Chrome opens a dropped file that the page leaves unhandled.
  const keepPage = (event: DragEvent): void => {
    if (event.dataTransfer?.files.length) event.preventDefault();
  };
  addEventListener("drop", keepPage, { capture: true, signal });
}

/** After a frame, whether the page has begun a native drag and whether what lies under the pointer takes a drop. */
export async function dragState(): Promise<{ native: boolean; accepted: boolean }> {
  await nextFrame();
  // A list that is still making room misjudges where the pointer is.
  await until(() => !anythingSliding(), 300);
  const over = latest.get("dragover");
  const editable = over?.target instanceof Element && over.target.matches(":read-write");
  return {
    native: latest.get("dragstart")?.defaultPrevented === false,
    accepted: !!over?.defaultPrevented || editable,
  };
}

/** Whether two elements are, or are the handles of, items that one list lays out. */
export function shareList(first: Ref, second: Ref): boolean {
  const items = (ref: Ref): Element[] => lineage(resolve({ node: ref.node })).slice(0, 3);
  const flows = (item: Element): boolean => !/absolute|fixed/.test(getComputedStyle(item).position);
  const others = items(second);
  return items(first).some((item) =>
    others.some(
      (other) =>
        other !== item && other.parentNode === item.parentNode && other.localName === item.localName && flows(other),
    ),
  );
}
