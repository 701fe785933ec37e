// Roles as HTML and ARIA give them.
import { flagsOf } from "./listeners";
import { memo } from "./pass";
import { CLICK, PRESS } from "./signals";

const words = (list: string): ReadonlySet<string> => new Set(list.split(" "));

/** Controls that take their name from their content. */
export const LABELLED_BY_CONTENT = words(
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem",
);
/** Controls that hold a value. */
export const FIELDS = words("textbox searchbox combobox slider spinbutton");
/** Roles whose content is no part of the name of a control around them. */
export const SELF_CONTAINED = words(
  "alert alertdialog application article banner combobox complementary contentinfo dialog document feed figure form " +
    "grid group listbox log main marquee menu menubar meter navigation note progressbar radiogroup scrollbar search " +
    "separator slider spinbutton status table tablist tabpanel textbox timer toolbar tree treegrid",
);
const STRUCTURES = words("cell columnheader gridcell heading img image list listitem region row rowheader tooltip");
const LINKS = words("doc-backlink doc-biblioref doc-glossref doc-noteref");

const INPUT_ROLES: Readonly<Record<string, string>> = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  hidden: "",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};

/** The role that an element's role attribute gives it, or "". */
export function explicitRole(element: Element): string {
  const attribute = element.getAttribute("role");
  for (const role of attribute ? attribute.toLowerCase().split(/\s+/) : []) {
    if (LINKS.has(role)) return "link";
    if (LABELLED_BY_CONTENT.has(role) || FIELDS.has(role) || SELF_CONTAINED.has(role) || STRUCTURES.has(role))
      return role;
  }
  return "";
}

function nativeRole(element: Element): string {
  switch (element.localName) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("xlink:href") || flagsOf(element) & (CLICK | PRESS)
        ? "link"
        : "";
    case "button":
      return "button";
    case "summary":
      return element.parentElement?.localName === "details" ? "button" : "";
    case "textarea":
      return "textbox";
    case "select": {
      const select = element as HTMLSelectElement;
      return select.size > 1 || (select.multiple && select.size !== 1) ? "listbox" : "combobox";
    }
    case "input": {
      const input = element as HTMLInputElement;
      const role = INPUT_ROLES[input.type] ?? "textbox";
      return input.list && /^(text|search|url|tel|email|number)$/.test(input.type) ? "combobox" : role;
    }
  }
  return isEditingHost(element) ? "textbox" : "";
}

export function isEditingHost(element: Element): boolean {
  const body = element.localName === "body";
  if ((!body && !element.hasAttribute("contenteditable")) || !(element as HTMLElement).isContentEditable) return false;
  return body || !element.parentElement?.isContentEditable;
}

/** The role of an element that HTML or ARIA makes a control, or "". */
export const controlRole = memo((element: Element): string => {
  const explicit = explicitRole(element);
  if (LABELLED_BY_CONTENT.has(explicit) || FIELDS.has(explicit)) return explicit;
  const native = nativeRole(element);
  return native && (explicit || native);
});

type NativeField = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export function isNativeField(element: Element): element is NativeField {
  const tag = element.localName;
  return (tag === "input" || tag === "textarea" || tag === "select") && element instanceof HTMLElement;
}

const passwords = new WeakSet<Element>();

const ORDINARY = /address|street|city|zip|postal|country|search|phone|e-?mail|name|date|title|company/i;

/** Pages also say "new-password" of a list or an address, only to keep the browser from filling it in. */
const passesForPassword = memo(
  (input: HTMLInputElement): boolean =>
    getComputedStyle(input).getPropertyValue("-webkit-text-security") !== "none" || declaresPassword(input),
);

function declaresPassword(input: HTMLInputElement): boolean {
  if (!input.autocomplete.includes("new-password")) return input.autocomplete.includes("current-password");
  if (input.type !== "text" || input.matches("[role=combobox],[role=searchbox],[list],[aria-autocomplete=list]"))
    return false;
  const label = input.getAttribute("aria-label") ?? input.labels?.[0]?.textContent ?? input.placeholder;
  const names = `${label} ${input.name} ${input.id}`;
  return !ORDINARY.test(names) || /pass|pwd|secret|key|token/i.test(names);
}

/** Whether a field holds a password. It still does after a "show password" button has changed its type. */
export function isPassword(element: Element): boolean {
  if (element.localName !== "input" || !(element instanceof HTMLInputElement)) return false;
  if (element.type === "password" || passesForPassword(element)) passwords.add(element);
  return passwords.has(element);
}
