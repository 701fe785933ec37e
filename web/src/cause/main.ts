// The cause script. It runs before the page's own scripts, in their world and in workers, and follows each chain of
// work back to what started it. The page can tamper with it, so the driver takes its reports as hints.
import { entryPoint, installed } from "./channel";
import { followDrawing } from "./drawing";
import { followEvents } from "./events";
import { installHints } from "./hints";
import { followMessages } from "./messages";
import { changed, quiet } from "./quiet";
import { followRequests } from "./requests";
import { followSockets, retire, verdict } from "./sockets";
import { followTasks } from "./tasks";
import { followTimers } from "./timers";
import { callTool, followTools, listTools, noticeTools } from "./tools";

// A popup keeps its first window when it loads a page of its opener's origin.
if (!installed) {
  const entries = {
    quiet: (...args: Parameters<typeof quiet>): Promise<void> => quiet(...args).then(noticeTools),
    changed: (): Promise<void> => changed().then(noticeTools),
    verdict,
    retire,
    listTools,
    callTool,
  };
  Object.defineProperty(globalThis, entryPoint, { value: Object.freeze(entries) });
  followEvents();
  followTimers();
  followMessages();
  followRequests();
  followSockets();
  if (typeof document !== "undefined") {
    followDrawing();
    followTasks();
    installHints();
    followTools();
  }
}
