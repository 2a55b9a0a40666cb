// What passes between Pi and the program. internal/bridge/protocol.go is the other half.

import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Child } from "./child.ts";

export interface Output {
  type: "ready" | "exporting" | "bye" | "working" | "line" | "warning" | "view" | "completions";
  text?: string;
}

/** Returns an event that says when it happened. */
export function stamped(type: string, fields?: object): object {
  return { type, at: performance.now(), wall: Date.now(), ...fields };
}

const TOKENS = ["input", "output", "cacheRead", "cacheWrite"];
/** Enough of an error's message to tell its kind. The rest may quote the request. */
const ERROR_LENGTH = 300;

type Fields = Record<string, unknown>;

/** Other extensions may put anything anywhere, so Pi's types promise nothing here. */
const fieldsOf = (value: unknown) => Object(value) as Fields;
const itemsOf = (value: unknown) => (Array.isArray(value) ? value.map(fieldsOf) : []);

function pick(from: unknown, numbers: string[], strings: string[] = []): Fields {
  const all = fieldsOf(from);
  const picked: Fields = {};
  for (const name of numbers) if (typeof all[name] === "number") picked[name] = all[name];
  for (const name of strings) if (typeof all[name] === "string") picked[name] = all[name];
  return picked;
}

function usageOf({ usage }: Fields): Fields | undefined {
  if (!usage || typeof usage !== "object") return undefined;
  return { cost: pick(fieldsOf(usage).cost, [...TOKENS, "total"]), ...pick(usage, [...TOKENS, "reasoning", "cost"]) };
}

function replyOf(message: Fields): Fields {
  const { stopReason, errorMessage, content } = message;
  const names = ["role", "provider", "model", "responseModel", "responseId", "stopReason"];
  return {
    ...pick(message, ["timestamp", "durationMs"], names),
    usage: usageOf(message),
    blocks: itemsOf(content).map((block) => (block.redacted ? "redacted" : pick(block, [], ["type"]).type)),
    errorMessage: stopReason === "error" ? String(errorMessage ?? "").slice(0, ERROR_LENGTH) : undefined,
  };
}

function resultsOf(details: unknown): Fields[] {
  const results = itemsOf(fieldsOf(details).results).filter((result) => result.usage);
  return results.map((result) => ({ ...pick(result, [], ["model", "sessionFile"]), usage: usageOf(result) }));
}

function toolResultOf(message: Fields): Fields | undefined {
  const usage = usageOf(message);
  const results = [message.details, ...itemsOf(fieldsOf(message.details).completions)].flatMap(resultsOf);
  const details = results.length > 0 ? { results } : undefined;
  return (usage || details) && { ...pick(message, ["timestamp", "durationMs"], ["role", "toolName"]), usage, details };
}

/**
 * Returns what may pass of a session entry, or nothing if it has no usage. This is the only way out for
 * a message. Each field is named above, and none holds a prompt, a reply or a tool's text.
 */
export function chargeOf(entry: object): object | undefined {
  const head = pick(entry, [], ["type", "timestamp", "kind", "provider", "model"]);
  const usage = usageOf(fieldsOf(entry));
  if (usage) return { ...head, usage };
  const saved = fieldsOf(fieldsOf(entry).message);
  const message = saved.role === "assistant" ? replyOf(saved) : saved.role === "toolResult" && toolResultOf(saved);
  return message ? { ...head, message } : undefined;
}

/** Returns a function that gives the entries that were saved since it was last called. */
export function follow(session: ExtensionContext["sessionManager"]): () => SessionEntry[] {
  const before = session.getEntries();
  let count = before.length;
  let newest = before.at(-1)?.id ?? null;
  return () => {
    let added: SessionEntry[] = [];
    let entry = session.getLeafEntry();
    for (; entry && entry.id !== newest && added.length < MOST_NEW; entry = session.getEntry(entry.parentId ?? "")) {
      added.push(entry);
    }
    // Copying the whole session is for when the user has moved to another branch.
    added = (entry?.id ?? null) === newest ? added.reverse() : session.getEntries().slice(count);
    count += added.length;
    newest = added.at(-1)?.id ?? newest;
    return added;
  };
}

/** Ends the walk in a damaged session, whose entries may form a loop. */
const MOST_NEW = 1000;

const BATCH_AGE_MS = 250;
const BATCH_LENGTH = 4096;

/** Gathers deltas into events of many each. */
export class Deltas {
  #kind = "";
  #block = 0;
  #since = 0;
  #pairs: number[] = [];
  readonly #child: () => Child | undefined;

  constructor(child: () => Child | undefined) {
    this.#child = child;
  }

  add(at: number, kind: string, block: number, text: string): void {
    const opens = kind !== this.#kind || block !== this.#block;
    if (opens) {
      this.#send();
      this.#kind = kind;
      this.#block = block;
    }
    if (this.#pairs.length === 0) this.#since = at;
    this.#pairs.push(Math.round((at - this.#since) * 1000), Buffer.byteLength(text));
    const full = at - this.#since >= BATCH_AGE_MS || this.#pairs.length >= BATCH_LENGTH;
    if (opens || full) this.#send();
    if (full) this.#child()?.flush();
  }

  /** Sends what has gathered. The next delta is sent alone, as it may change the phase. */
  interrupt(): void {
    this.#send();
    this.#kind = "";
  }

  #send(): void {
    if (this.#pairs.length === 0) return;
    this.#child()?.send({ type: "deltas", at: this.#since, kind: this.#kind, block: this.#block, deltas: this.#pairs });
    this.#pairs = [];
  }
}
