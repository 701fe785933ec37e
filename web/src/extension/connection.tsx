import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Icon, Logo } from "../ui/icon";
import type { Problem, Refusal } from "./state";
import { text } from "./texts";
import { order, type View } from "./view";

const defaultServers = "127.0.0.1:7878 127.0.0.1:7879";

const addresses = (typed: string): string[] => typed.split(/[\s,]+/).filter(Boolean);

function withCommands(sentence: string): (VNode | string)[] {
  const parts = sentence.split(/(browseragent (?:extension|serve)\b)/);
  return parts.map((part, i) =>
    i % 2 ? (
      <code class="code" key={part}>
        {part}
      </code>
    ) : (
      part
    ),
  );
}

function Trouble({ problem, server = "", version }: Refusal & { server?: string }): VNode {
  const ours = chrome.runtime.getManifest().version_name ?? "?";
  const values = { server: server.replace("http://", ""), ours, theirs: version ?? "?" };
  return (
    <div class={problem === "offline" ? "note warn trouble" : "note bad trouble"} role="alert" data-problem={problem}>
      <Icon name="warning" />
      <div>
        <p>{withCommands(text(problem === "code" ? "codeRefused" : problem, values))}</p>
        {problem === "version" && (
          <button type="button" class="btn" onClick={() => chrome.runtime.reload()}>
            {text("reload")}
          </button>
        )}
        {problem === "unpaired" && (
          <button type="button" class="btn" onClick={() => order({ type: "unpair" })}>
            {text("pairAgain")}
          </button>
        )}
      </div>
    </div>
  );
}

function ServersField({ value, onInput }: { value: string; onInput: (value: string) => void }): VNode {
  return (
    <label class="labelled">
      {text("servers")}
      <input
        class="field code"
        name="servers"
        spellcheck={false}
        value={value}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
      <small class="muted">{text("serversHelp")}</small>
    </label>
  );
}

export function PairingForm(): VNode {
  const [code, setCode] = useState("");
  const [servers, setServers] = useState(defaultServers);
  const [refusal, setRefusal] = useState<Refusal>();
  const [busy, setBusy] = useState(false);
  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    setRefusal(undefined);
    setRefusal((await order({ type: "pair", code, servers: addresses(servers) })) ?? undefined);
    setBusy(false);
  }
  return (
    <form class="pairing" onSubmit={submit}>
      <Logo />
      <h1>{text("pairTitle")}</h1>
      <p class="muted">{text("pairHelp")}</p>
      <p class="code command">browseragent extension</p>
      <label class="labelled">
        {text("code")}
        <input
          class="field code"
          name="code"
          required
          autocomplete="off"
          spellcheck={false}
          placeholder="XXXX-XXXX"
          value={code}
          onInput={(event) => setCode(event.currentTarget.value)}
        />
      </label>
      {refusal && <Trouble {...refusal} />}
      <button type="submit" class="btn primary" aria-disabled={busy}>
        {text("pair")}
      </button>
      <details>
        <summary>{text("settings")}</summary>
        <ServersField value={servers} onInput={setServers} />
      </details>
    </form>
  );
}

/** Says what keeps a run from starting, if anything does. */
export function Troubles({ links }: View): VNode {
  const faults = links.filter(([, { problem }]) => problem && problem !== "offline");
  const up = links.filter(([, { problem }]) => !problem);
  return (
    <>
      {faults.map(([server, { problem, version }]) => (
        <Trouble key={server} problem={problem as Problem} server={server} version={version} />
      ))}
      {faults.length + up.length === 0 && <Trouble problem="offline" />}
      {up.length > 0 && !up.some(([, { token }]) => token) && (
        <p class="note info">
          <span>{withCommands(text("mcpOnly"))}</span>
        </p>
      )}
    </>
  );
}

export function Settings({ links, pairing }: View): VNode {
  const [servers, setServers] = useState(pairing?.servers.join(" ").replaceAll("http://", "") ?? "");
  const [refusal, setRefusal] = useState<Refusal>();
  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    setRefusal((await order({ type: "servers", servers: addresses(servers) })) ?? undefined);
  }
  const up = links.some(([, { problem }]) => !problem);
  return (
    <details class="settings">
      <summary>
        {text("settings")}
        <span class={up ? "badge dotted good" : "badge dotted quiet"}>{text(up ? "connected" : "disconnected")}</span>
      </summary>
      <form onSubmit={submit}>
        <ServersField value={servers} onInput={setServers} />
        {refusal && <Trouble {...refusal} />}
        <div class="buttons">
          <button type="submit" class="btn">
            {text("save")}
          </button>
          <button type="button" class="btn bare" onClick={() => order({ type: "unpair" })}>
            {text("unpair")}
          </button>
        </div>
      </form>
    </details>
  );
}
