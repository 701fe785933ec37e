// Which step and tab are shown. The address's fragment holds both, so that it can be passed on.
import type { Run } from "./run";

export const tabs = ["page", "prompt", "requests", "console", "ledger", "spend", "run"] as const;
export type Tab = (typeof tabs)[number];

export interface Place {
  key: string;
  tab: Tab;
}

export function linkTo({ key, tab }: Place): string {
  return `#${new URLSearchParams({ step: key, tab })}`;
}

export function linked(run: Run): Place | undefined {
  const params = new URLSearchParams(location.hash.slice(1));
  const step = run.steps.find(({ key }) => key === params.get("step"));
  return step && { key: step.key, tab: tabs.find((tab) => tab === params.get("tab")) ?? "page" };
}

/** The first thing that went wrong, beside what best explains it. A run with no such thing opens at its last commit. */
export function opening(run: Run): Place {
  const key = run.trouble ?? run.commits.at(-1)?.step_key;
  const step = run.steps.find((candidate) => candidate.key === key);
  if (!step) return { key: run.steps[0]?.key ?? "", tab: run.steps.length > 0 ? "page" : "run" };
  return { key: step.key, tab: step.commits ? "ledger" : step.prompt ? "prompt" : "page" };
}

export function remember(place: Place): void {
  try {
    history.replaceState(null, "", linkTo(place));
  } catch {
    // A sandbox may forbid it, and a browser limits how often.
  }
}
