import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Client } from "../client/client";
import { refresher } from "../client/follow";
import { useChange } from "../ui/change";
import { Plain, shortAddress } from "../ui/plain";
import { useWording } from "../ui/texts";

interface Props {
  client: Client;
  of: "runs" | "approvals";
  id: string;
  /** The picture is read again whenever this changes. */
  version?: string;
  page?: string;
  description: string;
}

/** A screenshot, which opens at full size. Its room is kept while it loads, so that nothing below it moves. */
export function Picture({ client, of, id, version, page, description }: Props): VNode | null {
  const wording = useWording();
  const [source, setSource] = useState<string | null>();
  const reload = useRef(() => {});
  const dialog = useRef<HTMLDialogElement>(null);

  useChange(() => {
    const showing = new AbortController();
    async function load(): Promise<void> {
      const blob = await client.screenshot(of, id);
      if (!showing.signal.aborted) setSource(blob && URL.createObjectURL(blob));
    }
    reload.current = refresher(load, showing.signal, () => setSource(null));
    return () => showing.abort();
  }, [client, of, id]);
  useChange(() => {
    reload.current();
    // The server waits only briefly for a step's picture, and no event says when a late one has come.
    const later = version === undefined ? undefined : setTimeout(() => reload.current(), 2000);
    return () => clearTimeout(later);
  }, [client, of, id, version]);
  useEffect(() => () => void (source && URL.revokeObjectURL(source)), [source]);

  if (source === null) return null;
  return (
    <figure class="picture">
      <button type="button" title={wording.text("card.enlarge")} onClick={() => source && dialog.current?.showModal()}>
        {page && (
          <span class="location" dir="ltr">
            <Plain text={shortAddress(page)} />
          </span>
        )}
        <span class="view">{source && <img src={source} alt={description} />}</span>
      </button>
      <dialog ref={dialog} aria-label={description}>
        <button type="button" aria-label={wording.text("console.close")} onClick={() => dialog.current?.close()}>
          {source && <img src={source} alt="" />}
        </button>
      </dialog>
    </figure>
  );
}
