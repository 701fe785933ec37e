/** Where a panel keeps its state from one document to the next. The state holds no token. */
export interface Memory {
  load(): string | null | undefined | Promise<string | null | undefined>;
  save(state: string): void;
}

export interface Remembered {
  run: string | null;
  open: boolean;
}

const key = "browseragent.panel";

/** This tab's storage for this origin. */
export const sessionMemory: Memory = {
  load: () => sessionStorage.getItem(key),
  save: (state) => sessionStorage.setItem(key, state),
};

/** Storage can be blocked, or hold anything. The panel then starts afresh. */
export async function recall(memory: Memory): Promise<Remembered> {
  try {
    const { version, run, open } = JSON.parse((await memory.load()) ?? "");
    if (version === 1) return { run: typeof run === "string" ? run : null, open: open === true };
  } catch {}
  return { run: null, open: false };
}

export function remember(memory: Memory, state: Remembered): void {
  try {
    memory.save(JSON.stringify({ version: 1, ...state }));
  } catch {}
}
