// What a page's style sheets can make differ between two elements that have the same markup, in the same markup.
import { once } from "../see/pass";

/** Of the styles by which a text is judged: none, only the colours, or any. */
export type Difference = "none" | "paint" | "any";

/** A selector that may go by more than tags and classes. One that ends in a pseudo-element styles no element. */
const PARTICULAR = /[[#+~&]|:(?!root\b)/;
const OF_PSEUDO = /^[^,]*::[\w-]+$/;
const PAINT = /^(color|background)/;
const TRIM =
  /^(border|outline|box-shadow|padding|cursor|font-(weight|style|family)|text-(align|decoration)|vertical-align|(min-|max-)?width|transition)/;
const MAY_STRIKE = /text-decoration[^;]*(line-through|var\(|inherit)/;

/** The declarations of the rules that may apply to one such element and not to the other. */
function* particulars(rules: CSSRuleList, particular: boolean): Generator<CSSStyleDeclaration> {
  for (const rule of rules) {
    if (rule instanceof CSSImportRule && rule.styleSheet) yield* particulars(rule.styleSheet.cssRules, particular);
    if (rule instanceof CSSKeyframesRule || rule instanceof CSSFontFaceRule || rule instanceof CSSPageRule) continue;
    const { selectorText, style, cssRules } = rule as Partial<CSSStyleRule>;
    if (selectorText && OF_PSEUDO.test(selectorText)) continue;
    const everywhere =
      rule instanceof CSSMediaRule || rule instanceof CSSSupportsRule || rule instanceof CSSLayerBlockRule;
    const within = particular || (selectorText ? PARTICULAR.test(selectorText) : !everywhere);
    if (within && style) yield style;
    if (cssRules) yield* particulars(cssRules, within);
  }
}

const inDocument = once((): Difference => {
  if (document.getAnimations().length > 0) return "any";
  let found: Difference = "none";
  try {
    for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) {
      for (const style of particulars(sheet.cssRules, false)) {
        const names = [...style].filter((name) => !TRIM.test(name));
        if (!names.every((name) => PAINT.test(name)) || MAY_STRIKE.test(style.cssText)) return "any";
        if (names.length > 0) found = "paint";
      }
    }
  } catch {
    return "any"; // another origin's rules cannot be read
  }
  return found;
});

export function differenceAround(element: Element): Difference {
  return element.getRootNode() === document ? inDocument() : "any";
}
