// Answers a snapshot.Query for this frame.

import { noteSeen } from "../act/rewritten";
import { lineage } from "../act/tree";
import { elementOf, handleOf } from "../handles";
import { type Reading, readRows } from "../rows/read";
import { holdsSecret, type Private, privateFields, readableCookies } from "../secret";
import { flatParent, hasMoreElements, pageScroller } from "../shadow";
import { veil } from "./cover";
import { type Description, describeNextField } from "./describe";
import { distinguish } from "./distinguish";
import { type Box, height, intersect } from "./geometry";
import { inspect } from "./inspect";
import { dialogsAndAlerts, outline } from "./landmarks";
import type { Line } from "./lines";
import { refreshHints } from "./listeners";
import { signsOfLoading } from "./loading";
import type { Problem } from "./marks";
import { takeMessages, watch, watchedRoots } from "./messages";
import { beginPass } from "./pass";
import { findProblems } from "./problems";
import { controlRole, FIELDS } from "./roles";
import { around, everything, only } from "./scope";
import { blockAround, candidates } from "./search";
import { modalDialog, sightOf, viewport } from "./sight";
import { addTestIds } from "./testids";
import { encode, fold, tidy, visibleText } from "./text";
import { hiddenForms } from "./unsent";
import { type Plan, Walk } from "./walk";

export interface Query {
  reach: "near" | "full" | "find" | "read" | "inspect" | "rows";
  text: string;
  node: number;
  part: number;
  budget: number;
  pager?: boolean;
  /** The screen in this frame's coordinates; missing in the top frame. */
  view?: Box;
  /** Whether to report the cookies, so that they can be hidden. */
  cookies?: boolean;
  /** Whether to describe the field after the focused one. */
  next?: boolean;
}

interface Answer {
  url: string;
  title: string;
  type?: string;
  lines: Line[];
  scroll?: { above: number; viewport: number; below: number };
  messages?: string[];
  problems?: Problem[];
  hiddenForms?: string[][];
  password?: boolean;
  private?: Private[];
  cookies?: string;
  captcha?: boolean;
  /** It has a canvas or a large picture. */
  drawn?: boolean;
  loading?: string[];
  omitted?: number;
  share?: number;
  table?: Reading;
  next?: Description;
  /** The element asked about has left the page. */
  missing?: boolean;
  /** The page's scripts ran before the hooks did, so the driver has to look for listeners. */
  unhooked?: boolean;
  /** Elements that may have a closed shadow root that no script attached. */
  suspects?: number[];
}

/** Above this many elements, a search or a reading does not walk the whole page. */
const LARGE_PAGE = 4000;
const MAX_ELEMENTS = 300_000;
/** No token stands for more characters than this, on average over a part. */
const CHARACTERS_PER_TOKEN = 8;

let swept = false;

export function look(query: Query): string {
  beginPass();
  const unhooked = !refreshHints() && !swept;
  swept = true;
  watch(document);
  const type = /html|svg|^image/.test(document.contentType) ? undefined : document.contentType;
  const answer: Answer = { url: location.href, title: document.title.slice(0, 300), type, lines: [], unhooked };
  const element = query.node ? elementOf(query.node) : undefined;
  if (query.node && !element) answer.missing = true;
  else if (query.reach === "rows") Object.assign(answer, readRows(query, element));
  else if (element && (query.reach === "inspect" || FIELDS.has(controlRole(element)))) answer.lines = inspect(element);
  else if (document.documentElement) gather(query, element, answer);
  answer.private = privateFields();
  if (query.cookies) answer.cookies = readableCookies();
  beginPass();
  return encode(answer);
}

function gather(query: Query, element: Element | undefined, answer: Answer): void {
  const view = query.view ? clamp(query.view) : viewport();
  const plan: Plan = { scope: everything, view, detail: { characters: 300, options: 24 } };
  if (query.reach === "near") {
    planNear(plan, query, answer);
  } else if (query.reach === "find") {
    plan.group = true;
    plan.detail.needle = fold(query.text);
    if (plan.detail.needle && hasMoreElements(LARGE_PAGE)) {
      const { blocks, omitted } = candidates(plan.detail.needle);
      plan.scope = only(blocks);
      answer.omitted = omitted;
    }
  } else if (query.reach === "full" && hasMoreElements(MAX_ELEMENTS)) {
    // Leaving a part out would let a check for absent text pass wrongly.
    throw `the page has more than ${MAX_ELEMENTS} elements, the limit for reading it whole: use find or read`;
  } else {
    plan.detail = { characters: 2000, options: 60 };
    if (element) plan.scope = only([readable(element)]);
    if (query.reach === "read" && hasMoreElements(LARGE_PAGE * 4)) {
      plan.limit = (Math.max(query.part, 1) + 1) * query.budget * CHARACTERS_PER_TOKEN;
    }
  }
  const walk = new Walk(plan);
  distinguish(walk.offered);
  if (query.reach === "full") addTestIds(walk.offered);
  Object.assign(answer, { lines: walk.lines.all, password: walk.password, captcha: walk.captcha, drawn: walk.drawn });
  if (query.reach === "near" || query.reach === "full")
    answer.problems = findProblems(watchedRoots(), query.reach === "near");
  if (query.reach === "near") answer.loading = signsOfLoading(answer.lines, walk.busy);
  if (query.reach === "near" && query.next) answer.next = describeNextField([...walk.offered.keys()]);
  answer.hiddenForms = hiddenForms();
  answer.suspects = walk.suspects.map(handleOf);
  if (walk.stoppedAt) answer.share = shareBefore(walk.stoppedAt);
  if (query.reach === "near" && !query.view && answer.lines.some((line) => line.kind === "gap")) {
    const { above, below } = outline((heading) => walk.headings.has(heading));
    answer.lines = [...above, ...answer.lines, ...below];
  }
  const selected = query.reach === "near" ? selection() : "";
  if (selected) answer.lines.push({ kind: "remark", distance: 0, parts: [{ text: `selected text: ${selected}` }] });
  const root = pageScroller();
  const above = Math.round(Math.abs(root.scrollTop));
  answer.scroll = { above, viewport: innerHeight, below: Math.max(root.scrollHeight - innerHeight - above, 0) };
}

/** The two ends of the text that is highlighted on the page or in an editor. A field's selection is not shown. */
function selection(): string {
  const chosen = getSelection();
  const holder = chosen?.isCollapsed === false ? chosen.getRangeAt(0).commonAncestorContainer : undefined;
  const element = holder instanceof Element ? holder : holder?.parentElement;
  if (!chosen || !element || lineage(element).some(holdsSecret)) return "";
  const text = tidy(chosen.toString());
  // The selection takes in text that nobody can see, so only what the page shows is repeated.
  if (!text || !fold(visibleText(element, 5000)).includes(fold(text))) return text && "(a part of the page)";
  return text.length > 120 ? `${text.slice(0, 60)}… …${text.slice(-60)}` : text;
}

/** The part of this frame that is on the screen or, if none is, the edge that is nearest to it. */
function clamp(screen: Box): Box {
  const shown = intersect(screen, viewport());
  const top = Math.min(shown.top, innerHeight);
  return { ...viewport(), top, bottom: Math.max(shown.bottom, top) };
}

function planNear(plan: Plan, query: Query, answer: Answer): void {
  const { dialogs, alerts } = dialogsAndAlerts();
  const { gone, fresh } = takeMessages(alerts);
  answer.messages = gone;
  noteSeen();
  plan.measure = true;
  plan.pressing = new Map();
  for (const message of fresh) {
    plan.pressing.set(message, height(intersect(sightOf(message).box, plan.view)) > 0 ? "in place" : "first");
  }
  for (const dialog of dialogs) plan.pressing.set(dialog, "first");
  // A sparse page is read further, as the budget has room for it. Behind a dialog nothing can be used.
  const blocked = dialogs.length > 0 && (modalDialog() || veil());
  const sparse = !hasMoreElements(query.budget / 5);
  if (sparse) plan.detail.characters = Math.max(Math.floor(query.budget / 3), plan.detail.characters);
  const reach = blocked ? 0 : query.budget * (sparse ? 3 : 0.3);
  plan.scope = around(plan.view, reach, [...plan.pressing.keys()]);
}

/** What `read` gives for a ref: a container's content, or the item or section around a small control. */
function readable(element: Element): Element {
  if (sightOf(element).scrolls || element.textContent.length > 200) return element;
  const block = blockAround(element);
  if (block.textContent.trim() !== element.textContent.trim()) return block;
  return block.closest("section,article,form,dialog,main") ?? flatParent(block) ?? block;
}

/** About how much of the page comes before an element. */
function shareBefore(element: Element): number {
  const { box, room } = sightOf(sightOf(element).laidOut ? element : (element.previousElementSibling ?? element));
  return Math.min(Math.max((box.top - room.reach.top) / (height(room.reach) || 1), 0.0001), 0.99);
}
