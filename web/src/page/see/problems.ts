// The signs that something went wrong: snapshot.Problem. A commit counts as rejected when a new one appears, so a
// false alarm costs as much as a miss. Only structure and style are read, never what a message says.
import { selectAll } from "../select";
import { childrenOf, flatContains, flatParent, hasMoreElements } from "../shadow";
import { controlName } from "./caption";
import { invalidField, messagesOf } from "./invalid";
import { declaresInvalid, FIELD, idOf, isNotice, MAX_TEXT, objected, type Problem, QUOTED } from "./marks";
import { messageProblem, redRemark } from "./remarks";
import { controlRole } from "./roles";
import { isVisible, sightOf } from "./sight";
import { OPAQUE, visibleText } from "./text";
import { isSuccess, namedTone } from "./tone";

const MAX_PROBLEMS = 20;
/** How many elements are examined for their marks, and how many for their colour. */
const MAX_CANDIDATES = 200;
const MAX_COLOURED = 600;
/** Above this many elements, the rarer marks are looked for only around forms and in the outer layers. */
const LARGE_PAGE = 5000;

const COMMON = "[role=alert],[aria-invalid=true],[class*=rror]";
const RARE =
  "[role=status],[role$=dialog],[class*=nvalid]," +
  "[aria-live],[aria-errormessage],dialog,[class*=err i],[id*=err i],[class*=danger i],[class*=negative i]," +
  "[class*=critical i],[class*=fail i],[class*=alert i],[class*=toast i],[class*=flash],[class*=message i]," +
  "[class*=notif i],[class*=bg-red-],[data-testid*=error i],[data-error],[data-invalid],[data-type],[data-status]," +
  "[data-state=error],[data-variant],[data-severity],[data-level],[data-kind],[data-tone],[data-color]," +
  "[data-intent],[variant],[severity],[kind]";
/** The problems of the messages that were shown since the last Near query. */
const passing = new Map<number, Problem>();

/** Notes what a message shows now, as it may be gone by the next look. */
export function noteProblems(message: Element): void {
  for (const element of [message, ...message.querySelectorAll("*")].slice(0, 30)) {
    const problem = passing.size < MAX_PROBLEMS && messageProblem(element, element === message);
    if (!problem || problem.unclear) continue;
    passing.set(problem.id, problem);
    return;
  }
}

/** Notes why a field has kept its form from being sent, where the page itself shows nothing. */
export function noteFieldProblem(field: Element, text: string): void {
  passing.set(idOf(field), { field: controlName(field, controlRole(field)) || "a field", text, id: idOf(field) });
}

/** The problems that show in some documents and shadow roots, and those that have come and gone. */
export function findProblems(roots: ParentNode[], forget: boolean): Problem[] {
  const large = hasMoreElements(LARGE_PAGE);
  const marks = large ? COMMON : `${COMMON},${RARE}`;
  const marked = roots.flatMap((root) =>
    candidates(root === document ? selectAll(marks) : [...root.querySelectorAll(marks)]),
  );
  marked.splice(MAX_CANDIDATES);
  if (large) marked.push(...outerLayers().filter(mayReport));
  const beside = besideForms();
  const found = new Map<number, Problem>();
  const told: Element[] = [];
  const all = [...new Set([...marked, ...beside, ...objected])];
  for (const element of all) {
    const field =
      found.size < MAX_PROBLEMS && (element.hasAttributes() || element.matches(FIELD)) && invalidField(element);
    if (!field || found.has(idOf(field))) continue;
    const messages = messagesOf(field, element);
    const text = messages.map((message) => visibleText(message, MAX_TEXT)).join(" ");
    found.set(idOf(field), { field: controlName(field, controlRole(field)), text, id: idOf(field) });
    told.push(...messages);
  }
  // Beside a success, an error may be about a side effect such as an email.
  const praised = marked.some((element) => isSuccess(element) && isNotice(element) && visibleText(element, 10) !== "");
  for (const element of all) {
    if (found.size >= MAX_PROBLEMS || told.some((outer) => flatContains(outer, element))) continue;
    const problem = messageProblem(element, false) ?? (beside.has(element) ? redRemark(element) : undefined);
    if (!problem || (problem.warning && praised) || (found.has(problem.id) && !found.get(problem.id)?.unclear))
      continue;
    found.set(problem.id, praised ? { ...problem, unclear: true } : problem);
    if (!problem.unclear) told.push(element);
  }
  const gone = [...passing.values()].filter((problem) => !found.has(problem.id));
  if (forget) passing.clear();
  return [...gone, ...found.values()].slice(0, MAX_PROBLEMS);
}

/** Messages gather at a page's start and at its end, so a long list is read from both. */
function candidates(list: readonly Element[]): Element[] {
  const reach = MAX_CANDIDATES * 2;
  const found = (list.length > reach * 2 ? [...list.slice(0, reach), ...list.slice(-reach)] : list).filter(mayReport);
  found.splice(MAX_CANDIDATES / 4, found.length - MAX_CANDIDATES / 2);
  return found;
}

/** The elements nearest to the body, without the middle of any long list. */
function outerLayers(): Element[] {
  const found: Element[] = document.body ? [document.body] : [];
  for (const element of found) {
    if (found.length > MAX_COLOURED) break;
    if (element.matches("table,[role=grid],nav")) continue;
    for (let child = element.firstElementChild, left = 20; child && left-- > 0; child = child.nextElementSibling)
      found.push(child);
    if (childrenOf(element).item(20) && element.lastElementChild) found.push(element.lastElementChild);
  }
  return found;
}

function mayReport(element: Element): boolean {
  const marked = declaresInvalid(element) || isNotice(element) || namedTone(element) === "failure";
  return marked && (element.firstChild !== null || element.matches(FIELD)) && element.checkVisibility();
}

/** The elements in and next to the page's forms, in the page's order for each form. A small page is read whole. */
function besideForms(): Set<Element> {
  const found = new Set<Element>();
  const add = (element: Element | null, visits: { left: number }): void => {
    if (!element || found.has(element) || found.size >= MAX_COLOURED || visits.left-- <= 0) return;
    if (element.matches(QUOTED) || sightOf(element).gone) return;
    // A long table or list holds records.
    if (childrenOf(element).item(100) && !element.matches(`form,body,${FIELD}`)) return;
    found.add(element);
    if (OPAQUE.has(element.localName)) return;
    for (const child of childrenOf(element)) add(child, visits);
  };
  if (!hasMoreElements(150)) add(document.body, { left: 150 });
  const forms: Element[] = [];
  for (let index = 0; index < 40; index++) {
    const form = document.forms.item(index);
    if (form && !form.matches("[role=search]") && isVisible(form)) forms.push(form);
  }
  // Fields without a form are found from the one that was used last.
  let group = document.activeElement?.closest("form") ? null : document.activeElement;
  for (let up = 0; group && group !== document.body && up < 4; up++, group = group.parentElement) {
    if (childrenOf(group).item(100)) break;
    if (group.querySelector(FIELD)) forms.unshift(group);
  }
  for (const form of forms.slice(0, 8)) {
    for (let at: Element | null = form, up = 0; at && at !== document.body && up < 3; at = flatParent(at), up++) {
      let [before, after] = [at.previousElementSibling, at.nextElementSibling];
      for (let step = 0; step < 3 - up; step++) {
        for (const neighbour of [before, after]) add(neighbour, { left: 15 });
        [before, after] = [before?.previousElementSibling ?? null, after?.nextElementSibling ?? null];
      }
    }
    add(form, { left: 300 });
  }
  return found;
}
