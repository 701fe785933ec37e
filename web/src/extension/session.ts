import { attempt, send, type TargetInfo } from "./cdp";
import type { Debuggee } from "./state";

/** A tab of the run. */
export interface Tab {
  id: number;
  /** The origin that the user granted it at. A tab that the run opened has none. */
  granted?: string;
  /** It was opened in the background, for the driver's own use. */
  aside?: boolean;
  /** Its history from before the run, which is none of the run's business. */
  past: Set<number>;
  /** What is to be done once the driver has set it up. */
  ready?: () => void;
}

export function sessionName(debuggee: { tabId?: number; sessionId?: string }): string {
  return debuggee.sessionId ?? `tab-${debuggee.tabId}`;
}

/** A target that the server may speak to: a tab of the run, or a cross-site frame or a worker inside one. */
export class Session {
  readonly name: string;
  /** Where its pages' own scripts run. */
  readonly worlds = new Set<number>();

  constructor(
    readonly debuggee: Debuggee,
    readonly info: TargetInfo,
    readonly tab: Tab,
  ) {
    this.name = sessionName(debuggee);
  }

  send<R = object>(method: string, params?: object): Promise<R> {
    return send<R>(this.debuggee, method, params);
  }

  followWorlds(method: string, params: object): void {
    if (method === "Runtime.executionContextCreated") {
      const { context } = params as { context: { id: number; auxData?: { isDefault?: boolean } } };
      if (context.auxData?.isDefault ?? true) this.worlds.add(context.id);
    } else if (method === "Runtime.executionContextDestroyed") {
      this.worlds.delete((params as { executionContextId: number }).executionContextId);
    } else if (method === "Runtime.executionContextsCleared") {
      this.worlds.clear();
    }
  }

  async runEverywhere(expression: string, patience?: number): Promise<void> {
    const runs = [...this.worlds].map((contextId) => this.send("Runtime.evaluate", { expression, contextId }));
    await attempt(Promise.allSettled(runs), patience);
  }
}
