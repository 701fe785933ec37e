// The tabs that the user has granted. A grant is for one tab at one origin, and ends with the browser.
import { grantable, webAddress } from "./address";
import { attempt } from "./cdp";
import { keep, recall } from "./state";

export class Grants {
  private origins: Record<number, string> = {};

  async load(): Promise<void> {
    this.origins = (await recall("grants")) ?? {};
  }

  has(tab: number): boolean {
    return tab in this.origins;
  }

  /** Grants a tab at the origin that it shows. One that cannot be granted is left with no grant. */
  async grant(id: number, servers: string[]): Promise<void> {
    const tab = await attempt(chrome.tabs.get(id));
    if (!tab?.url || !grantable(tab.url, servers)) return this.revoke(id);
    this.origins[id] = new URL(tab.url).origin;
    // A tab that Chrome has discarded to save memory has no page to read.
    await attempt(chrome.tabs.update(id, { autoDiscardable: false }));
    if (tab.discarded) await attempt(chrome.tabs.reload(id));
    await keep({ grants: this.origins });
  }

  async revoke(...tabs: number[]): Promise<void> {
    for (const tab of tabs.filter((tab) => this.has(tab))) {
      delete this.origins[tab];
      void attempt(chrome.tabs.update(tab, { autoDiscardable: true }));
    }
    await keep({ grants: this.origins });
  }

  revokeAll(): Promise<void> {
    return this.revoke(...Object.keys(this.origins).map(Number));
  }

  /** Ends the grant of a tab that has gone to another origin. */
  async moved(tab: number, address: string): Promise<void> {
    if (this.has(tab) && webAddress(address)?.origin !== this.origins[tab]) await this.revoke(tab);
  }

  /** The granted tabs that are still where they were granted, with the one that was used last first. */
  async list(servers: string[]): Promise<{ id: number; url: string }[]> {
    const tabs = await chrome.tabs.query({});
    return tabs
      .filter(({ id, url }) => grantable(url, servers) && this.origins[id ?? -1] === webAddress(url)?.origin)
      .sort((a, b) => Number(b.active) - Number(a.active) || (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0))
      .map(({ id, url }) => ({ id: id as number, url: url as string }));
  }
}
