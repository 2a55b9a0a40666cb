// The adapter: it stamps Pi's events, forwards them to the Go program, and shows what comes back.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { Child, cannotStart } from "./child.ts";
import { chargeOf, Deltas, follow, type Output, stamped } from "./protocol.ts";
import { Screen } from "./screen.ts";

// Copies of the extension that are loaded together share this set, and the first to come measures a session.
const shared = globalThis as Record<symbol, WeakSet<object> | undefined>;
const WATCHED = Symbol.for("pi-metrics.watched");

const MAX_FAILED_STARTS = 3;

/** One session, and the program that measures it. */
class Watch {
  screen: Screen | undefined;
  readonly deltas = new Deltas(() => this.#child);
  #running = false;
  #child: Child | undefined;
  /** The one before, which may still owe its last line. */
  #dismissed: Child | undefined;
  #failedStarts = 0;
  readonly #hello: object;
  readonly #newEntries: () => object[];

  constructor({ sessionManager: sessions, cwd, mode, ui }: ExtensionContext) {
    this.screen = mode === "tui" ? new Screen(ui) : undefined;
    const header = sessions.getHeader();
    const session = {
      id: sessions.getSessionId(),
      file: sessions.getSessionFile(),
      dir: sessions.getSessionDir(),
      parent: header?.parentSession?.toString(),
      began: header && new Date(header.timestamp),
      project: header?.cwd?.toString() ?? cwd,
      agentDir: getAgentDir(),
      ui: !!this.screen,
    };
    this.#hello = stamped("session_start", { session });
    this.#newEntries = follow(sessions);
    this.revive();
  }

  send(event: object): void {
    this.deltas.interrupt();
    this.#child?.send(event);
  }

  /** Sends an event after the usage that Pi has saved before it. Some of that has no event of its own. */
  sendAfterCharges(event: object): void {
    for (const entry of this.#newEntries().map(chargeOf)) if (entry) this.send({ ...event, type: "entry", entry });
    this.send(event);
  }

  /** Replaces a program that is gone or behind, unless the new one would see half a run. Reports whether one runs. */
  revive(): boolean {
    const child = this.#child;
    if (!this.#running && (!child?.alive || child.owesLine) && this.#failedStarts < MAX_FAILED_STARTS) {
      child?.dismiss();
      this.#dismissed = child;
      this.#child = new Child(this, !!this.screen || existsSync(join(getAgentDir(), "pi-metrics.json")));
      this.send(this.#hello);
    }
    return !!this.#child?.alive;
  }

  /** Requests the text of /metrics, and reports whether it could. */
  ask(view: object): boolean {
    if (!this.revive()) return false;
    this.send(stamped("view", { view }));
    this.#child?.flush();
    return true;
  }

  complete(args: string): ReturnType<Child["complete"]> | undefined {
    return this.#child?.complete(args);
  }

  start(event: object): void {
    this.revive();
    this.#running = true;
    this.sendAfterCharges(event);
    if (this.screen) this.#child?.flush(); // or Pi's own working message would flash
  }

  /** Holds Pi until the line is shown, since another extension may have the next prompt ready. */
  settle(event: object): Promise<void> | undefined {
    this.sendAfterCharges(event);
    this.#child?.start();
    this.#child?.flush();
    this.#running = false;
    this.screen?.runEnded();
    return this.screen && this.#child?.line();
  }

  async close(event: object): Promise<void> {
    this.sendAfterCharges(event);
    this.screen?.runEnded();
    this.screen = undefined;
    await Promise.all([this.#child?.close(), this.#dismissed?.close()]);
  }

  output(output: Output): void {
    // A tick may still be on its way when the run ends.
    if (this.#running || output.type !== "working") this.screen?.output(output);
  }

  ended(child: Child, cause: string): void {
    this.#failedStarts = child.ready ? 0 : this.#failedStarts + 1;
    if (!child.ready) {
      this.screen?.lost("start", cannotStart(cause));
    } else if (child.owesLine || (child === this.#child && (this.#running || this.screen?.view))) {
      const warning = `pi-metrics: its program stopped (${cause}) and will be restarted. A run may have no line.`;
      this.screen?.lost("stop", warning);
    }
  }
}

export default function (pi: ExtensionAPI): void {
  let watch: Watch | undefined;

  pi.on("session_start", (_event, ctx) => {
    shared[WATCHED] ??= new WeakSet();
    if (shared[WATCHED].has(ctx.sessionManager)) return;
    shared[WATCHED].add(ctx.sessionManager);
    watch = new Watch(ctx);

    pi.registerCommand("metrics", {
      description: "Speed, time and cost: of this session, or by model, day, tool and more",
      getArgumentCompletions: (args) => watch?.complete(args) ?? null,
      handler: async (args) => watch?.screen?.openView((view) => !!watch?.ask({ args, ...view })),
    });
  });
  pi.on("session_shutdown", ({ type }, ctx) => {
    if (watch) shared[WATCHED]?.delete(ctx.sessionManager);
    const closed = watch?.close(stamped(type));
    watch = undefined;
    return closed;
  });

  pi.on("input", ({ type, streamingBehavior }) => {
    const event = stamped(type, { queued: !!streamingBehavior });
    watch?.revive();
    watch?.sendAfterCharges(event);
  });
  pi.on("before_agent_start", (e) => watch?.send(stamped(e.type, { fromPrompt: e.messageType !== "custom" })));
  pi.on("agent_start", ({ type }) => watch?.start(stamped(type)));
  pi.on("agent_settled", ({ type, aborted }) => watch?.settle(stamped(type, { aborted })));

  pi.on("message_update", ({ assistantMessageEvent: update }) => {
    if (!("delta" in update)) watch?.send(stamped(update.type));
    else if (update.delta) watch?.deltas.add(performance.now(), update.type, update.contentIndex, update.delta);
  });
  const forwardReply = ({ type, message }: { type: string; message: { role: string } }) => {
    if (message.role === "assistant") watch?.send({ ...stamped(type), entry: chargeOf({ type: "message", message }) });
  };
  pi.on("message_start", forwardReply);
  pi.on("message_end", forwardReply);

  pi.on("tool_execution_start", ({ type, toolCallId: call, parentToolCallId }) => {
    if (!parentToolCallId) watch?.send(stamped(type, { call }));
  });
  pi.on("tool_execution_end", ({ type, toolCallId: call, parentToolCallId, toolName: tool, isError, durationMs }) => {
    if (!parentToolCallId) watch?.send(stamped(type, { call, tool, failed: !!isError, durationMs }));
  });

  // Not turn_end: a listener to that makes Pi rebuild the session's branch in each turn.
  const forwardAfterCharges = ({ type }: { type: string }) => watch?.sendAfterCharges(stamped(type));
  pi.on("turn_start", forwardAfterCharges);
  pi.on("session_compact", forwardAfterCharges);
  pi.on("session_before_tree", forwardAfterCharges);

  const forward = ({ type }: { type: string }) => watch?.send(stamped(type));
  pi.on("session_before_compact", forward);
  pi.on("session_compact_failed", forward);
  pi.on("ui_prompt_end", forward);
  pi.on("ui_prompt_start", (event) => {
    // A run goes on behind our own view.
    if (!watch?.screen?.view) forward(event);
  });
}
