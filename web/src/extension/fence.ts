// A tab's session sees neither the first request of a tab that it opens, nor those of shared and service workers.
// While a run lasts, these rules block what its sites send by those routes.
import { webAddress } from "./address";

type Condition = chrome.declarativeNetRequest.RuleCondition;

const ruleIds = [1, 2, 3];
const noTab = -1;

export function lowerFence(): Promise<void> {
  return chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds: ruleIds });
}

export class Fence {
  private readonly pages = new Set<string>();
  private readonly frames = new Set<string>();
  private readonly known = new Set<number>();
  private readonly closing = new Set<number>();
  private applied: Promise<void> = Promise.resolve();
  private lowered = false;

  knows(tab: number): boolean {
    return this.known.has(tab);
  }

  /** Lets tabs send: they are the user's own business, or their requests are now intercepted. */
  free(...tabs: number[]): Promise<void> {
    for (const tab of tabs) this.known.add(tab);
    return this.apply();
  }

  /** Takes in the host of a document of the run, which has to be done before its scripts run. */
  cover(address: string, top: boolean): Promise<void> {
    const host = webAddress(address)?.hostname;
    if (!host || (top ? this.pages : this.frames).has(host)) return this.applied;
    this.frames.add(host);
    if (top) this.pages.add(host);
    return this.apply();
  }

  /** Blocks a tab that is about to be closed, since its last beacons come after its session has ended. */
  silence(tab: number): Promise<void> {
    this.closing.add(tab);
    return this.apply();
  }

  lower(): Promise<void> {
    this.lowered = true;
    return lowerFence();
  }

  private apply(): Promise<void> {
    if (this.lowered) return Promise.resolve(); // the rules may be the next run's by now
    const conditions: Condition[] = [];
    // With no resource type named, a rule leaves out top-level navigations.
    const everything = { resourceTypes: Object.values(chrome.declarativeNetRequest.ResourceType) };
    if (this.frames.size > 0) {
      conditions.push({ ...everything, initiatorDomains: [...this.frames], excludedTabIds: [noTab, ...this.known] });
    }
    if (this.pages.size > 0) {
      const requestMethods = ["post", "put", "patch", "delete", "other"] as const;
      conditions.push({ initiatorDomains: [...this.pages], tabIds: [noTab], requestMethods: [...requestMethods] });
    }
    if (this.closing.size > 0) conditions.push({ ...everything, tabIds: [...this.closing] });
    const addRules = conditions.map((condition, i) => ({ id: i + 1, action: { type: "block" as const }, condition }));
    this.applied = chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds: ruleIds, addRules });
    return this.applied;
  }
}
