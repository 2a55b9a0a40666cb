// Stamps Pi's events, and names each field of them that may leave Pi. internal/bridge/protocol.go reads them.
//
// Each file that Pi loads costs it about a millisecond, so a Pi without a screen loads only this one and program.ts.

import {
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  type SessionEntry,
} from "@earendil-works/pi-coding-agent";
import { Program } from "./program.ts";

// Copies of the extension that are loaded together share this set, and the first to come measures a session.
const shared = globalThis as Record<symbol, WeakSet<object> | undefined>;
const WATCHED = Symbol.for("pi-metrics.watched");

const TOKENS = ["input", "output", "cacheRead", "cacheWrite"];
/** Enough of an error's message to tell its kind. The rest may quote the request. */
const ERROR_LENGTH = 300;
/** Ends the walk in a damaged session, whose entries may form a loop. */
const MOST_NEW = 1000;

export default function (pi: ExtensionAPI): void {
  let program: Program | undefined;
  let newEntries = (): SessionEntry[] => [];

  /** Puts an event after the usage that Pi has saved before it. Some of that has no event of its own. */
  function afterCharges(event: object): object[] {
    const charges = newEntries().flatMap((entry) => chargeOf(entry) ?? []);
    if (charges.length > 0) program?.revive();
    return [...charges.map((entry) => ({ ...event, type: "entry", entry })), event];
  }

  pi.on("session_start", ({ type }, ctx) => {
    shared[WATCHED] ??= new WeakSet();
    if (shared[WATCHED].has(ctx.sessionManager)) return;
    shared[WATCHED].add(ctx.sessionManager);
    const session = sessionOf(ctx);
    newEntries = follow(ctx.sessionManager);
    program = new Program(stamped(type, { session }), session.agentDir, session.ui ? ctx.ui : undefined);

    pi.registerCommand("metrics", {
      description: "Speed, time and cost: of this session, or by model, day, tool and more",
      getArgumentCompletions: (args) => program?.complete(stamped("complete", { view: { args } })) ?? null,
      handler: async (args) =>
        program?.screen?.openView((view) => !!program?.ask(stamped("view", { view: { args, ...view } }))),
    });
  });
  pi.on("session_shutdown", ({ type }, ctx) => {
    if (program) shared[WATCHED]?.delete(ctx.sessionManager);
    const closed = program?.close(afterCharges(stamped(type)));
    program = undefined;
    return closed;
  });

  pi.on("input", ({ type, streamingBehavior }) => {
    const event = stamped(type, { queued: !!streamingBehavior });
    program?.revive();
    program?.send(...afterCharges(event));
  });
  pi.on("before_agent_start", (e) => program?.send(stamped(e.type, { fromPrompt: e.messageType !== "custom" })));
  pi.on("agent_start", ({ type }) => program?.startRun(afterCharges(stamped(type))));
  pi.on("agent_settled", ({ type, aborted }) => program?.settleRun(afterCharges(stamped(type, { aborted }))));

  pi.on("message_update", ({ assistantMessageEvent: e }) => {
    if (!("delta" in e)) program?.send(stamped(e.type));
    else if (e.delta) program?.delta(performance.now(), e.type, e.contentIndex, Buffer.byteLength(e.delta));
  });
  const forwardReply = ({ type, message }: { type: string; message: { role: string } }) => {
    if (message.role !== "assistant") return;
    program?.send({ ...stamped(type), entry: chargeOf({ type: "message", message }) });
  };
  pi.on("message_start", forwardReply);
  pi.on("message_end", forwardReply);

  pi.on("tool_execution_start", ({ type, toolCallId: call, parentToolCallId }) => {
    if (!parentToolCallId) program?.send(stamped(type, { call }));
  });
  pi.on("tool_execution_end", ({ type, toolCallId: call, parentToolCallId, toolName: tool, isError, durationMs }) => {
    if (!parentToolCallId) program?.send(stamped(type, { call, tool, failed: !!isError, durationMs }));
  });

  // Not turn_end: a listener to that makes Pi rebuild the session's branch in each turn.
  const forwardAfterCharges = ({ type }: { type: string }) => program?.send(...afterCharges(stamped(type)));
  pi.on("turn_start", forwardAfterCharges);
  pi.on("session_compact", forwardAfterCharges);
  pi.on("session_before_tree", forwardAfterCharges);

  const forward = ({ type }: { type: string }) => program?.send(stamped(type));
  pi.on("session_before_compact", forward);
  pi.on("session_compact_failed", forward);
  pi.on("ui_prompt_end", forward);
  pi.on("ui_prompt_start", (event) => {
    // A run goes on behind our own view.
    if (!program?.screen?.view) forward(event);
  });
}

/** Returns an event that says when it happened. */
function stamped(type: string, fields?: object): object {
  return { type, at: performance.now(), wall: Date.now(), ...fields };
}

function sessionOf({ sessionManager: sessions, cwd, mode }: ExtensionContext) {
  const header = sessions.getHeader();
  return {
    id: sessions.getSessionId(),
    file: sessions.getSessionFile(),
    dir: sessions.getSessionDir(),
    parent: header?.parentSession?.toString(),
    began: header && new Date(header.timestamp),
    project: header?.cwd?.toString() ?? cwd,
    agentDir: getAgentDir(),
    ui: mode === "tui",
  };
}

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
function chargeOf(entry: object): object | undefined {
  const head = pick(entry, [], ["type", "timestamp", "kind", "provider", "model"]);
  const usage = usageOf(fieldsOf(entry));
  if (usage) return { ...head, usage };
  const saved = fieldsOf(fieldsOf(entry).message);
  const message = saved.role === "assistant" ? replyOf(saved) : saved.role === "toolResult" && toolResultOf(saved);
  return message ? { ...head, message } : undefined;
}

/** Returns a function that gives the entries that were saved since it was last called. */
function follow(session: ExtensionContext["sessionManager"]): () => SessionEntry[] {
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
