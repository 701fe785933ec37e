// Undoes a run that could not end itself. When the worker is stopped, Chrome keeps its tabs attached and their requests
// paused. When the user cancels the debugging bar, the pages keep the run's scripts.
import { attempt, send } from "./cdp";
import { lowerFence } from "./fence";
import { sessionName } from "./session";
import { retire } from "./shim";
import { type Debuggee, keep, recall } from "./state";

const refusals = new Set<Promise<unknown>>();

/** Refuses a paused request that no run will answer. */
export function refuseOrphan(source: Debuggee, requestId: string): void {
  const refusal = attempt(send(source, "Fetch.failRequest", { requestId, errorReason: "Aborted" }));
  refusals.add(refusal);
  void refusal.then(() => refusals.delete(refusal));
}

export async function recover(): Promise<void> {
  const traces = await recall("traces");
  if (traces) {
    for (const { source, requestId } of traces.held) refuseOrphan(source, requestId);
    await Promise.all([...refusals]);
    const tabs = traces.debuggees.filter((debuggee) => !debuggee.sessionId);
    await Promise.all(tabs.map((tab) => attempt(chrome.debugger.attach(tab, "1.3"))));
    await Promise.all(traces.debuggees.map((debuggee) => attempt(retireScripts(debuggee, traces.key))));
    await Promise.all(traces.aside.map((tab) => attempt(chrome.tabs.remove(tab))));
    await Promise.all([...refusals]);
    await Promise.all(tabs.map((tab) => attempt(chrome.debugger.detach(tab))));
  }
  await lowerFence();
  await forgetTraces();
}

export async function forgetTraces(): Promise<void> {
  await chrome.storage.session.remove("traces");
  await keep({ working: [] });
}

async function retireScripts(debuggee: Debuggee, key: string): Promise<void> {
  const worlds: number[] = [];
  const collect = (source: chrome.debugger.DebuggerSession, method: string, params?: object): void => {
    if (method === "Runtime.executionContextCreated" && sessionName(source) === sessionName(debuggee)) {
      worlds.push((params as { context: { id: number } }).context.id);
    }
  };
  chrome.debugger.onEvent.addListener(collect);
  try {
    if (debuggee.sessionId) void attempt(send(debuggee, "Debugger.disable")); // a worker may have a breakpoint
    await send(debuggee, "Runtime.disable");
    await send(debuggee, "Runtime.enable");
  } finally {
    chrome.debugger.onEvent.removeListener(collect);
  }
  const expression = retire(key);
  await Promise.allSettled(worlds.map((contextId) => send(debuggee, "Runtime.evaluate", { expression, contextId })));
}
