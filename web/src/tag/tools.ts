// The application's own tools. They are offered beside any that the page has registered through WebMCP.
import { addRegistry } from "../cause/tools";
import { enterAgent } from "./whose";

export interface Tool {
  name: string;
  description?: string;
  /** A JSON Schema. The server checks the model's input against it. */
  inputSchema?: object;
  execute(input: unknown): unknown;
}

const tools = new Map<string, Tool>();

/** Adds a tool, in place of any of the same name, and returns the function that takes it away. */
export function registerTool(tool: Tool): () => void {
  if (typeof tool?.name !== "string" || !/^[\w.-]{1,64}$/.test(tool.name)) {
    throw new TypeError("a tool needs a name of up to 64 letters, digits, dots, hyphens and underscores");
  }
  if (typeof tool.execute !== "function") throw new TypeError(`the tool ${tool.name} needs an execute function`);
  JSON.stringify(tool.inputSchema); // one that is not JSON throws here, and not in the middle of a run
  const { name } = tool;
  tools.set(name, tool);
  return () => void (tools.get(name) === tool && tools.delete(name));
}

export function offerTools(): void {
  addRegistry({
    listTools: () => [...tools.values()],
    async executeTool(name, input) {
      enterAgent();
      return tools.get(String(name))?.execute(JSON.parse(String(input)));
    },
  });
}
