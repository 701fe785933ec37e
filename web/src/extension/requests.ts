// The paused requests of all of a run's sessions, which the driver sees as those of one browser session.
//
// Chrome sends a paused request when its debugger detaches, and the user can cause that at any time with the Cancel
// button on the debugging bar. So a request that has to wait is parked: it is continued to an address that cannot be
// loaded, and paused again at that failure. Detaching then delivers only the failure. To release it, the failure is
// replaced by a redirect to its own address, which keeps its method, body, cookies and origin.
import { webAddress } from "./address";
import { attempt } from "./cdp";
import type { Session } from "./session";
import { markResumed } from "./shim";
import type { Held } from "./state";

export interface Pause {
  requestId: string;
  request: { url: string; method: string; headers: Record<string, string>; postDataEntries?: unknown };
  frameId: string;
  resourceType: string;
  networkId?: string;
  redirectedRequestId?: string;
  responseErrorReason?: string;
  responseStatusCode?: number;
  responseHeaders?: { name: string; value: string }[];
}

interface Request {
  session: Session;
  pause: Pause;
  /** The driver's name for it. */
  name: string;
  /** Chrome's name for it, which changes when it is resumed. */
  id: string;
  waiting: boolean;
  parked?: Promise<boolean>;
  /** Takes the pause that parking or resuming leads to, or nothing if the page has dropped the request. */
  next?: (pause?: Pause) => void;
  resuming?: boolean;
  resumed?: boolean;
}

interface Answer {
  requestId?: string;
  interceptResponse?: boolean;
  headers?: object;
}

export interface RequestHooks {
  emit(pause: Pause): void;
  /** Says whether a request is refused without asking. */
  barred(url: string): boolean;
  /** Resolves when a document may be loaded. */
  loading(session: Session, pause: Pause): Promise<void>;
  changed(): void;
}

// The driver takes this error to mean that nothing was sent.
const withdrawn = "Invalid InterceptionId.";
const resumeLimit = 20_000;

export class Requests {
  private readonly byName = new Map<string, Request>();
  private readonly answers = new Set<Promise<unknown>>();
  /** The addresses of fetches that would not follow the redirect, and so cannot be parked. */
  private readonly direct = new Set<string>();
  private closed = false;
  private count = 0;

  constructor(private readonly hooks: RequestHooks) {}

  paused(session: Session, pause: Pause): void {
    const known = this.find((r) => r.session === session && r.id === pause.requestId);
    const answered = pause.responseStatusCode !== undefined || pause.responseErrorReason !== undefined;
    const awaited = answered ? known : this.find((r) => !!r.resuming && r.session === session && same(r.pause, pause));
    if (this.closed || this.hooks.barred(pause.request.url)) {
      void this.track(abort(session, pause.requestId));
    } else if (awaited?.next) {
      awaited.id = pause.requestId;
      awaited.next(pause);
    } else if (answered && known) {
      known.waiting = true;
      this.hooks.emit(withoutCookies(session, { ...pause, requestId: known.name }));
    } else {
      this.admit(session, pause);
    }
  }

  private admit(session: Session, pause: Pause): void {
    const previous = this.find((r) => r.session === session && r.id === pause.redirectedRequestId);
    if (previous) this.byName.delete(previous.name);
    if (previous?.resumed) void session.runEverywhere(markResumed(previous.pause.request.url, false));
    const name = `request-${++this.count}`;
    this.byName.set(name, { session, pause, name, id: pause.requestId, waiting: true });
    if (weighty(pause)) this.hooks.changed();
    this.hooks.emit(withoutCookies(session, { ...pause, requestId: name, redirectedRequestId: previous?.name }));
  }

  /** Takes the cause script's note on a request. */
  noted(payload: string): void {
    try {
      const { url, direct } = JSON.parse(payload);
      if (direct) this.direct.add(url);
      else this.direct.delete(url);
    } catch {
      // A page can call the binding with anything.
    }
  }

  /** Forgets a request that Chrome has finished with. */
  ended(networkId: string): void {
    for (const request of this.byName.values()) {
      // A beacon is reported as ended when its page goes, and can still be sent.
      if (request.pause.networkId !== networkId || request.pause.resourceType === "Ping") continue;
      request.next?.();
      if (!request.waiting) this.byName.delete(request.name);
    }
  }

  park(name: string): void {
    const request = this.byName.get(name);
    if (!request?.waiting || request.parked || this.direct.has(request.pause.request.url)) return;
    // A blob address has the request's own origin. With any other, the redirect would cost it its cookies.
    const url = `blob:${new URL(request.pause.request.url).origin}/browseragent`;
    request.parked = this.advance(request, "Fetch.continueRequest", { url, interceptResponse: true });
  }

  /** Carries out one of the driver's Fetch commands. */
  command(method: string, params: Answer): Promise<object> {
    const request = this.byName.get(params.requestId ?? "");
    if (!request || this.closed) return Promise.reject(new Error(withdrawn));
    switch (method) {
      case "Fetch.getResponseBody":
        return request.session.send(method, { requestId: request.id });
      case "Fetch.failRequest":
        return this.track(this.refuse(request));
      default:
        return this.track(this.release(request, params));
    }
  }

  private async release(request: Request, params: Answer): Promise<object> {
    const { session, pause } = request;
    if (request.parked && !(await this.resume(request))) throw new Error(withdrawn);
    if (pause.resourceType === "Document") await this.hooks.loading(session, pause);
    if (this.closed || !this.byName.has(request.name)) throw new Error(withdrawn);
    request.waiting = false;
    // The driver chooses whether it goes, and never where to.
    const { interceptResponse, headers } = params;
    const sent = session.send("Fetch.continueRequest", { requestId: request.id, interceptResponse, headers });
    if (weighty(pause)) this.hooks.changed();
    return sent;
  }

  private async resume(request: Request): Promise<boolean> {
    const parked = await request.parked;
    request.parked = undefined;
    if (!parked) return false;
    const { url, headers } = request.pause.request;
    if (request.pause.resourceType !== "Document") await request.session.runEverywhere(markResumed(url, true), 250);
    const origin = Object.entries(headers).find(([name]) => name.toLowerCase() === "origin")?.[1];
    const responseHeaders = [
      { name: "Location", value: url },
      { name: "Access-Control-Allow-Origin", value: origin ?? "null" },
      { name: "Access-Control-Allow-Credentials", value: "true" },
      { name: "Cross-Origin-Resource-Policy", value: "cross-origin" },
    ];
    request.resuming = request.resumed = true;
    const back = await this.advance(request, "Fetch.fulfillRequest", { responseCode: 307, responseHeaders, body: "" });
    request.resuming = false;
    return back;
  }

  /** Sends a command that leads to another pause of the same request, and says whether that came. */
  private async advance(request: Request, method: string, params: object): Promise<boolean> {
    const next = new Promise<Pause | undefined>((resolve) => {
      request.next = resolve;
    });
    request.session.send(method, { requestId: request.id, ...params }).catch(() => request.next?.());
    const pause = await attempt(next, resumeLimit);
    request.next = undefined;
    this.hooks.changed();
    return pause !== undefined;
  }

  private async refuse(request: Request): Promise<object> {
    await request.parked;
    this.byName.delete(request.name);
    if (weighty(request.pause)) this.hooks.changed();
    return abort(request.session, request.id);
  }

  /** Forgets the requests of a session that has gone, and returns the network's names for those that were waiting. */
  drop(session: Session): string[] {
    const dropped = [...this.byName.values()].filter((request) => request.session === session);
    for (const request of dropped) {
      request.next?.();
      this.byName.delete(request.name);
    }
    return dropped.flatMap((request) => (request.waiting && request.pause.networkId) || []);
  }

  /** Refuses what is waiting, and whatever comes from now on. */
  async close(): Promise<void> {
    this.closed = true;
    for (const request of this.byName.values()) {
      // One that is being parked or resumed is refused at its next pause, if it is past this one.
      if (request.waiting) void this.track(abort(request.session, request.id));
      request.next?.();
    }
    await this.flush();
  }

  /** Resolves when Chrome has taken every answer given so far. */
  async flush(): Promise<void> {
    await attempt(Promise.allSettled([...this.answers]));
  }

  /** The waiting requests that a restarted worker has to refuse. */
  held(): Held[] {
    return [...this.byName.values()]
      .filter((request) => request.waiting && weighty(request.pause))
      .map(({ session, id, parked, next }) => ({ source: session.debuggee, requestId: id, parked: !!parked && !next }));
  }

  private find(holds: (request: Request) => boolean): Request | undefined {
    for (const request of this.byName.values()) if (holds(request)) return request;
    return undefined;
  }

  private track<R>(answer: Promise<R>): Promise<R> {
    const forget = (): boolean => this.answers.delete(answer);
    this.answers.add(answer);
    answer.then(forget, forget);
    return answer;
  }
}

/** Any other reason than Aborted would replace a form with an error page. */
function abort(session: Session, requestId: string): Promise<object> {
  return session.send("Fetch.failRequest", { requestId, errorReason: "Aborted" });
}

/** Says whether a request is of a kind that can be a commit. */
function weighty(pause: Pause): boolean {
  return pause.request.method !== "GET" || ["Document", "XHR", "Fetch"].includes(pause.resourceType);
}

/** A request across origins is started afresh after a redirect, so only its content shows that it is the same one. */
function same(first: Pause, again: Pause): boolean {
  const content = ({ networkId, request }: Pause): string =>
    JSON.stringify([networkId, request.method, request.url, request.postDataEntries]);
  return content(first) === content(again);
}

/** The server hears the cookies of the granted origin, which it keeps out of prompts and traces, and no others. */
function withoutCookies(session: Session, pause: Pause): Pause {
  const own = webAddress(pause.request.url)?.origin === session.tab.granted;
  const headers = Object.entries(pause.request.headers).filter(([name]) => own || name.toLowerCase() !== "cookie");
  return {
    ...pause,
    request: { ...pause.request, headers: Object.fromEntries(headers) },
    responseHeaders: pause.responseHeaders?.filter(({ name }) => name.toLowerCase() !== "set-cookie"),
  };
}
