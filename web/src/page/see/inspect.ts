// Everything worth knowing about one control.
import { handleOf } from "../handles";
import { identityOf } from "../identity";
import { clue } from "./caption";
import { colourName } from "./colour";
import { isCovered } from "./cover";
import { faceOf } from "./face";
import { height, width } from "./geometry";
import type { Line, Part } from "./lines";
import { referenced } from "./names";
import { sightOf } from "./sight";
import { stateOf } from "./state";
import { shorten, visibleText } from "./text";

const ATTRIBUTES =
  "type id class name title alt target download pattern minlength maxlength inputmode autocomplete aria-haspopup".split(
    " ",
  );
const LONG = new Set(["value", "options"]);

export function inspect(element: Element): Line[] {
  const identity = identityOf(element);
  const face = faceOf(element);
  const { box, style, inert, scrolls } = sightOf(face ?? element);
  const state = stateOf(element, identity.role, identity.name, { characters: 200_000, options: 10_000 });
  const part: Part = { node: handleOf(element), ...identity, state: state.filter((fact) => !LONG.has(fact.name)) };
  part.unusable = !face ? "hidden" : inert ? "inert" : isCovered(element, face) ? "covered" : undefined;

  const text = visibleText(element, 2000);
  const round = Math.round;
  const facts: [string, string | null | undefined][] = [
    ["element", element.localName],
    [identity.role === "link" ? "href" : "sends its form to", identity.destination],
    ["in the row", identity.context],
    [
      "description",
      referenced(element, "aria-describedby")
        .map((one) => visibleText(one, 300))
        .join(" "),
    ],
    ["looks like", text ? "" : clue(element)],
    ...ATTRIBUTES.map((name): [string, string] => [name, shorten(element.getAttribute(name) ?? "", 200)]),
    ["box", `${round(width(box))}x${round(height(box))} at ${round(box.left)},${round(box.top)}`],
    ["scrolled", scrolls ? `${round(element.scrollTop)} of ${element.scrollHeight - element.clientHeight} pixels` : ""],
    ["colour", colourName(element instanceof SVGElement ? style.fill : style.color)],
    ["background", colourName(style.backgroundColor)],
    ["text", text === identity.name || state.some((fact) => fact.name === "value") ? "" : text],
    ...state.filter((fact) => LONG.has(fact.name)).map((fact): [string, string | undefined] => [fact.name, fact.value]),
  ];
  const rows = facts.flatMap(([name, value]) => (value ? `${name}: ${value}`.split("\n") : []));
  return [{ parts: [part] }, ...rows.map((row): Line => ({ parts: [{ text: row }] }))];
}
