// The ring around the element being operated, for a driver that has the page script in an isolated world.
import { highlight } from "../panel/highlight";

Object.assign(globalThis, { browseragentHighlight: highlight });
