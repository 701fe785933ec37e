import type { VNode } from "preact";
import type { Field } from "../client/wire";
import { Icon } from "./icon";
import { Long, Plain, spelled } from "./plain";
import { useWording } from "./texts";

const maxShown = 14;

/**
 * What a request would send. What a person or the agent entered comes first, so that no number of hidden fields can
 * push it out of sight.
 */
export function Values({ fields }: { fields: Field[] }): VNode {
  const wording = useWording();
  const telling = fields.filter((f) => !f.boilerplate);
  const ordered = [...telling.filter((f) => f.from !== "page"), ...telling.filter((f) => f.from === "page")];
  const more = ordered.slice(maxShown);
  const boilerplate = fields.filter((f) => f.boilerplate);
  return (
    <section class="values" aria-label={wording.text("card.values")}>
      {ordered.length > 0 && <Rows fields={ordered.slice(0, maxShown)} />}
      {more.length > 0 && (
        <details class="overflow">
          <summary>
            <Icon name="right" />
            {wording.text("card.moreValues", { count: more.length })}
          </summary>
          <Rows fields={more} />
        </details>
      )}
      {boilerplate.length > 0 && (
        <details>
          <summary>
            <Icon name="right" />
            {wording.text("card.boilerplate", { count: boilerplate.length })}
          </summary>
          <Rows fields={boilerplate} />
        </details>
      )}
    </section>
  );
}

function Rows({ fields }: { fields: Field[] }): VNode {
  return (
    <dl>
      {fields.map((field, i) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the list never changes, and names can repeat
        <div key={i} class="row">
          <dt title={spelled(field.name)}>
            <Long text={field.label || field.name} room={60} />
          </dt>
          <dd>
            <span class="value">
              <Value field={field} />
            </span>
            <Source from={field.from} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Value({ field }: { field: Field }): VNode {
  const wording = useWording();
  if (field.value === "" && !field.size) return <i class="muted">{wording.text("card.empty")}</i>;
  if (!field.file) return <Long text={field.value} />;
  const size = field.size ?? 0;
  return (
    <>
      <Icon name="file" /> <Long text={field.value} /> {size >= 0 && <span class="muted">{wording.size(size)}</span>}
    </>
  );
}

function Source({ from }: { from: string }): VNode | null {
  const wording = useWording();
  if (from === "user") return null;
  if (from === "page") return <span class="source">{wording.text("card.fromPage")}</span>;
  if (from === "model") return <span class="source info">{wording.text("card.fromModel")}</span>;
  return <span class="source warn">{wording.rich("card.fromSite", { site: <Plain text={from} /> })}</span>;
}
