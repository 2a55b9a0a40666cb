// The adapter: it stamps Pi's events, forwards them to the Go program, and shows what comes back.

import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { Child } from "./child.ts";
import { chargeOf, Deltas, type Message, replyOf, stamped } from "./protocol.ts";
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
  let entriesSeen = 0;
  const deltas = new Deltas((event) => child?.send(event));

  function send(event: object): void {
    deltas.interrupt();
    child?.send(event);
  }

  /** Sends an event after the usage that Pi has saved before it. Some of that has no event of its own. */
  function sendAfterCharges(event: object, ctx: ExtensionContext): void {
    if (!child) return;
    const entries = ctx.sessionManager.getEntries();
    for (const entry of entries.slice(entriesSeen).map(chargeOf)) if (entry) send({ ...event, type: "entry", entry });
    entriesSeen = entries.length;
    send(event);
  }

  pi.on("session_start", (event, ctx) => {
    const sessions = ctx.sessionManager;
    shared[WATCHED] ??= new WeakSet();
    if (shared[WATCHED].has(sessions)) return;
    shared[WATCHED].add(sessions);

    entriesSeen = sessions.getEntries().length;
    screen = ctx.mode === "tui" ? new Screen(ctx.ui) : undefined;
    const session = {
      id: sessions.getSessionId(),
      file: sessions.getSessionFile(),
      dir: sessions.getSessionDir(),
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
    sendAfterCharges(stamped(event.type), ctx);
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

  pi.on("input", (event, ctx) => sendAfterCharges(stamped(event.type, { queued: !!event.streamingBehavior }), ctx));
  pi.on("before_agent_start", (event) => send(stamped(event.type, { fromPrompt: event.messageType !== "custom" })));
  pi.on("agent_start", (event, ctx) => {
    sendAfterCharges(stamped(event.type), ctx);
    child?.runStarted();
    screen?.runStarted();
  });
  pi.on("agent_settled", (event, ctx) => {
    sendAfterCharges(stamped(event.type, { aborted: event.aborted }), ctx);
    child?.runEnded();
    screen?.runEnded();
  });

  const forwardReply = ({ type, message }: { type: string; message: Message }) => {
    if (message.role === "assistant") send(stamped(type, { entry: replyOf(message) }));
  };
  pi.on("message_start", forwardReply);
  pi.on("message_end", forwardReply);
  pi.on("turn_end", (event, ctx) => sendAfterCharges(stamped(event.type, { entry: replyOf(event.message) }), ctx));

  const forward = ({ type }: { type: string }) => send(stamped(type));
  pi.on("turn_start", forward);
  pi.on("tool_execution_start", forward);
  pi.on("tool_execution_end", forward);
  pi.on("session_before_compact", forward);
  pi.on("session_compact_failed", forward);
  pi.on("session_compact", (event, ctx) => sendAfterCharges(stamped(event.type), ctx));
  pi.on("ui_prompt_end", forward);
  pi.on("ui_prompt_start", (event) => {
    // A run goes on behind our own view.
    if (!screen?.viewing) forward(event);
  });
}
