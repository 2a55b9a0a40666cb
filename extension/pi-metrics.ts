// The adapter: it stamps Pi's events, forwards them to the Go program, and shows what comes back.

import { type ExtensionAPI, getAgentDir } from "@earendil-works/pi-coding-agent";
import { Child } from "./child.ts";
import { chargeOf, Deltas, follow, stamped } from "./protocol.ts";
import { Screen } from "./screen.ts";

// Copies of the extension that are loaded together share this set, and the first to come measures a session.
const shared = globalThis as Record<symbol, WeakSet<object> | undefined>;
const WATCHED = Symbol.for("pi-metrics.watched");

const VIEWS = ["model", "day", "week", "month", "project", "session"].map((value) => ({
  value,
  label: value,
  description: `Usage by ${value}`,
}));

export default function (pi: ExtensionAPI): void {
  let child: Child | undefined;
  let screen: Screen | undefined;
  let newEntries: () => object[] = () => [];
  const deltas = new Deltas((event) => child?.send(event));

  function send(event: object): void {
    deltas.interrupt();
    child?.send(event);
  }

  /** Sends an event after the usage that Pi has saved before it. Some of that has no event of its own. */
  function sendAfterCharges(event: object): void {
    if (!child) return;
    for (const entry of newEntries().map(chargeOf)) if (entry) send({ ...event, type: "entry", entry });
    send(event);
  }

  pi.on("session_start", (event, ctx) => {
    const sessions = ctx.sessionManager;
    shared[WATCHED] ??= new WeakSet();
    if (shared[WATCHED].has(sessions)) return;
    shared[WATCHED].add(sessions);

    newEntries = follow(sessions);
    screen = ctx.mode === "tui" ? new Screen(ctx.ui) : undefined;
    const session = {
      id: sessions.getSessionId(),
      file: sessions.getSessionFile(),
      dir: sessions.getSessionDir(),
      parent: sessions.getHeader()?.parentSession,
      began: new Date(sessions.getHeader()?.timestamp ?? Number.NaN),
      project: ctx.cwd,
      agentDir: getAgentDir(),
      ui: !!screen,
    };
    child = new Child(stamped(event.type, { session }), screen ?? { output() {}, lost() {} });

    pi.registerCommand("metrics", {
      description: "Show the last run, and speed and cost by model, day or project",
      getArgumentCompletions: (prefix) =>
        VIEWS.filter((view) => view.value.startsWith(prefix) && view.value !== prefix),
      handler: async (args) =>
        screen?.view((width) => {
          if (!child?.revive()) return false;
          send(stamped("view", { args, width }));
          return true;
        }),
    });
  });

  pi.on("session_shutdown", (event, ctx) => {
    if (!child) return;
    sendAfterCharges(stamped(event.type));
    shared[WATCHED]?.delete(ctx.sessionManager);
    screen?.runEnded();
    const closed = child.close();
    child = screen = undefined;
    return closed;
  });

  pi.on("message_update", ({ assistantMessageEvent: update }) => {
    if (!("delta" in update)) send(stamped(update.type));
    else if (update.delta) deltas.add(performance.now(), update.type, update.contentIndex, update.delta);
  });

  pi.on("input", (event) => sendAfterCharges(stamped(event.type, { queued: !!event.streamingBehavior })));
  pi.on("before_agent_start", (event) => send(stamped(event.type, { fromPrompt: event.messageType !== "custom" })));
  pi.on("agent_start", (event) => {
    sendAfterCharges(stamped(event.type));
    child?.runStarted();
    screen?.runStarted();
  });
  pi.on("agent_settled", (event) => {
    sendAfterCharges(stamped(event.type, { aborted: event.aborted }));
    child?.runEnded();
    screen?.runEnded();
  });

  const forwardReply = ({ type, message }: { type: string; message: { role: string } }) => {
    if (message.role === "assistant") send(stamped(type, { entry: chargeOf({ type: "message", message }) }));
  };
  pi.on("message_start", forwardReply);
  pi.on("message_end", forwardReply);

  pi.on("tool_execution_start", ({ type, toolCallId, parentToolCallId }) => {
    if (!parentToolCallId) send(stamped(type, { call: toolCallId }));
  });
  pi.on("tool_execution_end", ({ type, toolCallId, parentToolCallId, toolName, isError, durationMs }) => {
    if (!parentToolCallId) send(stamped(type, { call: toolCallId, tool: toolName, failed: !!isError, durationMs }));
  });

  const forward = ({ type }: { type: string }) => send(stamped(type));
  // Not turn_end: a listener to that makes Pi rebuild the session's branch in each turn.
  pi.on("turn_start", (event) => sendAfterCharges(stamped(event.type)));
  pi.on("session_before_tree", (event) => sendAfterCharges(stamped(event.type)));
  pi.on("session_before_compact", forward);
  pi.on("session_compact_failed", forward);
  pi.on("session_compact", (event) => sendAfterCharges(stamped(event.type)));
  pi.on("ui_prompt_end", forward);
  pi.on("ui_prompt_start", (event) => {
    // A run goes on behind our own view.
    if (!screen?.viewing) forward(event);
  });
}
