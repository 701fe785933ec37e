import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Plain } from "../ui/plain";
import { grantable } from "./address";
import { text } from "./texts";
import { order, type View } from "./view";

/** The tabs that can be granted. Their titles are pages' text, and never leave this panel. */
export function TabList({ tabs, grants, working, pairing, folded }: View & { folded: boolean }): VNode {
  const listed = tabs.filter(({ id = -1, url }) => grantable(url, pairing?.servers ?? []) || working.includes(id));
  const count = listed.filter(({ id = -1 }) => id in grants).length;
  // Among many tabs, the one in front is the likeliest to be granted.
  const list = useRef<HTMLUListElement>(null);
  const front = listed.find((tab) => tab.active)?.id;
  useEffect(() => {
    list.current?.querySelector(`[data-tab="${front}"]`)?.scrollIntoView({ block: "nearest" });
  }, [front]);
  return (
    <details class="tabs" open={!folded || count === 0}>
      <summary>
        {text("tabs")}
        <span class={count > 0 ? "badge info" : "badge quiet"}>{text("granted", { count })}</span>
      </summary>
      {count === 0 && <p class="muted">{text(listed.length > 0 ? "noneGranted" : "noTabs")}</p>}
      <ul ref={list}>
        {listed.map(({ id = -1, url = "", title = "", active }) => {
          const used = working.includes(id);
          const taken = id in grants || used;
          const host = URL.canParse(url) ? new URL(url).host : "";
          const verb = text(taken ? "revoke" : "grant");
          return (
            <li key={id} data-tab={id} class={taken ? "taken" : undefined} aria-current={active}>
              <div>
                <p class="name">
                  <Plain text={title || host} />
                </p>
                <p class="muted">
                  {host}
                  {used && ` · ${text(id in grants ? "inUse" : "opened")}`}
                </p>
              </div>
              <button
                type="button"
                class={taken ? "btn revoke" : "btn grant"}
                aria-label={`${verb}: ${title} (${host})`}
                onClick={() => order({ type: taken ? "revoke" : "grant", tab: id })}
              >
                {verb}
              </button>
            </li>
          );
        })}
      </ul>
    </details>
  );
}
