// One run's end of the DevTools protocol. chrome.debugger has no browser session, so this plays one that holds only
// the run's tabs. It trusts the server with those tabs and with nothing else.
import { grantable } from "./address";
import { mayCommand } from "./allowed";
import { protocolError, type TargetInfo } from "./cdp";
import type { Session } from "./session";
import { type History, Targets } from "./targets";

interface Command {
  id: number;
  method: string;
  sessionId?: string;
  params?: Params;
}

interface Params {
  url?: string;
  name?: string;
  entryId?: number;
  targetId?: string;
  requestId?: string;
  background?: boolean;
}

// Shared and service workers also serve tabs that were not granted, so they are never attached.
const children = {
  autoAttach: true,
  waitForDebuggerOnStart: true,
  flatten: true,
  filter: [{ type: "iframe" }, { type: "worker" }],
};

export class Relay {
  readonly targets: Targets;
  /** Set once the run is over, and resolved when its tabs are the user's again. */
  ending?: Promise<void>;
  private begun = false;

  /** `released` is called once the tabs are the user's again, and the run is not over until it resolves. */
  constructor(
    private readonly socket: WebSocket,
    private readonly grants: [number, string][],
    private readonly servers: string[],
    private readonly released: (relay: Relay) => Promise<void>,
  ) {
    const emit = (method: string, params: object, session?: Session): void => {
      if (!this.ending) this.write({ method, params, sessionId: session?.name });
    };
    this.targets = new Targets({ emit, fail: (reason) => void this.end(reason) }, servers);
    socket.onmessage = (event) => this.take(JSON.parse(event.data));
    socket.onclose = () => void this.end("");
  }

  uses(tab: number): boolean {
    return this.targets.tabs.has(tab) || this.grants.some(([id]) => id === tab);
  }

  /** Ends the run. From this call on, nothing passes between the server and the tabs. */
  async end(reason: string): Promise<void> {
    await this.release();
    this.socket.close(1000, reason);
  }

  private release(): Promise<void> {
    this.ending ??= this.targets.close().finally(() => this.released(this));
    return this.ending;
  }

  private write(message: object): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  private take({ id, method, sessionId, params }: Command): void {
    if (this.ending) return; // the socket's closing fails the call, with the reason
    const work = sessionId ? this.toTarget(sessionId, method, params ?? {}) : this.toBrowser(method, params ?? {});
    const answer = (message: object): void => {
      if (!this.ending || method === "Relay.end") this.write({ id, sessionId, ...message });
    };
    work.then(
      (result) => answer({ result: result ?? {} }),
      (error) => answer({ error: protocolError(error) }),
    );
  }

  private async toBrowser(method: string, params: Params): Promise<object | undefined> {
    const { targets } = this;
    switch (method) {
      case "Browser.getVersion": {
        await targets.requests.flush();
        const product = `${/Chrome\/[\d.]+/.exec(navigator.userAgent)?.[0] ?? "Chrome"}, through the extension`;
        return { product, userAgent: navigator.userAgent };
      }
      case "Browser.setDownloadBehavior":
      case "Fetch.enable":
      case "Target.setAutoAttach":
        return; // downloads stay the user's, and each target is intercepted and announced in any case
      case "Fetch.continueRequest":
      case "Fetch.failRequest":
      case "Fetch.getResponseBody":
        return targets.requests.command(method, params);
      case "Relay.begin":
        if (this.begun) throw new Error("the run has begun already");
        this.begun = true;
        return { targetIds: await targets.begin(this.grants) };
      case "Relay.announced":
        return void (await targets.announced());
      case "Relay.park":
        return void targets.requests.park(params.requestId ?? "");
      case "Relay.end":
        return void (await this.release());
      case "Target.createTarget":
        if (targets.tabs.size === 0) throw new Error("no tab is granted");
        return { targetId: await targets.open(params.url ?? "", params.background ?? false) };
      case "Target.closeTarget":
        return void (await targets.shut(this.page(params.targetId)));
      case "Target.getTargetInfo": {
        const session = this.page(params.targetId);
        const { url, title } = (await session.send<{ targetInfo: TargetInfo }>(method)).targetInfo;
        return { targetInfo: { ...session.info, url, title } };
      }
    }
    throw new Error(`the extension does not allow ${method}`);
  }

  private page(targetId: string | undefined): Session {
    for (const session of this.targets.sessions.values()) {
      if (session.info.targetId === targetId && !session.debuggee.sessionId) return session;
    }
    throw new Error("the run has no such tab");
  }

  private async toTarget(name: string, method: string, params: Params): Promise<object> {
    const session = this.targets.sessions.get(name);
    if (!session) throw new Error("the run has no such tab");
    if (!mayCommand(method, session.info.type)) throw new Error(`the extension does not allow ${method}`);
    const { tab } = session;
    switch (method) {
      case "Target.setAutoAttach":
        return session.send(method, children);
      case "Runtime.addBinding":
        this.targets.nameScript(params.name?.replace(/_report$/, "") ?? "");
        break;
      case "Runtime.runIfWaitingForDebugger":
        // The last of the driver's set-up. Once it is answered, the rest is in place.
        return session.send(method).finally(() => {
          if (session.debuggee.sessionId) return;
          tab.ready?.();
          tab.ready = undefined;
        });
      case "Page.navigate":
        if (!grantable(params.url, this.servers)) throw new Error("the extension does not open that address");
        break;
      case "Page.navigateToHistoryEntry":
        if (tab.past.has(params.entryId ?? 0)) throw new Error("that page is from before the run");
        break;
      case "Page.getNavigationHistory": {
        const { currentIndex, entries } = await session.send<History>(method);
        return {
          currentIndex,
          entries: entries.map(({ id, url }) => ({ id, url: tab.past.has(id) ? "about:" : url })),
        };
      }
    }
    return session.send(method, params);
  }
}
