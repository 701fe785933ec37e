import type { Approval, Identity, Question, Rule, Run, Start, Verdict } from "./wire";

export interface ClientOptions {
  /** The server's address, with no slash at its end. Empty for the page's own origin. */
  server: string;
  /** A function is asked before every request, so it can renew the token. */
  token: string | (() => string | Promise<string>);
  fetch?: typeof fetch;
  /** Called whenever the server does not accept the token. */
  onUnauthorized?: () => void;
}

/** The server said no. */
export class Refused extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly retryAfterMs: number,
  ) {
    super(message);
  }
}

/** No answer came, so the request may or may not have had its effect. */
export class Unreachable extends Error {}

export interface RunPage {
  runs: Run[];
  next?: string;
}

interface Call {
  body?: object;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

const decisions: Record<Verdict, object> = {
  yes: { approve: true },
  action: { approve: true, rest_of_action: true },
  no: { approve: false },
  skip: { approve: false, skip: true },
  "always-skip": { approve: false, skip: true, remember: true },
  reads: { approve: true, remember: true },
};

const timeoutMs = 30_000;
const part = encodeURIComponent;

/** The routes of `browseragent serve`. The token travels in the Authorization header and nowhere else. */
export class Client {
  readonly #options: ClientOptions;
  readonly #fetch: typeof fetch;
  #skewMs = 0;
  #unanswered?: { body: string; key: string };

  constructor(options: ClientOptions) {
    this.#options = options;
    this.#fetch = (options.fetch ?? fetch).bind(globalThis);
  }

  /** The time by the server's clock. */
  now(): number {
    return Date.now() + this.#skewMs;
  }

  me(): Promise<Identity> {
    return this.#json("GET", "/v1/me");
  }

  /** Starts a run. Trying again after a lost answer gets the same run, never a second one. */
  async start(start: Start): Promise<Run> {
    const body = JSON.stringify(start);
    if (this.#unanswered?.body !== body) {
      this.#unanswered = { body, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    }
    const run = await this.#json<Run>("POST", "/v1/runs", {
      body: start,
      headers: { "Idempotency-Key": this.#unanswered.key },
    });
    this.#unanswered = undefined;
    return run;
  }

  runs(query: { status?: string; before?: string; limit?: string } = {}): Promise<RunPage> {
    return this.#json("GET", `/v1/runs?${new URLSearchParams(query)}`);
  }

  run(id: string): Promise<Run> {
    return this.#json("GET", `/v1/runs/${part(id)}`);
  }

  stop(id: string): Promise<Run> {
    return this.#json("DELETE", `/v1/runs/${part(id)}`);
  }

  approval(id: string): Promise<Approval> {
    return this.#json("GET", `/v1/approvals/${part(id)}`);
  }

  /** Answers the approval exactly as it was shown: the server checks the digest. */
  decide({ id, digest }: Approval, verdict: Verdict): Promise<Approval> {
    return this.#json("POST", `/v1/approvals/${part(id)}`, { body: { ...decisions[verdict], digest } });
  }

  answer({ id }: Question, answer: string): Promise<Question> {
    return this.#json("POST", `/v1/questions/${part(id)}`, { body: { answer } });
  }

  async rules(): Promise<Rule[]> {
    return (await this.#json<{ rules: Rule[] }>("GET", "/v1/rules")).rules;
  }

  forget(rule: string): Promise<Rule> {
    return this.#json("DELETE", `/v1/rules/${part(rule)}`);
  }

  async screenshot(of: "runs" | "approvals", id: string): Promise<Blob | null> {
    const response = await this.request("GET", `/v1/${of}/${part(id)}/screenshot`);
    return response.status === 204 ? null : response.blob();
  }

  /** One of an ended run's downloads, counting from 1. A large one may take as long as it needs. */
  async download(id: string, number: number): Promise<Blob> {
    const { signal } = new AbortController();
    return (await this.request("GET", `/v1/runs/${part(id)}/downloads/${number}`, { signal })).blob();
  }

  /** The server's address. */
  get server(): string {
    return this.#options.server;
  }

  /** The ticket by which this browser runs a run's model, if it is to. */
  async deviceTicket(id: string): Promise<string | undefined> {
    const response = await this.request("GET", `/v1/runs/${part(id)}/device`);
    return response.status === 204 ? undefined : (await response.json()).ticket;
  }

  /** Says that this page forbids the frame that would run the model, so that the run does not wait for it. */
  async blockDevice(id: string): Promise<void> {
    await this.request("DELETE", `/v1/runs/${part(id)}/device`);
  }

  /** A short-lived address of the run's trace viewer, which needs no token. */
  async traceLink(id: string): Promise<string> {
    const { url } = await this.#json<{ url: string }>("POST", `/v1/runs/${part(id)}/trace`);
    return this.#options.server + url;
  }

  /** Sends one request, once. It throws Refused or Unreachable unless the answer is a success. */
  async request(method: string, path: string, { body, headers, signal }: Call = {}): Promise<Response> {
    const { server, token, onUnauthorized } = this.#options;
    const response = await this.#fetch(server + path, {
      method,
      headers: {
        Authorization: `Bearer ${typeof token === "string" ? token : await token()}`,
        ...(body && { "Content-Type": "application/json" }),
        ...headers,
      },
      body: body && JSON.stringify(body),
      signal: signal ?? AbortSignal.timeout(timeoutMs),
      credentials: "omit",
      redirect: "error",
    }).catch((cause: unknown) => {
      throw new Unreachable("the server cannot be reached", { cause });
    });
    const skew = Date.parse(response.headers.get("Date") ?? "") - Date.now();
    this.#skewMs = Math.abs(skew) > 3000 ? skew : 0; // the header has whole seconds
    if (response.ok) return response;
    if (response.status === 401) onUnauthorized?.();
    const said: { error?: string } | null = await response.json().catch(() => null);
    const retryAfterMs = 1000 * Number(response.headers.get("Retry-After")) || 0;
    throw new Refused(said?.error ?? `the server answered ${response.status}`, response.status, retryAfterMs);
  }

  async #json<T>(method: string, path: string, call?: Call): Promise<T> {
    const response = await this.request(method, path, call);
    return response.json().catch((cause: unknown) => {
      throw new Unreachable("the server's answer was cut short", { cause });
    });
  }
}
