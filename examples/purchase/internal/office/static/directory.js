// The directory's WebMCP tool.
document.modelContext?.registerTool({
  name: "find_supplier",
  description: "Find suppliers by name. Gives each one's number and status.",
  inputSchema: { type: "object", required: ["name"], properties: { name: { type: "string" } } },
  annotations: { readOnlyHint: true },
  execute: async ({ name }) => (await fetch(`/api/suppliers?${new URLSearchParams({ name })}`)).text(),
});
