/** Whether an element takes an editor's keys through the EditContext API, out of sight behind the lines it draws. */
export function isKeySink(element: Element): boolean {
  if (element.getAttribute("role") !== "textbox" || !Reflect.get(element, "editContext")) return false;
  const { width, height } = element.getBoundingClientRect();
  return width < 5 || height < 5 || Number(getComputedStyle(element).zIndex) < 0;
}
