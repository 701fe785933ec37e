import { useEffect, useRef, useState } from "preact/hooks";
import type { Client } from "../client/client";
import { follow, refresher } from "../client/follow";
import { isActive, type Run, type Step } from "../client/wire";

export interface Watched {
  /** Null until it has been read. */
  run: Run | null;
  steps: Step[];
  /** False while the connection is lost. */
  live: boolean;
  /** What keeps the connection from coming back, such as a token that has expired. */
  obstacle?: unknown;
  /** Why the run cannot be watched. */
  error: unknown;
}

const nothing: Watched = { run: null, steps: [], live: true, error: null };

/**
 * Keeps a run current. The steps come from its events. What is pending is always read from the run itself, so that
 * replayed events never bring back a card that has been answered.
 */
export function useRun(client: Client, id: string | null, restWhenHidden = false): Watched & { refresh: () => void } {
  const [state, setState] = useState({ id, ...nothing });
  const refresh = useRef(() => {});
  useEffect(() => {
    setState({ id, ...nothing });
    if (!id) return;
    const watching = new AbortController();
    const { signal } = watching;
    const update = (change: (old: Watched) => Partial<Watched>): void => {
      if (!signal.aborted) setState((old) => ({ ...old, ...change(old) }));
    };
    // An end is final, whichever answer arrives last.
    const setRun = (run: Run): void => update((old) => (old.run && !isActive(old.run) ? {} : { run }));
    const fail = (error: unknown): void => update(() => ({ error }));
    const reload = refresher(async () => setRun(await client.run(id)), signal, fail);
    refresh.current = reload;
    reload();

    const streaming = new AbortController();
    signal.addEventListener("abort", () => streaming.abort());
    follow(client, `/v1/runs/${encodeURIComponent(id)}/events`, {
      signal: streaming.signal,
      whileHidden: restWhenHidden ? () => {} : undefined,
      onConnection: (live, obstacle) => update(() => ({ live, obstacle })),
      onEvent({ type, step, result }) {
        if (step) update((old) => ({ steps: [...old.steps, step] }));
        else if (type === "end" && result) {
          setRun(result);
          streaming.abort();
        } else reload();
      },
    }).then(() => update(() => ({ live: true })), fail);
    return () => watching.abort();
  }, [client, id, restWhenHidden]);
  return { ...(state.id === id ? state : nothing), refresh: () => refresh.current() };
}
