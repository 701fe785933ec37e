// The start of typing, in one call: the plan, the aim and, where no script can tell the difference, the text too.
import { look, type Query } from "../see/look";
import { ASK_UNHEARD, ASK_UNWATCHED } from "../see/signals";
import { aim } from "./aim";
import { contentOf } from "./editable";
import { enterField, entrust, planTyping, type TypingPlan } from "./field";
import { type Ref, resolve } from "./target";
import { focused } from "./tree";

interface Start extends TypingPlan {
  /** The pointer can reach the element. */
  aimed?: boolean;
  /** The page has no listener that would tell keys from one insertion. */
  unheard?: boolean;
  /** The field holds the text. */
  done?: boolean;
  /** None of the page's code has run and nothing moves, so there is nothing to wait for. */
  still?: boolean;
  /** The page as that has left it, if the driver gave a query. */
  reading?: string;
}

/** Only the hooks in the page's own world know its listeners, and they do not see the path through a shadow tree. */
function isUnheard(field: Element, about = ASK_UNHEARD): boolean {
  const question = new Event(about, { cancelable: true });
  return field.getRootNode() === document && !field.dispatchEvent(question);
}

/** Says whether the field took the whole text. The editing command leaves it as keys would, with a change to announce. */
async function insert(ref: Ref, text: string, secret: boolean): Promise<boolean> {
  const field = resolve(ref);
  if (secret) entrust([ref]);
  enterField(ref, false);
  await null; // the field that lost the focus may have queued a redraw
  const inserted = field === focused() && isUnheard(field) && document.execCommand("insertText", false, text);
  // The browser marks a value as invalid only if keys gave it.
  return inserted && contentOf(field) === text && !field.matches(":invalid");
}

export async function startTyping(ref: Ref, text: string, secret: boolean, query?: Query | null): Promise<Start> {
  const plan = planTyping(ref, text);
  if (plan.kind !== "line" && plan.kind !== "area") return plan;
  const aiming = window === top ? await aim(ref, { checked: true }) : undefined;
  const aimed = !!aiming && !aiming.obstacle;
  const field = { node: plan.field.node }; // aiming has just checked that it is what was shown
  const unheard = /^\P{Cc}+$/u.test(text) && isUnheard(resolve(field));
  if (!aimed || !unheard) return { ...plan, aimed, unheard };
  const touched = [focused() ?? [], resolve(field)].flat();
  const unwatched = touched.every((one) => one.matches("input,textarea") && isUnheard(one, ASK_UNWATCHED));
  const done = await insert(field, text, secret);
  const still = done && unwatched && !aiming.scrolled && document.getAnimations().length === 0;
  return { ...plan, aimed, done, still, reading: still && query ? look(query) : undefined };
}
