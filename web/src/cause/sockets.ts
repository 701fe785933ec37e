// CDP cannot pause a WebSocket frame, so each one waits here for the gate's word.
import { connected, disconnect, report } from "./channel";
import { type Cause, current, enter, idle } from "./context";
import { pend } from "./quiet";
import { listen, onNew, prototypeOf, wrap } from "./wrap";

interface Socket {
  waiting: number;
  close?: () => void;
  answered?: () => void;
}

const sockets = new WeakMap<object, Socket>();
const frames = new Map<number, (send: boolean) => boolean>();
let lastFrame = 0;

/** Sends or drops a frame, and says whether it was written to an open socket. */
export function verdict(id: number, send: boolean): boolean {
  const settle = frames.get(id);
  frames.delete(id);
  return settle?.(send) ?? false;
}

/** Drops the frames that wait, and holds no more: the run is over, and the page is its user's again. */
export function retire(): void {
  disconnect();
  for (const id of [...frames.keys()]) verdict(id, false);
}

/** Copies what a page may reuse before the frame is sent, and reads it as text if it is text. */
function capture(data: unknown): { data: unknown; text?: string } {
  if (data instanceof Blob) return { data };
  if (!(data instanceof ArrayBuffer || ArrayBuffer.isView(data))) return { data: String(data), text: String(data) };
  const view = data instanceof ArrayBuffer ? new Uint8Array(data) : data;
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice();
  return { data: bytes, text: new TextDecoder().decode(bytes) };
}

/** Whoever decides on frames. Each one that it is asked about needs a call of `verdict`, in a later microtask or task. */
export interface Judge {
  holds(url: string, cause: Cause): boolean;
  ask(url: string, cause: Cause, frame: { id: number; text?: string }): void;
}

/** Escaped twice, this many characters still fit in a message that the driver reads. */
const maxText = 8 << 20;

const driver: Judge = {
  holds: () => connected,
  ask: (url, cause, { id, text }) =>
    report("WS", url, cause, { id, text: text?.slice(0, maxText), cut: (text?.length ?? 0) > maxText }),
};

export function followSockets(judge: Judge = driver): void {
  // It would be a way around the wrapper, and pages that use it fall back on WebSocket.
  if (judge === driver) Reflect.deleteProperty(globalThis, "WebSocketStream");
  onNew<WebSocket>("WebSocket", (ws) => {
    const cause = current();
    const opened = pend(cause, 0, 1000);
    const socket: Socket = { waiting: 0 };
    sockets.set(ws, socket);
    listen(ws, "open error message close", (event) => {
      opened();
      socket.answered?.();
      enter(event.type === "open" ? cause : idle);
    });
  });
  wrap(prototypeOf("WebSocket"), "send", (proceed, args, self) => {
    const ws = self as WebSocket;
    const cause = current();
    if (args.length === 0 || ws.readyState !== WebSocket.OPEN || !judge.holds(ws.url, cause)) return proceed();
    const socket = sockets.get(ws) ?? { waiting: 0 };
    const { data, text } = capture(args[0]);
    const finish = pend(cause, 0);
    socket.waiting++;
    frames.set(++lastFrame, (send) => {
      const written = send && ws.readyState === WebSocket.OPEN;
      if (written) {
        proceed([data]);
        socket.answered?.();
        socket.answered = pend(cause, 0, 300); // the server's reply, if there is one, is part of the effect
      }
      finish();
      if (--socket.waiting === 0) socket.close?.();
      return written;
    });
    judge.ask(ws.url, cause, { id: lastFrame, text });
    return undefined;
  });
  wrap(prototypeOf("WebSocket"), "close", (proceed, _, self) => {
    const socket = sockets.get(self as object);
    if (!socket?.waiting) return proceed();
    socket.close = proceed;
    return undefined;
  });
}
