// A pass is one synchronous reading of the page. Nothing changes during it, so its answers are remembered.
/** Those that hold something. */
const caches: Map<unknown, unknown>[] = [];
let pass = 0;

/** Forgets what earlier passes learnt. Every entry point calls it first. */
export function beginPass(): void {
  pass++;
  for (const cache of caches.splice(0)) cache.clear();
}

/** Remembers a function's answers until the next pass. */
export function memo<K, V>(compute: (key: K) => V): (key: K) => V {
  const cache = new Map<K, V>();
  return (key) => {
    let value = cache.get(key);
    if (value === undefined && !cache.has(key)) {
      value = compute(key);
      if (cache.size === 0) caches.push(cache);
      cache.set(key, value);
    }
    return value as V;
  };
}

/** Computes a value at most once in a pass. */
export function once<V>(compute: () => V): () => V {
  let value: V;
  let computedIn = -1;
  return () => {
    if (computedIn !== pass) {
      value = compute();
      computedIn = pass;
    }
    return value;
  };
}
