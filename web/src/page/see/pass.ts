// A pass is one synchronous reading of the page. Nothing changes during it, so its answers are remembered.
const caches: Map<unknown, unknown>[] = [];

/** Forgets what earlier passes learnt. Every entry point calls it first. */
export function beginPass(): void {
  for (const cache of caches) if (cache.size > 0) cache.clear();
}

/** Remembers a function's answers until the next pass. */
export function memo<K, V>(compute: (key: K) => V): (key: K) => V {
  const cache = new Map<K, V>();
  caches.push(cache);
  return (key) => {
    let value = cache.get(key);
    if (value === undefined && !cache.has(key)) {
      value = compute(key);
      cache.set(key, value);
    }
    return value as V;
  };
}

/** Computes a value at most once in a pass. */
export function once<V>(compute: () => V): () => V {
  const remembered = memo<null, V>(compute);
  return () => remembered(null);
}
