// Stamps Pi's events with their time, and forwards them to the Go program. internal/bridge/protocol.go reads them.
//
// Each file costs Pi about a millisecond to load, so the files that draw are loaded only in the terminal UI.

import { resolve } from "node:path";
import {
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  type SessionEntry,
} from "@earendil-works/pi-coding-agent";
import { withTabForMetrics } from "./completion.ts";
import { followEntries, withoutText } from "./entries.ts";
import { Program } from "./program.ts";

export default function (pi: ExtensionAPI): void {
  let program: Program | undefined;
  let newEntries = (): SessionEntry[] => [];

  /** Returns the event, preceded by the usage that Pi has saved since the last call. Some usage has no event of its own. */
  function withSavedUsage(event: object): object[] {
    const entries = newEntries().flatMap((entry) => withoutText(entry) ?? []);
    if (entries.length > 0) program?.restartIfNeeded();
    const entryEvents = entries.map((entry) => ({ ...event, type: "entry", entry }));
    return [...entryEvents, event];
  }

  pi.on("session_start", ({ type }, ctx) => {
    if (measuredSessions().has(ctx.sessionManager)) return;
    measuredSessions().add(ctx.sessionManager);
    const session = sessionOf(ctx);
    newEntries = followEntries(ctx.sessionManager);
    program = new Program(stamped(type, { session }), session.ui ? ctx.ui : undefined);
    // This closes any list of completions, so it must come before the user types. An older Pi lacks the call.
    if (session.ui) ctx.ui.addAutocompleteProvider?.(withTabForMetrics);

    pi.registerCommand("metrics", {
      description: "Speed, time and cost: of this session, or by model, day, tool and more",
      getArgumentCompletions: (args) => program?.complete(stamped("complete", { view: { args } })) ?? null,
      handler: async (args) => {
        const screen = await program?.loadedScreen();
        await screen?.openView((view) => program?.requestView(stamped("view", { view: { args, ...view } })));
        program?.send(stamped("view_closed"));
      },
    });
  });
  pi.on("session_shutdown", ({ type }, ctx) => {
    if (!program) return;
    measuredSessions().delete(ctx.sessionManager);
    const closed = program.close(withSavedUsage(stamped(type)));
    program = undefined;
    return closed;
  });

  pi.on("input", ({ type, streamingBehavior }) => {
    const event = stamped(type, { queued: !!streamingBehavior });
    program?.restartIfNeeded();
    program?.send(...withSavedUsage(event));
  });
  pi.on("before_agent_start", ({ type, messageType }) => {
    program?.send(stamped(type, { fromPrompt: messageType !== "custom" }));
  });
  pi.on("agent_start", ({ type }) => program?.startRun(withSavedUsage(stamped(type))));
  pi.on("agent_settled", ({ type, aborted }) => program?.settleRun(withSavedUsage(stamped(type, { aborted }))));

  pi.on("message_start", ({ type, message }) => {
    if (message.role === "assistant") program?.send(replyEvent(type, message));
  });
  pi.on("message_update", ({ assistantMessageEvent: update }) => {
    if (!("delta" in update)) {
      program?.send(stamped(update.type));
    } else if (update.delta) {
      const at = performance.now();
      const size = Buffer.byteLength(update.delta);
      const isAscii = size === update.delta.length;
      program?.sendDelta({ at, kind: update.type, block: update.contentIndex, size, isAscii });
    }
  });
  pi.on("message_end", ({ type, message }) => {
    // Ctrl+C ends `pi -p` with no event, and would lose a response that was still waiting to be written.
    if (message.role === "assistant") program?.sendNow(replyEvent(type, message));
  });

  pi.on("tool_execution_start", ({ type, toolCallId: call }) => program?.send(stamped(type, { call })));
  pi.on("tool_execution_end", ({ type, toolCallId: call, parentToolCallId, toolName: tool, isError, durationMs }) => {
    program?.send(stamped(type, { call, tool, failed: !!isError, nested: !!parentToolCallId, durationMs }));
  });

  // turn_end is left out on purpose: any listener to it makes Pi rebuild the session's branch in each turn.
  const forwardWithSavedUsage = ({ type }: { type: string }) => program?.send(...withSavedUsage(stamped(type)));
  pi.on("turn_start", forwardWithSavedUsage);
  pi.on("session_before_tree", forwardWithSavedUsage);
  pi.on("session_compact", (event) => {
    forwardWithSavedUsage(event);
    program?.screen?.view?.refresh();
  });

  const forward = ({ type }: { type: string }) => program?.send(stamped(type));
  pi.on("session_before_compact", forward);
  pi.on("session_compact_failed", forward);
  pi.on("ui_prompt_end", forward);
  pi.on("ui_prompt_start", (event) => {
    // Pi reports /metrics as a dialog too, but a run does not wait for it.
    if (!program?.screen?.view) forward(event);
  });
}

/** All loaded copies of the extension share this set, so that only the first of them measures a session. */
function measuredSessions(): WeakSet<object> {
  const globals = globalThis as Record<symbol, WeakSet<object> | undefined>;
  const key = Symbol.for("pi-metrics.watched");
  globals[key] ??= new WeakSet();
  return globals[key];
}

/** Returns an event that says when it happened. */
function stamped(type: string, fields?: object): object {
  return { type, at: performance.now(), wall: Date.now(), ...fields };
}

function replyEvent(type: string, message: object): object {
  return { ...stamped(type), entry: withoutText({ type: "message", message }) };
}

function sessionOf({ sessionManager, cwd, mode }: ExtensionContext) {
  const header = sessionManager.getHeader();
  return {
    id: sessionManager.getSessionId(),
    file: absolute(sessionManager.getSessionFile()),
    sessionDir: absolute(sessionManager.getSessionDir()),
    agentDir: absolute(getAgentDir()),
    cwd: absolute(cwd),
    headerCwd: header?.cwd?.toString() ?? cwd,
    parent: header?.parentSession?.toString(),
    began: header && new Date(header.timestamp),
    ui: mode === "tui",
  };
}

/** The program runs in another directory than Pi, where a relative path would name another file. */
function absolute(path: string | undefined): string | undefined {
  return path && resolve(path);
}
