// The user's token, from the script's own attribute or from the application's backend.
import { ownFetch } from "./native";

/** How long before its expiry a token is replaced, in seconds. */
const margin = 30;

/** How long a token has left, in seconds. */
function lifeOf(token: string): number {
  try {
    const claims = JSON.parse(atob((token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/")));
    return Number(claims.exp) - Date.now() / 1000 || 0;
  } catch {
    return 0;
  }
}

export class Tokens {
  #current?: Promise<string>;
  #renewAt = 0;

  constructor(
    private readonly fixed: string | undefined,
    private readonly address: string | undefined,
  ) {
    if (fixed) this.#current = this.#keep(fixed);
  }

  async #keep(token: string): Promise<string> {
    // The floor allows for a clock that is wrong.
    this.#renewAt = Date.now() + 1000 * Math.max(lifeOf(token) - margin, 5);
    return token;
  }

  async #fetch(address: string): Promise<string> {
    const response = await ownFetch(address, { credentials: "same-origin", cache: "no-store" });
    const token = (await response.text()).trim();
    if (!response.ok)
      throw new Error(`${address} answered ${response.status} and gave no token: sign in, then try again`);
    if (!/^[\w-]+\.[\w-]+\.[\w-]+$/.test(token))
      throw new Error(`${address} did not answer with a token: sign in, then try again`);
    return this.#keep(token);
  }

  get(): Promise<string> {
    if (!this.address) return Promise.resolve(this.fixed ?? "");
    if (!this.#current || Date.now() > this.#renewAt) {
      this.#renewAt = Number.POSITIVE_INFINITY;
      this.#current = this.#fetch(this.address);
      this.#current.catch(() => this.expire());
    }
    return this.#current;
  }

  expire(): void {
    this.#current = undefined;
  }
}
