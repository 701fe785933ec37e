import { type EffectCallback, useLayoutEffect } from "preact/hooks";

/**
 * Runs an effect, before the next paint, at first and whenever one of `triggers` changes. Whatever else the effect
 * reads is as it stood then.
 */
export function useChange(effect: EffectCallback, triggers: unknown[]): void {
  // biome-ignore lint/correctness/useExhaustiveDependencies: the caller names the triggers
  useLayoutEffect(effect, triggers);
}
