// The targets of one run. Each is intercepted before the driver hears of it, and let go only after its requests
// have been refused.
import { leadsToServer, webAddress } from "./address";
import { audible } from "./allowed";
import { attempt, type FrameTree, protocolError, send, type TargetInfo } from "./cdp";
import { Fence } from "./fence";
import { watchNewTabs } from "./newtabs";
import { type Pause, Requests } from "./requests";
import { Session, sessionName, type Tab } from "./session";
import { installShim, retire } from "./shim";
import { type Debuggee, keep } from "./state";

export interface Listener {
  emit(method: string, params: object, session?: Session): void;
  /** Ends the run. */
  fail(reason: string): void;
}

const silence = 15_000;

export class Targets {
  readonly sessions = new Map<string, Session>();
  readonly tabs = new Map<number, Tab>();
  readonly requests: Requests;
  /** Names the cause script. */
  private key = "";
  private readonly fence = new Fence();
  private readonly arrivals = new Set<Promise<unknown>>();
  private readonly origins = new Set<string>();
  private unwatch?: () => void;
  private closed = false;

  constructor(
    private readonly listener: Listener,
    servers: string[],
  ) {
    this.requests = new Requests({
      emit: (pause) => listener.emit("Fetch.requestPaused", pause),
      barred: (url) => leadsToServer(url, servers),
      loading: (session, pause) => this.cover(pause.request.url, isTop(session, pause.frameId)),
      changed: () => this.record(),
    });
  }

  /** Takes in the granted tabs, and returns their targets' ids in the same order. */
  async begin(grants: [number, string][]): Promise<string[]> {
    this.unwatch = watchNewTabs(this.fence, {
      owns: (tab) => this.tabs.has(tab),
      join: (...args) => this.arriving(this.join(...args)),
    });
    await this.fence.free(...(await chrome.tabs.query({})).flatMap((tab) => tab.id ?? []));
    const ids: string[] = [];
    for (const [id, granted] of grants) {
      try {
        ids.push((await this.adopt({ id, granted, past: new Set() })).info.targetId);
      } catch (error) {
        throw new Error(`cannot work in the tab of ${granted}: ${protocolError(error).message}; reload or revoke it`);
      }
    }
    return ids;
  }

  /** Notes the cause script's name at once, since a restarted worker needs it to take that script out of the pages. */
  nameScript(key: string): void {
    this.key = key;
    this.record();
  }

  /** Opens a blank tab. */
  async open(url: string, aside: boolean): Promise<string> {
    if (!url.startsWith("about:blank#")) throw new Error("the extension opens only blank tabs");
    const beside = await attempt(chrome.tabs.get([...this.tabs.keys()][0] ?? 0));
    const { id } = await chrome.tabs.create({ url, active: !aside, windowId: beside?.windowId });
    await this.fence.free(id as number);
    return (await this.adopt({ id: id as number, aside, past: new Set() }, { url })).info.targetId;
  }

  async shut(session: Session): Promise<void> {
    if (session.tab.granted) throw new Error("the extension closes no tab of the user's");
    await this.fence.silence(session.tab.id);
    await chrome.tabs.remove(session.tab.id);
  }

  private async join(id: number, opener: number, empty: boolean, first: Promise<boolean>): Promise<void> {
    this.listener.emit("Relay.tabComing", {});
    // A script that opens an empty window may send it somewhere at once.
    const blocked = await attempt(first, empty ? 150 : silence);
    const openerId = this.sessions.get(sessionName({ tabId: opener }))?.info.targetId;
    const ready = (): void => {
      Promise.all([first, this.fence.free(id)])
        .then(([again]) => (again ? send({ tabId: id }, "Page.reload") : undefined))
        .catch(() => undefined); // it has been closed
    };
    // Until its request has been made again, it is an empty tab to the driver.
    const session = await this.adopt({ id, past: new Set(), ready }, { openerId, ...(blocked && { url: "" }) });
    const navigation = { frameId: session.info.targetId, navigationType: "differentDocument" };
    if (blocked) this.listener.emit("Page.frameStartedNavigating", navigation, session);
  }

  private async adopt(tab: Tab, known: Partial<TargetInfo> = {}): Promise<Session> {
    const debuggee = { tabId: tab.id };
    if (this.closed) throw new Error("the run is over");
    this.tabs.set(tab.id, tab);
    this.record();
    try {
      await chrome.debugger.attach(debuggee, "1.3");
      const { targetInfo } = await send<{ targetInfo: TargetInfo }>(debuggee, "Target.getTargetInfo");
      if (this.closed) throw new Error("the run is over");
      if (tab.granted && webAddress(targetInfo.url)?.origin !== tab.granted) throw new Error("it has left that site");
      const { targetId, type, url, title } = targetInfo; // and not its opener, which may be a tab of the user's
      const session = new Session(debuggee, { targetId, type, url, title, ...known }, tab);
      this.sessions.set(session.name, session);
      if (tab.granted) await rememberPast(session);
      await this.announce(session, undefined, known.url === undefined);
      return session;
    } catch (error) {
      // Once it is intercepted, only the end of the run may let it go.
      if (!this.sessions.has(sessionName(debuggee))) {
        this.tabs.delete(tab.id);
        await attempt(chrome.debugger.detach(debuggee));
      }
      throw error;
    }
  }

  /** Tells the driver of a target. Chrome reports no frame that was there already, so those are told of too. */
  private async announce(session: Session, parent: Session | undefined, loaded: boolean): Promise<void> {
    let tree: FrameTree | undefined;
    // A worker's requests pause in its page's session.
    if (session.info.type !== "worker") {
      const intercepted = session.send("Fetch.enable").then(() => true);
      const shim = { source: installShim, runImmediately: true };
      void attempt(session.send("Page.addScriptToEvaluateOnNewDocument", shim));
      if (!parent || loaded) {
        const [on, frames] = await Promise.all([
          attempt(intercepted, silence),
          attempt(session.send<{ frameTree: FrameTree }>("Page.getFrameTree"), silence),
        ]);
        if (!on || !frames) throw new Error("it does not answer");
        if (loaded) tree = frames.frameTree;
      } else {
        intercepted.catch(() => undefined); // the frame has gone again
      }
    }
    const frames = tree ? flatten(tree) : [];
    for (const frame of frames) await this.cover(frame.url, isTop(session, frame.id));
    this.record();
    const { emit } = this.listener;
    emit("Target.attachedToTarget", { sessionId: session.name, targetInfo: session.info }, parent);
    for (const frame of frames) emit("Page.frameNavigated", { frame }, session);
    if (tree) emit("Page.domContentEventFired", {}, session);
  }

  private cover(address: string, top: boolean): Promise<void> {
    if (top) this.origins.add(webAddress(address)?.origin ?? "");
    return this.fence.cover(address, top);
  }

  private arriving(work: Promise<unknown>): void {
    const arrival = work.catch(() => undefined).finally(() => this.arrivals.delete(arrival)); // it may have closed
    this.arrivals.add(arrival);
  }

  /** Resolves when the driver has been told of every target that is on its way. */
  async announced(): Promise<void> {
    await Promise.all([...this.arrivals]);
  }

  /** Takes an event from chrome.debugger, and says whether it is of this run. */
  hear(source: Debuggee, method: string, params: object): boolean {
    const session = this.sessions.get(sessionName(source));
    if (!session) return false;
    session.followWorlds(method, params);
    switch (method) {
      case "Fetch.requestPaused":
        this.requests.paused(session, params as Pause);
        break;
      case "Target.attachedToTarget":
        this.childAttached(session, params as ChildEvent);
        break;
      case "Target.detachedFromTarget":
        this.forget(this.sessions.get((params as ChildEvent).sessionId), session);
        break;
      case "Network.loadingFinished":
      case "Network.loadingFailed":
        this.requests.ended((params as { requestId: string }).requestId);
        break;
      case "Runtime.bindingCalled":
        this.requests.noted((params as { payload: string }).payload);
        break;
      case "Page.downloadWillBegin":
      case "Page.downloadProgress":
        this.listener.emit(method.replace("Page", "Browser"), params);
        break;
      case "Page.frameNavigated":
        this.checkArrival(session, params as { frame: FrameTree["frame"]; type: string });
        break;
    }
    const heard = audible(method, params);
    if (heard) this.listener.emit(method, heard, session);
    return true;
  }

  /** A page from the back/forward cache makes no request, so the gate cannot keep a tab from it. */
  private checkArrival(session: Session, { frame, type }: { frame: FrameTree["frame"]; type: string }): void {
    if (!isTop(session, frame.id)) return;
    const restored = type === "BackForwardCacheRestore" && !this.origins.has(webAddress(frame.url)?.origin ?? "");
    if (restored || /^(chrome-extension|file):/.test(frame.url)) {
      this.listener.fail("a tab went to a page that was not granted");
    }
  }

  private childAttached(parent: Session, { sessionId, targetInfo, waitingForDebugger }: ChildEvent): void {
    const session = new Session({ tabId: parent.tab.id, sessionId }, targetInfo, parent.tab);
    this.sessions.set(session.name, session);
    this.arriving(this.announce(session, parent, !waitingForDebugger));
  }

  private forget(session: Session | undefined, parent?: Session): void {
    if (!session) return;
    this.sessions.delete(session.name);
    for (const requestId of this.requests.drop(session)) {
      this.listener.emit("Network.loadingFailed", { requestId, errorText: "net::ERR_ABORTED" }, session);
    }
    this.listener.emit("Target.detachedFromTarget", { sessionId: session.name }, parent);
  }

  /** Takes the news that a tab has closed, or gone where no extension may follow. */
  lost(tab: number): void {
    for (const session of [...this.sessions.values()].reverse()) if (session.tab.id === tab) this.forget(session);
    this.tabs.delete(tab);
    this.record();
  }

  private record(): void {
    if (this.closed) return;
    const tabs = [...this.tabs.values()];
    const inner = [...this.sessions.values()].filter((session) => session.debuggee.sessionId);
    const debuggees = [...tabs.map((tab) => ({ tabId: tab.id })), ...inner.map((session) => session.debuggee)];
    const aside = tabs.filter((tab) => tab.aside).map((tab) => tab.id);
    const working = tabs.filter((tab) => !tab.aside).map((tab) => tab.id);
    void keep({ working, traces: { key: this.key, debuggees, held: this.requests.held(), aside } });
  }

  /** Refuses what is held, and only then gives the tabs back. */
  async close(): Promise<void> {
    this.record();
    this.closed = true;
    await this.requests.close();
    const sessions = [...this.sessions.values()];
    // The driver's breakpoint would halt a worker at the next script, with nobody left to resume it.
    for (const session of sessions) if (session.info.type === "worker") void attempt(session.send("Debugger.disable"));
    await Promise.all(sessions.map((session) => session.runEverywhere(retire(this.key))));
    await Promise.all(sessions.filter((s) => s.tab.aside && !s.debuggee.sessionId).map((s) => attempt(this.shut(s))));
    await this.requests.flush();
    await Promise.all([...this.tabs.keys()].map((tabId) => attempt(chrome.debugger.detach({ tabId }))));
    this.unwatch?.();
    await attempt(this.fence.lower());
  }
}

interface ChildEvent {
  sessionId: string;
  targetInfo: TargetInfo;
  waitingForDebugger: boolean;
}

export interface History {
  currentIndex: number;
  entries: { id: number; url: string }[];
}

async function rememberPast(session: Session): Promise<void> {
  const { currentIndex, entries } = await session.send<History>("Page.getNavigationHistory");
  for (const [i, entry] of entries.entries()) if (i !== currentIndex) session.tab.past.add(entry.id);
}

function isTop(session: Session, frameId: string): boolean {
  return !session.debuggee.sessionId && session.info.targetId === frameId;
}

function flatten(tree: FrameTree): FrameTree["frame"][] {
  return [tree.frame, ...(tree.childFrames ?? []).flatMap(flatten)];
}
