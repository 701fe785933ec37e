// The frontend tool. It only shows what the model says that it will create, and nothing that it returns approves that.
import type { Tool } from "@ag-ui/client";
import type { JSX } from "preact";

export type Review = {
  supplier: string;
  supplier_name: string;
  reference: string;
  description: string;
  total: number;
  cost_centre: string;
  quotation: string;
};

const text = { type: "string" };
const properties = {
  supplier: text,
  supplier_name: text,
  reference: text,
  description: text,
  total: { type: "number" },
  cost_centre: text,
  quotation: text,
};

/** The server checks each call against these parameters before the page gets it. */
export const reviewTool: Tool = {
  name: "review_request",
  description: "Show the user a purchase request in the review panel. It creates nothing and approves nothing.",
  parameters: { type: "object", required: Object.keys(properties), properties },
};

export function ReviewCard({ review }: { review: Review }): JSX.Element {
  return (
    <section class="review" aria-label="Review">
      <h3>For your review</h3>
      <p class="total">{review.total.toLocaleString("en-IE", { style: "currency", currency: "EUR" })}</p>
      <p>{review.description}</p>
      <dl>
        <dt>Supplier</dt>
        <dd>
          {review.supplier_name}, {review.supplier}
        </dd>
        <dt>Cost centre</dt>
        <dd>{review.cost_centre}</dd>
        <dt>Quotation</dt>
        <dd>
          {review.reference}, {review.quotation}
        </dd>
      </dl>
    </section>
  );
}
