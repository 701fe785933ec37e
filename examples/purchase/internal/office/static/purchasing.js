// The purchasing application's WebMCP tools.

/** Calls the API and, after a write, shows the page as it now is. */
async function api(path, options) {
  const response = await fetch(`/api${path}`, options);
  const text = await response.text();
  if (!response.ok) throw new Error(JSON.parse(text).error);
  if (options) {
    const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    document.querySelector("main").replaceWith(page.querySelector("main"));
  }
  return text;
}

function register(name, description, properties, execute) {
  const inputSchema = { type: "object", required: Object.keys(properties), properties };
  document.modelContext?.registerTool({ name, description, inputSchema, execute });
}

const text = (description) => ({ type: "string", description });

// A tool's input is JSON and cannot hold a file, so the quotation comes from the form.
if (document.getElementById("new")) {
  register(
    "create_request",
    'Create a draft purchase request. First upload the quotation to the page\'s "Quotation file" field. supplier is a number from the directory, reference is the quotation\'s number, and total is in euros with tax.',
    {
      supplier: text("The supplier's number"),
      reference: text("The quotation's number"),
      description: text("What is being bought"),
      total: { type: "number", description: "In euros, with tax" },
      cost_centre: { enum: [...document.getElementById("new").elements.cost_centre].map((option) => option.value) },
    },
    (input) => {
      const body = new FormData(document.getElementById("new"));
      if (!body.get("quotation").name) throw new Error('Upload the quotation to the "Quotation file" field first.');
      for (const [name, value] of Object.entries(input)) body.set(name, value);
      return api("/requests", { method: "POST", body });
    },
  );
}

register("route_request", "Route a draft request to its cost centre's approver.", { number: text("The request's number") }, ({ number }) =>
  api(`/requests/${encodeURIComponent(number)}/route`, { method: "POST" }),
);

register("list_requests", "List the purchase requests.", {}, () => api("/requests"));
