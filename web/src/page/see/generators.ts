// Which elements the style sheets give text through ::before or ::after. Asking each element would be too slow.
import { memo } from "./pass";

export type Pseudo = "::before" | "::after";
const PSEUDOS = ["::before", "::after"] as const;

/** Words, figures and signs, as against bullets, arrows and the glyphs of icon fonts. */
export const MEANINGFUL = /[\p{L}\p{N}\p{Sc}%‰°✓✔✗✘✕✖]|^\s*[-−–+()]\s*$/u;

interface Selectors extends Record<Pseudo, string[]> {
  /** Some rules could not be read, as those of another origin cannot. */
  partial: boolean;
}

function mayBeMeaningful(content: string): boolean {
  if (/\b(attr|var|counter)\(/.test(content)) return true;
  return content.startsWith('"') && MEANINGFUL.test(content.replaceAll('"', ""));
}

function gather(rules: CSSRuleList, outer: string, found: Selectors): void {
  for (let i = 0, { length } = rules; i < length; i++) {
    const rule = rules[i] as Partial<
      Pick<CSSStyleRule & CSSImportRule, "selectorText" | "style" | "cssRules" | "styleSheet">
    >;
    const own = rule.selectorText;
    if (own === undefined && rule.styleSheet) add(found, selectorsOf(rule.styleSheet));
    const selector = own === undefined ? outer : outer ? own.replaceAll("&", `:is(${outer})`) : own;
    if (selector.includes("::") && mayBeMeaningful(rule.style?.getPropertyValue("content") ?? "")) {
      // :is() passes over the selectors of a list that end in another pseudo-element.
      for (const pseudo of PSEUDOS)
        if (selector.includes(pseudo)) found[pseudo].push(selector.replaceAll(pseudo, ":where(*)"));
    }
    const inner = rule.cssRules;
    if (inner?.length) gather(inner, selector, found);
  }
}

function add(to: Selectors, from: Selectors): void {
  for (const pseudo of PSEUDOS) to[pseudo] = to[pseudo].concat(from[pseudo]);
  to.partial ||= from.partial;
}

const scanned = new WeakMap<CSSStyleSheet, { count: number; first?: CSSRule; found: Selectors }>();

/** A sheet is read again only if it has gained or lost rules, or they have been replaced. */
function selectorsOf(sheet: CSSStyleSheet): Selectors {
  const found: Selectors = { "::before": [], "::after": [], partial: false };
  try {
    const rules = sheet.cssRules;
    const known = scanned.get(sheet);
    if (known?.count === rules.length && known.first === rules[0]) return known.found;
    gather(rules, "", found);
    scanned.set(sheet, { count: rules.length, first: rules[0], found });
  } catch {
    found.partial = true;
  }
  return found;
}

export interface Generators extends Record<Pseudo, string> {
  partial: boolean;
}

/** For a document or a shadow root, a selector for each pseudo-element, which is "" if no rule gives that any text. */
export const generatorsIn = memo((root: Node): Generators => {
  const all: Selectors = { "::before": [], "::after": [], partial: false };
  if (root instanceof Document || root instanceof ShadowRoot)
    for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) add(all, selectorsOf(sheet));
  const joined = (pseudo: Pseudo): string => (all[pseudo].length > 0 ? `:is(${[...new Set(all[pseudo])]})` : "");
  return { "::before": joined("::before"), "::after": joined("::after"), partial: all.partial };
});
