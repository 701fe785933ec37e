// Turns the elements in a scope into lines.
import { handleOf } from "../handles";
import { identityOf } from "../identity";
import { isMarked } from "../private";
import { flatChildren, shadowOf } from "../shadow";
import { actsAlone, contentsOf, offeredRole } from "./affordance";
import { isBrief, MAX_NAME } from "./caption";
import { cellText } from "./cell";
import { beginsRow, holdsCells, labelledRows, leadsWithFloat } from "./columns";
import { isCovered, veil } from "./cover";
import { depiction, mayDrawText } from "./depiction";
import { diagram } from "./diagram";
import { addFact, addHint } from "./distinguish";
import { asDrawn, drawnAround } from "./drawn";
import { inRowOrder, isSpacedCode } from "./editors";
import { faceOf, unlitSegments } from "./face";
import { isStruck, jointBefore, STRUCK } from "./figures";
import { type Box, height, textBox, width } from "./geometry";
import { groupsLaterCells, isCell, isNumberCopy, mergedSlots } from "./grid";
import { mayHideRoot } from "./hosts";
import { isCaptcha } from "./landmarks";
import { type Format, Lines, type Part } from "./lines";
import { isBusy } from "./loading";
import { watch } from "./messages";
import { accessibleName } from "./names";
import { itemNumber, stacksUpwards } from "./order";
import { controlRole, FIELDS, isNativeField, isPassword, SELF_CONTAINED } from "./roles";
import { hidesActions, isRepeated } from "./rows";
import { isHeader, remoteness, type Scope } from "./scope";
import { isVisible, type Sight, showsText, sightOf } from "./sight";
import { type Detail, stateOf } from "./state";
import { fold, hasWords, OPAQUE, shorten, tidy, visibleText } from "./text";
import { drawsToggle, repeatsInput } from "./twins";

export interface Plan {
  scope: Scope;
  /** The part of this frame that is on the screen. */
  view: Box;
  detail: Detail;
  /** Measure each line's distance from the view. */
  measure?: boolean;
  /** Lines to keep whatever else is cut, and whether they go first. */
  pressing?: Map<Element, "first" | "in place">;
  /** Number the items and cards that lines belong to. */
  group?: boolean;
  /** Stop after about this many characters. */
  limit?: number;
}

/** What an element's surroundings mean for it. */
interface Setting {
  /** Its text has been given already, as a control's name. */
  said?: boolean;
  /** The role of the control around it. */
  within?: string;
  /** It shares one line with its neighbours, as in a table row. */
  inline?: boolean;
  pressing?: boolean;
  /** It is in text that is struck out. */
  struck?: boolean;
  /** The row around it if that has merged cells, and the first of its columns that is still to be given. */
  row?: { element: Element; slots: (Element | undefined)[]; next: number };
  lists: number;
}

const MAX_SUSPECTS = 40;
const MAX_REPEATED = 40;

export class Walk {
  readonly lines = new Lines();
  readonly offered = new Map<Element, Part>();
  readonly headings = new Set<Element>();
  readonly suspects: Element[] = [];
  readonly busy: Element[] = [];
  password = false;
  captcha = false;
  drawn = false;
  /** The element before which the limit was reached. */
  stoppedAt?: Element;
  private groups = 0;

  constructor(private readonly plan: Plan) {
    if (document.documentElement) this.element(document.documentElement, { lists: 0 });
  }

  private distance(box: Box, port: Box | undefined, setting: Setting): number {
    if (setting.pressing) return -1;
    return this.plan.measure ? remoteness(box, port, this.plan.view) : 0;
  }

  private element(element: Element, outer: Setting): void {
    const sight = sightOf(element);
    const tag = element.localName;
    if (sight.gone) {
      if (isNativeField(element) || tag === "area") this.control(element, outer);
      else if (outer.inline && isCell(element) && isMarked(element)) {
        // The cells after it have to stay under their headers.
        this.cell(element, outer);
        this.lines.text("(private)", this.distance(element.getBoundingClientRect(), sight.room.port, outer));
      } else for (const segment of unlitSegments(element)) this.control(segment, { ...outer });
      return;
    }
    if (isNumberCopy(element)) return;
    if (tag === "br") {
      if (outer.inline || outer.said) this.lines.space();
      else this.lines.end();
      return;
    }
    this.captcha ||= isCaptcha(element);
    this.drawn ||= mayDrawText(element) || (tag === "iframe" && offeredRole(element) === "pdf");
    if (isBusy(element)) this.busy.push(element);
    const shadow = shadowOf(element);
    if (shadow) watch(shadow);
    else if (this.suspects.length < MAX_SUSPECTS && mayHideRoot(element)) this.suspects.push(element);
    if (tag === "iframe" || tag === "frame" || tag === "object" || tag === "embed") {
      if (offeredRole(element) === "pdf") {
        this.lines.end();
        this.offer(element, element, outer);
      }
      this.frame(element, sight, outer);
      return;
    }
    const { lines } = this;
    const setting = { ...outer };
    const before = lines.format;
    const format = this.formatOf(element, sight, setting);
    const flows = /^(inline|contents|ruby|math)/.test(sight.display) && tag !== "text";
    const breaks = (!flows || !!format?.urgent) && !outer.inline && (!outer.said || !setting.said);
    const apart = (): void => {
      if (breaks) lines.end();
      else if (!flows || (sight.display !== "inline" && sight.display !== "contents")) lines.space();
    };
    apart();
    if (format) lines.format = format;
    if (outer.inline && (isCell(element) || (sight.display !== "inline" && !outer.row && groupsLaterCells(element))))
      this.cell(element, outer);
    if (this.plan.pressing?.get(element) === "first") this.announce(element);

    const number = tag === "li" && !setting.said ? itemNumber(element) : "";
    if (number) lines.mark(number);
    const enter = this.control(element, setting);
    const depicted = setting.said || this.offered.has(element) ? "" : depiction(element);
    if (depicted) lines.text(` (${depicted}) `, this.distance(sight.box, sight.room.port, setting));
    const struck = !setting.said && !setting.struck && isStruck(element);
    setting.struck ||= struck;
    if (struck) lines.mark(STRUCK);
    const added = setting.said || depicted ? undefined : drawnAround(element);
    if (added?.before) lines.text(added.before, this.distance(sight.box, sight.room.port, setting));
    if (enter && !OPAQUE.has(tag)) this.children(element, setting);
    if (added?.after) lines.text(added.after, this.distance(sight.box, sight.room.port, setting));
    if (struck) lines.unmark(STRUCK);
    if (number) lines.mark("");
    if (setting.row && element === setting.row.element) this.merged(setting, setting.row.slots.length);
    const drawn = tag === "svg" && !setting.said ? diagram(element) : "";
    if (drawn) lines.text(` (${drawn}) `, this.distance(sight.box, sight.room.port, setting));
    if (format?.kind === "row" && hidesActions(element))
      lines.text(" (hover for more)", this.distance(sight.box, sight.room.port, setting));
    apart();
    lines.format = before;
  }

  private cell(cell: Element, setting: Setting): void {
    const { row } = setting;
    const column = row?.slots.indexOf(cell) ?? -1;
    if (row && column >= row.next) {
      this.merged(setting, column);
      row.next++;
    }
    const first = column < 0 ? !cell.previousElementSibling : column === 0;
    this.lines.cell(first);
  }

  /** Says again, in each column up to a given one, what the merged cell that covers it holds. */
  private merged(setting: Setting, upTo: number): void {
    for (const { row } = setting; row && row.next < upTo; row.next++) {
      const cell = row.slots[row.next];
      const { box, room } = sightOf(row.element);
      this.lines.cell(row.next === 0);
      if (cell) this.lines.text(shorten(cellText(cell), MAX_REPEATED), this.distance(box, room.port, setting));
    }
  }

  /** The format of an element's lines if it has its own. It also changes the setting for what is inside. */
  private formatOf(element: Element, sight: Sight, setting: Setting): Format | undefined {
    const { format: outer } = this.lines;
    const tag = element.localName;
    const role = element.getAttribute("role") ?? "";
    let format: Format | undefined;
    const pressing = this.plan.pressing?.get(element);
    if (pressing) setting.pressing = true;
    if (pressing === "first") format = { urgent: true };
    if (SELF_CONTAINED.has(role) && !FIELDS.has(role)) Object.assign(setting, { said: false, within: undefined });
    if (tag === "label" && namesItsControl(element as HTMLLabelElement)) setting.said = true;
    if (sight.display === "inline" || setting.inline) return format;

    if (/^h[1-6]$/.test(tag) || role === "heading") {
      format = {
        ...outer,
        ...format,
        kind: "heading",
        level: Number(element.getAttribute("aria-level") ?? tag[1]) | 0 || 2, // the driver takes only an integer
      };
      this.headings.add(element);
      setting.inline = true;
    } else if (
      (tag === "tr" || role === "row") &&
      height(sight.box) < 400 &&
      !element.querySelector("table,iframe,h1,h2")
    ) {
      format = { ...outer, ...format, kind: isHeader(element) ? "header" : "row" };
      const slots = mergedSlots(element);
      setting.row = slots && { element, slots, next: 0 };
      setting.inline = true;
      setting.pressing ||=
        format.kind === "header" &&
        this.plan.measure &&
        this.isInView(element.closest("table,[role=grid],[role=table]"));
    } else if (tag === "li" || role === "listitem" || role === "treeitem") {
      format = { ...outer, ...format, kind: "item", level: ++setting.lists };
    } else if (height(sight.box) <= 56 && sight.display.endsWith("flex") && sight.style.flexDirection === "row") {
      setting.inline = !element.querySelector("ul,ol,h1,h2,h3,[role=menu],[role=listbox],[role=dialog],dialog");
    } else if (leadsWithFloat(element)) setting.inline = true;
    if (this.plan.group && !outer.group && height(sight.box) < 500 && tag !== "p" && isRepeated(element)) {
      format = { ...(format ?? outer), group: ++this.groups };
    }
    return format;
  }

  private isInView(element: Element | null): boolean {
    return !!element && remoteness(sightOf(element).box, sightOf(element).room.port, this.plan.view) === 0;
  }

  private announce(element: Element): void {
    const kind = element.matches("dialog,[role$=dialog],[aria-modal]") || element === veil() ? "dialog" : "new message";
    const name = shorten(accessibleName(element).text, 80);
    this.lines.whole({
      kind: "remark",
      urgent: true,
      distance: -1,
      parts: [{ text: name ? `${kind}: ${name}` : kind }],
    });
  }

  private children(element: Element, setting: Setting): void {
    const { lines, plan } = this;
    const rows = setting.said || setting.row ? undefined : labelledRows(element);
    if (rows) {
      for (const row of rows) this.drawnRow(row, setting);
      return;
    }
    const cells = !setting.said && holdsCells(element);
    const children = inRowOrder(plan.scope.children(element));
    // A reading in parts goes on from where it stopped in the document, so it keeps the document's order.
    for (const child of !plan.limit && stacksUpwards(element) ? children.toReversed() : children) {
      if (this.stoppedAt) return;
      if (child === null) {
        if (!setting.inline && !setting.said) lines.whole({ kind: "gap", urgent: lines.format.urgent });
      } else if (child.nodeType === Node.TEXT_NODE) {
        if (!setting.said) this.text(child as Text, element, setting);
      } else if (child.nodeType === Node.ELEMENT_NODE) {
        if (plan.limit && lines.characters > plan.limit && !setting.inline) this.stoppedAt = child as Element;
        else if (cells) this.drawnCell(child as Element, setting);
        else this.element(child as Element, setting);
      }
    }
  }

  private drawnRow(cells: Element[], setting: Setting): void {
    this.lines.end();
    cells.forEach((cell, i) => {
      this.lines.cell(i === 0);
      this.element(cell, { ...setting, inline: true });
    });
    this.lines.end();
  }

  private drawnCell(cell: Element, setting: Setting): void {
    const first = beginsRow(cell);
    if (first && !setting.inline) this.lines.end();
    this.lines.cell(first);
    this.element(cell, { ...setting, inline: true });
  }

  private text(node: Text, parent: Element, setting: Setting): void {
    const { lines, plan } = this;
    const { style, inner, box } = sightOf(parent);
    const blank = !/\S/.test(node.data);
    if (!setting.inline && isSpacedCode(node.data, style) && (blank || showsText(node, parent))) {
      lines.text(shorten(node.data, 4000).replaceAll("\u00a0", " "), this.distance(box, inner.port, setting), true);
      return;
    }
    if (blank && !parent.closest("pre")) {
      lines.space();
      return;
    }
    if (!blank && !showsText(node, parent)) return;
    const [from, to] = plan.scope.stretch?.(node) ?? [0, node.length];
    const data = asDrawn(node, parent, node.data.slice(from, to)).replace(/[\ue000-\uf8ff\u00ad]/g, "");
    const where = plan.measure && height(box) > 100 && !blank ? textBox(node, from, Math.max(from, to)) : box;
    const joint = jointBefore(node, parent);
    if (joint) {
      lines.attach(joint + data.trim());
      if (/\s$/.test(data)) lines.space();
      return;
    }
    if (from > 0) lines.whole({ kind: "gap" });
    if (setting.inline || !/\n|\s\s|^\s+$/.test(data) || style.whiteSpaceCollapse === "collapse") {
      lines.text(data.replace(/\s+/g, " ") + (to < node.length ? "…" : ""), this.distance(where, inner.port, setting));
    } else {
      const rows = data.split("\n");
      rows.forEach((row, i) => {
        const top = where.top + (height(where) * i) / rows.length;
        if (i > 0) lines.end();
        const cut = i === rows.length - 1 && to < node.length ? "…" : "";
        lines.text(row + cut, this.distance({ ...where, top, bottom: top + 16 }, inner.port, setting), true);
      });
    }
    if (to < node.length) lines.whole({ kind: "gap" });
  }

  /** Offers an element if it is a control, and says whether its children have more to give. */
  private control(element: Element, setting: Setting): boolean {
    // An input that is hidden elsewhere is offered where its label draws it.
    const drawn = element.localName === "label" ? (element as HTMLLabelElement).control : null;
    if (drawn && faceOf(drawn) === element) {
      this.offer(drawn, element, setting);
      return true;
    }
    const role = offeredRole(element) || (this.isFoundText(element, setting) ? "text" : "");
    const face = role ? faceOf(element) : undefined;
    if (!face || (face !== element && face.localName === "label" && (face as HTMLLabelElement).control === element))
      return true;
    const semantic = controlRole(element) !== "";
    if (semantic ? repeatsInput(element) : drawsToggle(element)) {
      setting.said ||= !element.textContent.trim(); // its icon would only say the input's state again
      return true;
    }
    const { scrolls } = sightOf(element);
    if (!semantic && setting.within && !scrolls && (/^(button|link)$/.test(setting.within) || !actsAlone(element)))
      return true;
    // What only looks clickable, and cannot be clicked, is text.
    if (!semantic && (sightOf(element).inert || isCovered(element, face))) return true;
    const part = this.offer(element, face, setting);

    if (FIELDS.has(role)) {
      if (!part.state?.some((fact) => fact.name === "value" && fact.value?.endsWith("…") && !isNativeField(element)))
        setting.said = true;
      setting.within = "button";
    } else if (semantic || !(scrolls || role === "dropzone" || role === "canvas")) {
      const named = accessibleName(element);
      const brief = semantic ? named.from !== "content" || named.text.length <= MAX_NAME : isBrief(element);
      const text =
        semantic && named.from === "content" ? "" : visibleText(element, MAX_NAME, (inner) => !!controlRole(inner));
      setting.said = brief && text.length < MAX_NAME;
      if (setting.said && hasWords(text) && !fold(part.name ?? "").includes(fold(text))) addFact(part, "text", text);
      if (setting.said) setting.within = role;
      else this.lines.space();
    } else {
      setting.said = part.name !== "" && part.name === visibleText(element, 60);
      if (!setting.inline) this.lines.end();
    }
    return !setting.said || element.firstElementChild !== null || shadowOf(element) !== undefined;
  }

  /** A search gives a ref to the text it finds, for the listeners that nothing reveals, unless a control is at hand. */
  private isFoundText(element: Element, setting: Setting): boolean {
    const { needle } = this.plan.detail;
    if (!needle || setting.said || setting.within || element === document.body) return false;
    const holds = (node: Node): boolean =>
      node instanceof Text && fold(node.data).includes(needle) && showsText(node, element);
    if (!flatChildren(element).some(holds) || element.textContent.length > MAX_NAME) return false;
    return !contentsOf(element.closest("tr,li,p,label") ?? element).controls;
  }

  private offer(element: Element, face: Element, setting: Setting): Part {
    const identity = identityOf(element);
    const { box, room, inert } = sightOf(face);
    const part: Part = { node: handleOf(element), ...identity };
    if (inert) part.unusable = "inert";
    else if (controlRole(element) && isCovered(element, face)) part.unusable = "covered";
    const state = stateOf(element, identity.role, identity.name, this.plan.detail).filter(
      (fact) => !part.unusable || fact.name === "value" || fact.name === "checked",
    );
    if (state.length > 0) part.state = state;
    if (identity.name !== "" && !hasWords(identity.name)) addHint(element, part);
    this.password ||= isPassword(element);
    this.offered.set(element, part);
    this.lines.control(part, this.distance(box, room.port, setting));
    return part;
  }

  private frame(element: Element, sight: Sight, setting: Setting): void {
    if (!isVisible(element)) return;
    const { box, room } = sight;
    const { view } = this.plan;
    const scale = width(box) / ((element as HTMLElement).offsetWidth || 1) || 1;
    const shown = {
      left: (view.left - box.left) / scale,
      top: (view.top - box.top) / scale,
      right: (view.right - box.left) / scale,
      bottom: (view.bottom - box.top) / scale,
    };
    const corner = [box.left + element.clientLeft, box.top + element.clientTop].map(Math.round);
    const unusable = sight.inert ? "inert" : isCovered(element, element) ? "covered" : undefined;
    this.lines.whole({
      urgent: this.lines.format.urgent,
      distance: this.distance(box, room.port, setting),
      parts: [{ text: shorten(tidy(accessibleName(element).text), 80) }],
      frame: { node: handleOf(element), view: shown, corner, unusable },
    });
  }
}

/** Whether a label's text will be shown as its control's name. */
function namesItsControl(label: HTMLLabelElement): boolean {
  if (!label.control || !controlRole(label.control) || !faceOf(label.control)) return false;
  const { text, from } = accessibleName(label.control);
  return text.length <= MAX_NAME && (from === "label" || text === visibleText(label, MAX_NAME));
}
