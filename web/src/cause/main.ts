// The cause script. It runs before the page's own scripts, in their world and in workers, and follows each chain of
// work back to what started it. The page can tamper with it, so the driver takes its reports as hints.
import { entryPoint, installed } from "./channel";
import { followEvents } from "./events";
import { installHints } from "./hints";
import { followMessages } from "./messages";
import { changed, followFrameWork, followShadowRoots, quiet } from "./quiet";
import { followRequests } from "./requests";
import { followSockets, retire, verdict } from "./sockets";
import { followTimers } from "./timers";

// A popup keeps its first window when it loads a page of its opener's origin.
if (!installed) {
  Object.defineProperty(globalThis, entryPoint, { value: Object.freeze({ quiet, changed, verdict, retire }) });
  followEvents();
  followTimers();
  followMessages();
  followRequests();
  followSockets();
  followShadowRoots();
  if (typeof document !== "undefined") {
    followFrameWork();
    installHints();
  }
}
