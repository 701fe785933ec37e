import type { Debuggee } from "./state";

export interface TargetInfo {
  targetId: string;
  type: string;
  url: string;
  title: string;
  openerId?: string;
}

export interface FrameTree {
  frame: { id: string; parentId?: string; url: string };
  childFrames?: FrameTree[];
}

export function send<R = object>(to: Debuggee, method: string, params: object = {}): Promise<R> {
  return chrome.debugger.sendCommand(to, method, params as Record<string, unknown>) as Promise<R>;
}

/** Waits for work that may fail harmlessly, or hang behind a dialog or a busy page. */
export async function attempt<R>(work: Promise<R>, patience = 10_000): Promise<R | undefined> {
  let timer: number | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, patience);
  });
  return Promise.race([work.catch(() => undefined), late]).finally(() => clearTimeout(timer));
}

/** chrome.debugger puts the protocol's error, as JSON, in its own error's message. */
export function protocolError(error: unknown): { code: number; message: string } {
  const text = error instanceof Error ? error.message : String(error);
  try {
    const { code, message } = JSON.parse(text);
    if (typeof code === "number" && typeof message === "string") return { code, message };
  } catch {
    // It is the extension's or Chrome's own wording.
  }
  return { code: -32000, message: text };
}
