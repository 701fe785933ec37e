// The panel's part in a model that runs in this browser: it embeds the server's frame, and tells the person how it goes.
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { type Client, Unreachable } from "../client/client";
import { useChange } from "../ui/change";
import { useWording } from "../ui/texts";
import type { Invitation, Status } from "./wire";

interface Device {
  /** Says which engine runs, and how far its download is. */
  line: VNode | null;
  /** Belongs after the panel, where minimising does not remove it. It keeps its model from one run to the next. */
  frame: VNode | null;
}

const retry = 1000;

/** Whether the person has declined the browser's download in this tab. A page may have no storage. */
function hasDeclined(now = false): boolean {
  const key = "browseragent-declined-model";
  try {
    if (now) sessionStorage.setItem(key, "true");
    return sessionStorage.getItem(key) !== null;
  } catch {
    return now;
  }
}

/** For a frame of another origin, a violation names only that origin. */
function forbidsFrame(violation: SecurityPolicyViolationEvent, server: string): boolean {
  const { isTrusted, disposition, effectiveDirective, blockedURI } = violation;
  const ours = blockedURI === new URL(server).origin || blockedURI === `${server}/device/`;
  return isTrusted && ours && disposition === "enforce" && effectiveDirective === "frame-src";
}

export function useDevice(client: Client, run: string | null, active: boolean): Device {
  const wording = useWording();
  const [granted, grant] = useState<{ run: string; ticket: string }>();
  const [told, tell] = useState<{ run: string; status: Status }>();
  const [loads, setLoads] = useState(0);
  const [declined, setDeclined] = useState(() => hasDeclined());
  const [blocked, setBlocked] = useState(false);
  const element = useRef<HTMLIFrameElement>(null);

  useChange(() => {
    if (!run || !active) return;
    let wanted = true;
    const ask = (): unknown =>
      wanted &&
      client.deviceTicket(run).then(
        (ticket) => wanted && ticket && grant({ run, ticket }),
        (error: { status?: number }) =>
          (error instanceof Unreachable || error.status === 429) && setTimeout(ask, retry),
      );
    ask();
    return () => {
      wanted = false;
    };
  }, [run, active]);

  // A frame that the page's policy forbids still seems to load. A page's policy is never lifted.
  useChange(() => {
    if (!granted) return;
    const onViolation = (event: SecurityPolicyViolationEvent): void => {
      if (forbidsFrame(event, client.server)) setBlocked(true);
    };
    addEventListener("securitypolicyviolation", onViolation, true);
    return () => removeEventListener("securitypolicyviolation", onViolation, true);
  }, [!!granted]);
  useChange(() => {
    if (blocked && granted) client.blockDevice(granted.run).catch(() => {}); // untold, the server only waits longer
  }, [blocked, granted]);

  // A frame loads again whenever the panel is moved in its page.
  const ticket = active && granted?.run === run ? granted.ticket : "";
  useChange(() => {
    if (!loads || !granted) return;
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) => tell({ run: granted.run, status: data });
    const invitation: Invitation = { ticket, declined, consent: wording.text("device.download") };
    element.current?.contentWindow?.postMessage(invitation, new URL(client.server).origin, [port2]);
    return () => port1.close();
  }, [ticket, loads, declined]);

  const status = told?.run === run && (active || told.status.phase === "ready") ? told.status : undefined;
  const line = status ? <Line status={status} decline={() => setDeclined(hasDeclined(true))} /> : null;
  return {
    line:
      blocked && granted?.run === run ? (
        <p class="note warn device-blocked" role="alert">
          {wording.text("device.blocked")}
        </p>
      ) : (
        line
      ),
    frame: granted ? (
      <iframe
        ref={element}
        class={status?.phase === "consent" ? "device-frame asking" : "device-frame"}
        title={wording.text("device.download")}
        src={`${client.server}/device/`}
        allow="language-model; cross-origin-isolated"
        onLoad={() => setLoads((count) => count + 1)}
      />
    ) : null,
  };
}

function Line({ status, decline }: { status: Status; decline: () => void }): VNode {
  const { engine, model = "", phase, file = "", loaded = 0, total, fraction } = status;
  const wording = useWording();
  const part = fraction ?? (total ? loaded / total : undefined);
  const doing = phase === "ready" ? "" : wording.text(`device.${phase}`, { file });
  return (
    <div class="device muted">
      <p role="status">{wording.text(`device.${engine}`, { model })}</p>
      {doing && (
        <p class="device-doing">
          <span>{doing}</span>
          {!!total && (
            <span>{wording.text("device.of", { loaded: wording.size(loaded), total: wording.size(total) })}</span>
          )}
        </p>
      )}
      {phase === "consent" ? (
        <div class="device-consent" />
      ) : (
        doing && <progress key={part === undefined} aria-label={doing} value={part} />
      )}
      {engine === "builtin" && doing && (
        <button type="button" class="link device-decline" onClick={decline}>
          {wording.text("device.decline")}
        </button>
      )}
    </div>
  );
}
