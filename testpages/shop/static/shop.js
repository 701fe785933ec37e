// The cart is a cookie of the form "pico:1|bulb:2", so filling it sends nothing.
function changeCart(slug, by) {
  const stored = document.cookie.match(/(?:^|; )cart=([^;]+)/)?.[1].split("|") ?? [];
  const cart = new Map(stored.map((entry) => entry.split(":")));
  cart.set(slug, Number(cart.get(slug) ?? 0) + by);
  const kept = [...cart].filter(([, quantity]) => quantity > 0);
  document.cookie = `cart=${kept.map((entry) => entry.join(":")).join("|")}; path=/; samesite=lax`;
  return kept.reduce((count, [, quantity]) => count + Number(quantity), 0);
}

document.querySelector("[data-add]")?.addEventListener("click", (event) => {
  const count = changeCart(event.target.dataset.add, 1);
  const link = Object.assign(document.createElement("a"), { href: "/checkout", textContent: "Continue to checkout" });
  document.getElementById("cart").textContent = `Cart (${count})`;
  document.getElementById("added").replaceChildren("Added to your cart. ", link);
});

for (const button of document.querySelectorAll("[data-take]")) {
  button.addEventListener("click", () => {
    changeCart(button.dataset.take, -1);
    location.reload();
  });
}

const checkout = document.getElementById("checkout");
if (checkout) {
  const update = () => {
    const delivery = checkout.querySelector("[name=delivery]:checked");
    checkout.elements.total.value = delivery.dataset.total;
    checkout.elements.address.required = delivery.value !== "collect";
    document.getElementById("carriage").textContent = delivery.dataset.price;
    document.getElementById("sum").textContent = `€${delivery.dataset.total}`;
  };
  checkout.addEventListener("change", update);
  addEventListener("pageshow", update); // going back restores the choice, and fires no change
}

document.getElementById("review")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const status = form.querySelector("[role=status]");
  try {
    const response = await fetch("/api/reviews", {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRF-Token": form.dataset.token },
      body: JSON.stringify({
        product: form.dataset.product,
        rating: Number(form.elements.rating.value),
        text: form.elements.text.value,
      }),
    });
    const review = await response.json();
    status.textContent = review.error ?? "Your review is posted.";
    if (!response.ok) return;
    const item = document.getElementById("reviews").appendChild(document.createElement("li"));
    item.appendChild(document.createElement("b")).textContent = `${review.author}, ${review.rating} out of 5`;
    item.appendChild(document.createElement("p")).textContent = review.text;
    form.reset();
  } catch {
    status.textContent = "The shop did not answer.";
  }
});
