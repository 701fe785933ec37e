// Sorts the tabs that appear during a run. The fence blocks the first request of any that one of the run's sites
// opens. One that a tab of the run opened joins it, and the request is made again where the gate sees it. Any other is
// the user's, and is let go.
import { webAddress } from "./address";
import type { Fence } from "./fence";

const navigation = chrome.webNavigation;

export interface Opener {
  owns(tab: number): boolean;
  /** Takes a tab into the run. `blocked` resolves, once its first navigation is over, to whether the fence stopped it. */
  join(tab: number, opener: number, empty: boolean, blocked: Promise<boolean>): void;
}

/** Watches until the function that it returns is called. */
export function watchNewTabs(fence: Fence, run: Opener): () => void {
  const joining = new Set<number>();
  const outcomes = new Map<number, (blocked: boolean) => void>();
  const outcome = (tab: number): Promise<boolean> => new Promise((resolve) => outcomes.set(tab, resolve));

  const opened = (event: { sourceTabId: number; tabId: number; url: string }): void => {
    if (!run.owns(event.sourceTabId) && !joining.has(event.sourceTabId)) return;
    joining.add(event.tabId);
    run.join(event.tabId, event.sourceTabId, !webAddress(event.url), outcome(event.tabId));
  };
  const leaving = ({ tabId }: { tabId: number }): void => {
    if (fence.knows(tabId) || joining.has(tabId)) return;
    Promise.all([outcome(tabId), fence.free(tabId)])
      .then(([blocked]) => (blocked ? chrome.tabs.reload(tabId) : undefined))
      .catch(() => undefined); // it has been closed
  };
  const ended = (event: { tabId: number; frameId: number; url: string; error?: string }): void => {
    if (event.frameId !== 0 || !webAddress(event.url)) return;
    outcomes.get(event.tabId)?.(event.error === "net::ERR_BLOCKED_BY_CLIENT");
    outcomes.delete(event.tabId);
  };

  navigation.onCreatedNavigationTarget.addListener(opened);
  navigation.onBeforeNavigate.addListener(leaving);
  navigation.onCommitted.addListener(ended);
  navigation.onErrorOccurred.addListener(ended);
  return () => {
    navigation.onCreatedNavigationTarget.removeListener(opened);
    navigation.onBeforeNavigate.removeListener(leaving);
    navigation.onCommitted.removeListener(ended);
    navigation.onErrorOccurred.removeListener(ended);
  };
}
