// Reads what a request carries, and what its answer says, within bounds.
import { later } from "../cause/context";
import type { Answer, Content } from "./wire";

const maxBody = 4 << 20;
/** The largest answer that is read to look for an error in it. */
const maxAnswer = 1 << 20;
/** How long a body may take to read. One that is a live stream never ends. */
const streamTime = 2000;

const { read } = ReadableStreamDefaultReader.prototype;

function base64(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(binary);
}

export function ofText(text: string): Content {
  const bytes = new TextEncoder().encode(text);
  return { body: base64(bytes.subarray(0, maxBody)), incomplete: bytes.length > maxBody };
}

async function drain(stream: ReadableStream<Uint8Array> | null, limit: number, time?: number): Promise<Content> {
  if (!stream) return {};
  const reader = stream.getReader();
  let incomplete = false;
  const giveUp = (): void => {
    incomplete = true;
    reader.cancel().catch(() => {});
  };
  if (time) later(giveUp, time);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let next = await read.call(reader); !next.done; next = await read.call(reader)) {
    chunks.push(next.value.subarray(0, limit - size));
    size += next.value.length;
    if (size > limit) {
      giveUp();
      break;
    }
  }
  const bytes = new Uint8Array(Math.min(size, limit));
  let at = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return { body: base64(bytes), incomplete };
}

/** Reads a message, which it uses up. */
export async function contentOf(message: Request | Response): Promise<Content> {
  return { header: Object.fromEntries(message.headers), ...(await drain(message.body, maxBody, streamTime)) };
}

/** Whether a successful answer is worth reading whole: it may be JSON, and is not a stream. */
export function mayHoldError(status: number, header: (name: string) => string | null): boolean {
  const kind = header("content-type")?.toLowerCase() ?? "";
  const length = Number(header("content-length") ?? Number.NaN);
  if (status < 200 || status > 299 || status === 204 || length > maxAnswer || length === 0) return false;
  if (kind.includes("json")) return !/ndjson|jsonl|seq|stream/.test(kind);
  return length <= 4096 && !header("content-disposition"); // servers mislabel short JSON
}

export async function answerOf(response: Response, commit?: boolean): Promise<Answer> {
  const { status, redirected, headers } = response;
  const answer = { status, redirected, contentType: headers.get("content-type") ?? undefined };
  if (!commit || !mayHoldError(status, (name) => headers.get(name))) return answer;
  try {
    const { body, incomplete } = await drain(response.clone().body, maxAnswer);
    return incomplete ? answer : { ...answer, body };
  } catch {
    return { error: "its answer broke off" };
  }
}

export const withdrawn: Answer = { notSent: true, error: "the page had withdrawn it by then" };
export const failed: Answer = { error: "the connection failed, or the page could not read the answer" };
