// One task, as a thread of AG-UI. A run of the protocol ends whenever the server needs the page, so a task takes several.
// The protocol's own client would do as well, but it is forty times the size of this panel.
import type { Message, ResumeEntry } from "@ag-ui/client";
import { readEvents } from "../client/sse";
import type { Approval } from "../client/wire";
import { type Review, reviewTool } from "./review";

/** What the panel shows. All of its text may be a model's or a site's. */
export interface Progress {
  phase: "working" | "waiting" | "finished" | "stopped";
  steps: string[];
  review?: Review;
  /** The commit that the server holds, as it would be sent. */
  held?: Approval;
  answer?: string;
}

interface Finished {
  type: "RUN_FINISHED";
  result?: { status: string };
  outcome: { pendingToolCallIds?: string[]; interrupts?: { id: string; metadata: { approval: Approval } }[] };
}

/** The events that the panel reads. */
type AgentEvent =
  | Finished
  | { type: "RUN_ERROR"; message: string }
  | { type: "STEP_FINISHED"; stepName: string }
  | { type: "TOOL_CALL_ARGS"; toolCallId: string; delta: string }
  | { type: "TEXT_MESSAGE_CONTENT"; delta: string };

/** One run of the protocol, through the application's backend. It throws unless the run finishes. */
async function run(input: object, signal: AbortSignal, onEvent: (event: AgentEvent) => void): Promise<Finished> {
  const body = JSON.stringify({ ...input, runId: crypto.randomUUID() });
  const headers = { "Content-Type": "application/json", Accept: "text/event-stream" };
  const response = await fetch("/assistant/agui", { method: "POST", headers, body, signal });
  if (!response.ok || !response.body) {
    throw new Error((await response.json().catch(() => ({}))).error ?? `the server answered ${response.status}`);
  }
  let last: AgentEvent | undefined;
  await readEvents(
    response.body,
    ({ data }) => {
      last = JSON.parse(data) as AgentEvent;
      onEvent(last);
    },
    () => {},
  );
  if (last?.type === "RUN_FINISHED") return last;
  throw new Error(last?.type === "RUN_ERROR" ? last.message : "the connection was lost");
}

/** Shows the requests as the application now has them. If that fails, the list stays until the page is reloaded. */
async function refreshList(): Promise<void> {
  try {
    const page = new DOMParser().parseFromString(await (await fetch("/")).text(), "text/html");
    document.getElementById("requests")?.replaceChildren(...(page.getElementById("requests")?.childNodes ?? []));
  } catch (error) {
    console.warn(error);
  }
}

/** Starts a task at an address, and returns how to stop it. `show` is told of each change. */
export function converse(task: string, url: string, show: (progress: Progress) => void): () => void {
  const hangUp = new AbortController();
  const messages: Message[] = [{ id: crypto.randomUUID(), role: "user", content: task }];
  const input = {
    threadId: crypto.randomUUID(),
    messages,
    tools: [reviewTool],
    forwardedProps: { url, questions: false },
  };
  const calls = new Map<string, string>();
  let progress: Progress = { phase: "working", steps: [] };

  function update(change: Partial<Progress>): void {
    progress = { ...progress, held: undefined, ...change };
    show(progress);
  }

  function take(event: AgentEvent): void {
    if (event.type === "STEP_FINISHED") update({ phase: "working", steps: [...progress.steps, event.stepName] });
    if (event.type === "TOOL_CALL_ARGS") calls.set(event.toolCallId, (calls.get(event.toolCallId) ?? "") + event.delta);
    if (event.type === "TEXT_MESSAGE_CONTENT") update({ answer: (progress.answer ?? "") + event.delta });
  }

  async function carryOn(resume?: ResumeEntry[]): Promise<void> {
    const { outcome, result } = await run({ ...input, resume }, hangUp.signal, take).finally(refreshList);
    const [call] = outcome.pendingToolCallIds ?? [];
    const [interrupt] = outcome.interrupts ?? [];
    if (call) {
      update({ review: JSON.parse(calls.get(call) ?? "") });
      messages.push({ id: crypto.randomUUID(), role: "tool", toolCallId: call, content: "It is on the screen." });
      return carryOn();
    }
    if (interrupt) {
      update({ phase: "waiting", held: interrupt.metadata.approval });
      // A resume with no payload decides nothing: its stream stays open until an approver has.
      return carryOn([{ interruptId: interrupt.id, status: "resolved" }]);
    }
    update({ phase: result?.status === "done" ? "finished" : "stopped" });
  }

  update({});
  carryOn().catch((error: Error) => {
    const cause = hangUp.signal.aborted ? "You stopped it" : `It could not go on: ${error.message}`;
    update({ phase: "stopped", answer: `${cause}. The list shows what had been stored by then.` });
  });
  return () => hangUp.abort();
}
