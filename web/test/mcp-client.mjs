// Drives `browseragent mcp` with the official TypeScript client, and prints what it saw as JSON.
// Its argument is {command, args} or {url, token}, with `calls` to make and `answers` to give, in order.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const { command, args, url, token, calls, answers } = JSON.parse(process.argv[2]);
const seen = { questions: [], progress: [], results: [] };

const client = new Client({ name: "typescript-client", version: "1" }, { capabilities: { elicitation: { form: {} } } });
client.setRequestHandler(ElicitRequestSchema, async (request) => {
  seen.questions.push(request.params.message);
  return { action: "accept", content: { approve: answers.shift() } };
});
await client.connect(
  url
    ? new StreamableHTTPClientTransport(new URL(url), {
        requestInit: { headers: { Authorization: `Bearer ${token}` } },
      })
    : new StdioClientTransport({ command, args, env: process.env }),
);
await client.listTools(); // from here on the client checks each result against its tool's output schema
for (const call of calls) {
  const onprogress = ({ message }) => seen.progress.push(message);
  const result = await client.callTool(call, undefined, { onprogress, resetTimeoutOnProgress: true });
  seen.results.push(result.structuredContent);
}
await client.close();
console.log(JSON.stringify(seen));
