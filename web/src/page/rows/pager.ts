// Which control leads to the next page of some rows, and what the page shows of there being more.
import { identityOf } from "../identity";
import { offeredRole } from "../see/affordance";
import { memo } from "../see/pass";
import { isVisible, showsText } from "../see/sight";
import { tidy, visibleText } from "../see/text";
import { flatChildren, flatContains, flatParent } from "../shadow";
import { levelsTo, pathOf, type Source, tagsOf } from "./content";
import { survey } from "./survey";

export interface Pager {
  name: string;
  path: string;
  /** Among the controls that have the same name and path. */
  nth: number;
  /** Where it led on the first page, and that page's own address. */
  to: string;
  from: string;
}

/** The controls outside a source's rows, and in a last row that holds a pager. */
const controls = memo((source: Source): Element[] => {
  const rows = source.elements();
  const inRows = new Set(rows.slice(1, -1));
  const outside = (element: Element | null): boolean =>
    !element || (!inRows.has(element) && outside(flatParent(element)));
  const ends =
    source.kind === "table"
      ? [rows[0], rows.at(-1), source.root.querySelector("tfoot"), source.root.querySelector("caption")]
      : [];
  const own = source.root.localName === "table" ? [] : source.root.querySelectorAll("button,a,[role=button]");
  const candidates = new Set([
    ...survey().elements,
    ...own,
    ...ends.flatMap((end) => [...(end?.querySelectorAll("*") ?? [])]),
  ]);
  return [...candidates].filter((element) => outside(element) && offeredRole(element) && isVisible(element));
});

function isDisabled(control: Element): boolean {
  const marked = [control, flatParent(control)].some((at) =>
    /(^|[\s_-])disabled(\s|$)/i.test(at?.getAttribute("class") ?? ""),
  );
  return marked || control.matches(":disabled") || control.closest("[aria-disabled=true]") !== null;
}

const withoutNumbers = (name: string): string => name.replace(/\d[\d.,]*/g, "0");

function named(source: Source, name: string, path: string): Element[] {
  const all = controls(source).map((control) => ({ control, name: identityOf(control).name }));
  let alike = all.filter((one) => one.name === name);
  if (alike.length === 0 && !isPageNumber(name))
    alike = all.filter((one) => withoutNumbers(one.name) === withoutNumbers(name));
  const placed = alike.filter(({ control }) => tagsOf(pathOf(control)) === tagsOf(path));
  // Elsewhere, such a name is another control's, unless nothing has ever stood in its way.
  const near = alike.filter(({ control }) => isBeside(source, control, path));
  return (placed.length > 0 ? placed : near).map(({ control }) => control);
}

function isBeside({ root }: Source, control: Element, path: string): boolean {
  return tagsOf(path).endsWith(`>${control.localName}`) && levelsTo(root, control) <= 3 && !flatContains(root, control);
}

function isPageNumber(name: string): boolean {
  return /^((go ?to )?page )?\d+$/i.test(name);
}

export function pagerOf(control: Element, source: Source): Pager {
  const [{ name }, path] = [identityOf(control), pathOf(control)];
  const rivals = named(source, name, path);
  const nearest = Math.min(...rivals.map((rival) => levelsTo(source.root, rival)));
  const nth = rivals.filter((rival) => levelsTo(source.root, rival) === nearest).indexOf(control);
  return { name, path, nth: Math.max(nth, 0), to: addressOf(control), from: location.href };
}

function addressOf(control: Element): string {
  const leads = control instanceof HTMLAnchorElement && !/^(#?$|javascript:)/.test(control.getAttribute("href") ?? "");
  return leads ? control.href : "";
}

/** After how many turns a link would be the next page's, if its address is the first one's but for a number. */
function turnOf(control: Element, { to, from }: Pager): number | undefined {
  const address = addressOf(control);
  if (!address || !to) return undefined;
  if (address === from) return -1;
  const [first, its] = [to.split(/(\d+)/), address.split(/(\d+)/)];
  const [at, ...more] = first.flatMap((part, i) => (part === its[i] ? [] : i));
  if (first.length !== its.length || more.length > 0) return undefined;
  if (at === undefined) return 0;
  const step = /(start|offset|skip|from)\W$/i.test(first[at - 1] ?? "") ? Number(first[at]) : 1;
  return at % 2 === 1 ? (Number(its[at]) - Number(first[at])) / step : undefined;
}

const numberIn = (name: string): number => (isPageNumber(name) ? Number(name.replace(/\D/g, "")) : Number.NaN);

/** The control for the next page after some turns, disabled or not. A page's number counts on. */
function successor(pager: Pager, source: Source, turns: number): Element | undefined {
  const name = isPageNumber(pager.name) ? pager.name.replace(/\d+/, `${numberIn(pager.name) + turns}`) : pager.name;
  // Unless its name says where it leads, the control for the previous page may be just like it.
  const rivals = named(source, name, pager.path).filter(
    (rival) => ONWARD.test(name) || isPageNumber(name) || !((turnOf(rival, pager) ?? turns) < turns),
  );
  const nearest = Math.min(...rivals.map((rival) => levelsTo(source.root, rival)));
  const closest = rivals.filter((rival) => levelsTo(source.root, rival) === nearest);
  const same = closest[pager.nth] ?? closest.at(-1);
  if (same) return same;
  const placed = controls(source).filter((control) => tagsOf(pathOf(control)) === tagsOf(pager.path));
  const shortened = (its: string): boolean => ONWARD.test(its) && name.startsWith(`${its} `);
  return (
    placed.find((control) => turnOf(control, pager) === turns) ??
    placed.find((control) => shortened(identityOf(control).name))
  );
}

/** A control beside the rows that seems to lead further, when the one that was followed has gone. */
function further(pager: Pager, source: Source, turns: number): Element | undefined {
  const around = controls(source).filter(
    (control) => tagsOf(pathOf(control)) === tagsOf(pager.path) || isBeside(source, control, pager.path),
  );
  const numbers = around.map((control) => numberIn(identityOf(control).name));
  const lastNumber = numbers.findLastIndex((number) => number > 0);
  return around.find((control, i) => {
    const { name } = identityOf(control);
    if (isDisabled(control) || addressOf(control) === location.href || isInRow(source, control)) return false;
    if ((turnOf(control, pager) ?? turns) < turns) return false;
    const skips = /^(\.\.\.|…|>>)$/.test(name) && i > lastNumber && lastNumber >= 0;
    return skips || leadsOn(control) || (numbers[i] ?? 0) >= numberIn(pager.name) + turns;
  });
}

const COUNTER =
  /\b(page|seite|página|showing|\d[\d,.]* ?(?:[-–—]|to)) ?(\d[\d,.]*) ?(?:of|von|sur|de|out of) (?:about )?(\d+(?:[,.]\d{3})*)/i;

/** The nearest words around the rows such as "Page 3 of 5" or "21–30 of 48", and whether they say that more follow. */
const counterOf = memo((source: Source): { text: string; more: boolean } | undefined => {
  const rows = new Set(source.elements());
  const wordsOf = (node: Node, parent: Element): string => {
    if (node instanceof Text) return /\S/.test(node.data) && showsText(node, parent) ? node.data : "";
    if (!(node instanceof Element) || rows.has(node) || node.matches("tbody,table,[role=rowgroup]")) return "";
    return !holdsRow(node) && node.textContent.length < 2000 ? visibleText(node, 400) : "";
  };
  const holdsRow = (element: Element): boolean =>
    [source.elements()[0], source.elements().at(-1)].some((row) => row && flatContains(element, row));
  for (let at: Element | null = source.root, depth = 0; at && depth < 4; at = flatParent(at), depth++) {
    const parent = at;
    const words = flatChildren(parent).map((node) => wordsOf(node, parent));
    const [text, unit = "", ...numbers] = COUNTER.exec(tidy(words.join(" "))) ?? [];
    const [shown = 0, all = 0] = numbers.map((number) => Number(number.replace(/\D/g, "")));
    // A count of rows may stay as it was while more are added.
    if (text) return { text, more: shown < all && (/^(p|seite)/i.test(unit) || rows.size < all) };
  }
  return undefined;
});

/** The usable control for the next page, what else shows that there are more rows, and whether the page says that there are none. */
export function onward(
  source: Source,
  pager: Pager | undefined,
  turns: number,
): { next?: Element; more: string; final: boolean } {
  const control = pager ? successor(pager, source, turns) : likelyPager(source);
  const next = control && !isDisabled(control) ? control : undefined;
  const counter = counterOf(source);
  if (counter) return { next, more: counter.more ? counter.text : "", final: !counter.more };
  const other = pager && !control ? further(pager, source, turns) : undefined;
  return {
    next,
    more: other ? identityOf(other).name || "a link to the next page" : "",
    final: !!next && addressOf(next) === location.href && location.href !== pager?.from,
  };
}

const ONWARD =
  /^(go to )?(next|older|weiter|nächste|suivant|siguiente|próxim|下一页|次へ|다음)|^(load|show|view|see) (\d+ )?more\b|^more$|^[›»>→]$/i;

const BACKWARD =
  /^(go to )?(prev(ious)?( page)?|newer( \p{L}+)?|vorherige( seite)?|précédent|anterior|上一页|前へ|이전)$/iu;

/** What shows that some rows are not the first: a count of pages or rows, or else a usable control for the page before. */
export function earlier(source: Source): string {
  const counted = counterOf(source)?.text ?? "";
  const first = /^(?:page|seite|página) ?(\d+)|^(\d[\d,.]*) ?(?:[-–—]|to)/i.exec(counted);
  if (first) return Number((first[1] ?? first[2] ?? "").replace(/\D/g, "")) > 1 ? counted : "";
  const back = controls(source).find((control) => {
    const named = BACKWARD.test(identityOf(control).name.replace(/^[‹«<←\s]+/, "")) || control.matches("[rel~=prev]");
    const stays = control instanceof HTMLAnchorElement && control.href === location.href;
    return named && !stays && !isDisabled(control) && !isInRow(source, control);
  });
  return back ? identityOf(back).name || "a link to the previous page" : "";
}

const leadsOn = (control: Element): boolean => control.matches("[rel~=next]") || ONWARD.test(identityOf(control).name);

/** Whether a control is part of the first or the last item. A table's last row may be its pager. */
function isInRow(source: Source, control: Element): boolean {
  const rows = source.elements();
  const isItem = (row: Element): boolean => source.kind === "cards" || row.childElementCount > 1;
  return [rows[0], rows.at(-1)].some((row) => row && isItem(row) && flatContains(row, control));
}

/** The controls that look as if they led to more of these rows. */
export function likelyPagers(source: Source): Element[] {
  return controls(source).filter(
    (control) => leadsOn(control) && !isDisabled(control) && !(source.kind === "cards" && isInRow(source, control)),
  );
}

function likelyPager(source: Source): Element | undefined {
  const second = (control: Element): boolean =>
    numberIn(identityOf(control).name) === 2 && !isDisabled(control) && !isInRow(source, control);
  return likelyPagers(source)[0] ?? controls(source).find(second);
}
