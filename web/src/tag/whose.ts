// Tells the person's own work from the agent's. Trusted input is the person's, since the agent's is all synthetic.
import { type Cause, current, enter, enterInput, idle, now } from "../cause/context";
import { listen } from "../cause/wrap";
import { isOwn } from "../page/shadow";

/** How long after a person's input work with no traceable cause is put down to them. */
const afterglow = 2000;
/** How long a person's chain that the agent has overtaken is still asked about, before it counts as routine. */
const overtaken = 10_000;

let userAt = 0;
let agentAt = 0;
let loadedByUser = true;
/** The fields that hold the agent's text. Leaving one makes the browser announce it, whoever moves the focus. */
let edited = new WeakSet<EventTarget>();

/** Marks the running task as the agent's input. */
export function enterAgent(): void {
  agentAt = now();
  enterInput();
}

export function noteEdit(field: Element): void {
  edited.add(field);
  for (let root = field.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode())
    edited.add(root.host);
}

/** Says that the gate released the navigation that loaded this document, so that what it does as it loads is gated. */
export function loadedByAgent(): void {
  loadedByUser = false;
}

/** Leaves the agent's text to the person, once a run is over. */
export function handBack(): void {
  edited = new WeakSet();
}

/**
 * A cause as the gate takes it. A person's chain is theirs only until the agent's next input: after that a timer
 * which they once started, such as an editor's autosave, may carry the agent's work.
 */
export function whose(cause: Cause = current()): Cause {
  switch (cause.origin) {
    case "user":
      if (cause.at >= agentAt) return cause;
      return now() - cause.at < overtaken ? { ...cause, origin: "untraced", at: agentAt } : idle;
    case "untraced":
      return userAt >= agentAt && cause.at >= userAt && cause.at - userAt < afterglow
        ? { ...cause, origin: "user" }
        : cause;
    case "load":
      return loadedByUser && agentAt === 0 ? { ...cause, origin: "user" } : cause;
    default:
      return cause;
  }
}

const byHand =
  "pointerdown pointerup mousedown mouseup click dblclick auxclick contextmenu touchstart touchend keydown keyup " +
  "keypress beforeinput compositionend paste cut dragstart drop dragend";

export function followHands(): void {
  const enterUser = (): void => {
    enterInput("user");
    userAt = current().at;
  };
  const inPanel = (event: Event): boolean => event.target instanceof Element && isOwn(event.target);
  listen(globalThis, byHand, (event) => {
    if (!event.isTrusted) return;
    if (inPanel(event)) return enter(idle);
    // A label passes a click on to its control, and the browser may call that one trusted.
    if (event.type === "click" && (event as MouseEvent).detail === 0 && current().origin === "input") return;
    if (/^(keydown|beforeinput)$/.test(event.type) && event.target) edited.delete(event.target);
    enterUser();
  });
  // The browser raises these for the agent's input too, in the same task.
  listen(globalThis, "input change blur focusout", (event) => {
    if (!event.isTrusted || current().origin === "input") return;
    if (inPanel(event)) enter(idle);
    else if (event.target && edited.has(event.target)) enterInput();
    else if (/^(input|change)$/.test(event.type)) enterUser();
  });
}
