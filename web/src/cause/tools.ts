// The page's WebMCP tools, native or polyfilled. The driver is told once that a document has some, and asks only such
// documents for their list, so that other pages pay nothing.
import { report } from "./channel";
import { enterInput, idle, later } from "./context";
import { listen, prototypeOf, wrap } from "./wrap";

interface Listed {
  name: string;
  description?: string;
  inputSchema?: unknown;
  window?: unknown;
}

/** The current draft has getTools. Earlier polyfills have listTools, and take a tool by name. */
interface Registry {
  getTools?(): Promise<Listed[]>;
  listTools?(): Listed[];
  executeTool(tool: Listed | string, input: unknown): Promise<unknown>;
}

interface Answer {
  refusal?: string;
  output?: string;
  failed?: boolean;
  detail?: string;
}

const maxTools = 500;
const maxOutput = 1 << 20;
const { parse, stringify } = JSON;
const nativeContext = prototypeOf("ModelContext");
const getter = (): unknown => Object.getOwnPropertyDescriptor(prototypeOf("Document") ?? {}, "modelContext")?.get;
const nativeGetter = getter();

let announced = false;
/** The call in progress. Chrome hides what a tool threw, so that is kept here. */
let calling: { name: string; error?: string } | undefined;

function announce(): void {
  if (!announced) report("TOOLS", "", idle);
  announced = true;
}

/** Tells the driver of the tools that no registerTool call has: those of forms and of polyfills. */
export function noticeTools(): void {
  if (announced) return;
  const polyfilled =
    getter() !== nativeGetter || Object.hasOwn(document, "modelContext") || "modelContext" in navigator;
  if (polyfilled || formOf() !== undefined) announce();
}

export function followTools(): void {
  listen(globalThis, "load", noticeTools);
  wrap(nativeContext, "registerTool", (proceed, [tool, ...rest]) => {
    announce();
    const execute = typeof tool === "object" && tool !== null ? Reflect.get(tool, "execute") : undefined;
    if (typeof execute !== "function") return proceed();
    const followed = async (...args: unknown[]): Promise<unknown> => {
      const call = calling?.name === (tool as Listed).name ? calling : undefined;
      if (call) enterInput();
      try {
        return await execute(...args);
      } catch (error) {
        if (call) call.error = message(error);
        throw error;
      }
    };
    const get = (_: object, key: string | symbol): unknown =>
      key === "execute" ? followed : Reflect.get(tool as object, key);
    return proceed([new Proxy({}, { get }), ...rest]);
  });
}

function message(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function formOf(name?: string): HTMLFormElement | undefined {
  // A form's fields shadow its methods.
  const named = (form: Element): string | null => Element.prototype.getAttribute.call(form, "toolname");
  return [...document.getElementsByTagName("form")].find((form) => (name ? named(form) === name : named(form)));
}

const added: Registry[] = [];

/** Adds tools that come before the page's WebMCP ones. */
export function addRegistry(registry: Registry): void {
  added.push(registry);
}

async function registered(): Promise<[Listed, Registry][]> {
  const found = new Map<string, [Listed, Registry]>();
  const registries = [
    ...added,
    Reflect.get(document, "modelContext"),
    Reflect.get(navigator, "modelContextTesting"),
    Reflect.get(navigator, "modelContext"),
  ] as (Registry | undefined)[];
  for (const registry of new Set(registries)) {
    if (typeof registry?.executeTool !== "function") continue;
    try {
      for (const tool of (await registry.getTools?.()) ?? registry.listTools?.() ?? []) {
        const own = tool.window === undefined || tool.window === window; // each frame lists its own
        if (own && !found.has(tool.name)) found.set(tool.name, [tool, registry]);
      }
    } catch {
      // A frame that may not have tools throws.
    }
  }
  return [...found.values()].slice(0, maxTools);
}

/** The tools as JSON. A schema is JSON in a string, so that one which is not valid spoils no other. */
export async function listTools(): Promise<string> {
  return stringify(
    (await registered()).map(([{ name, description, inputSchema }]) => ({
      name: String(name),
      description: String(description ?? "").slice(0, 2000),
      schema: typeof inputSchema === "string" ? inputSchema : stringify(inputSchema),
    })),
  );
}

export async function callTool(name: string, input: string, submit: boolean): Promise<Answer> {
  const [tool, registry] = (await registered()).find(([tool]) => tool.name === name) ?? [];
  if (!tool || !registry) return { refusal: "the page no longer has that tool" };
  const native = nativeContext !== undefined && Object.getPrototypeOf(registry) === nativeContext;
  const call: NonNullable<typeof calling> = { name };
  const over = new AbortController();
  const form = formOf(name);
  const watched = form ? [watchForm(form, registry, submit, over.signal)] : [];
  calling = call;
  enterInput();
  try {
    const running = registry.executeTool(registry.getTools ? tool : name, native ? parse(input) : input);
    return await Promise.race([Promise.resolve(running).then(answerOf), ...watched]);
  } catch (error) {
    return { failed: true, output: call.error ?? message(error) };
  } finally {
    over.abort();
    if (calling === call) calling = undefined;
  }
}

/** Resolves where a form's tool would not answer: the form waits for a person, or it is sent as a navigation. */
function watchForm(form: HTMLFormElement, registry: Registry, submit: boolean, signal: AbortSignal): Promise<Answer> {
  return new Promise((resolve) => {
    const submitted = (event: Event): void => {
      if (event.target === form) later(() => event.defaultPrevented || resolve({}), 0);
    };
    const filled = (): void => {
      if (Element.prototype.hasAttribute.call(form, "toolautosubmit")) return;
      if (!submit) {
        resolve({ detail: "the tool filled in its form and did not send it: check the form, then submit it" });
        return;
      }
      const button = Element.prototype.querySelector.call(form, "button:not([type]), [type=submit]");
      later(() => HTMLFormElement.prototype.requestSubmit.call(form, button as HTMLElement | null), 0);
    };
    addEventListener("submit", submitted, { capture: true, signal });
    for (const target of [window, registry]) {
      if (target instanceof EventTarget) target.addEventListener("toolactivated", filled, { once: true, signal });
    }
  });
}

/** Reads a tool's result, which may be in MCP's form: a list of contents. */
function answerOf(result: unknown): Answer {
  if (result === undefined || result === null || result === "undefined") return {};
  let output = typeof result === "string" ? result : stringify(result);
  let failed = false;
  try {
    const { content, structuredContent, isError } = parse(output);
    if (Array.isArray(content) && content.every((part) => typeof part?.type === "string")) {
      const texts = content.map((part) => (typeof part.text === "string" ? part.text : `(${part.type} left out)`));
      output = texts.join("\n") || (stringify(structuredContent) ?? "");
      failed = isError === true;
    }
  } catch {
    // It is plain text.
  }
  return { output: output.slice(0, maxOutput), failed };
}
