// Runs one process of the Go program, and talks to it in lines of JSON. Nothing here throws, and each wait has a limit.

import { type ChildProcessByStdio, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { dirname, join } from "node:path";
import type { Readable, Writable } from "node:stream";

/** A line from the program. internal/bridge/protocol.go describes each type. */
export interface Output {
  type: "ready" | "working" | "line" | "warning" | "accepted" | "view" | "completions" | "closing" | "bye";
  text?: string;
}

interface Listener {
  onOutput(output: Output): void;
  onEnd(child: Child, cause: string): void;
}

/** Deltas of one content block. Each adds two numbers: the microseconds since `at`, and its size in bytes. */
interface Batch {
  type: "deltas";
  at: number;
  kind: string;
  block: number;
  deltas: number[];
  /** This many of the deltas hold a character outside ASCII. Such a character may be several tokens. */
  nonAscii: number;
}

/** All that is known of a delta outside Pi. */
export interface Delta {
  at: number;
  kind: string;
  block: number;
  size: number;
  isAscii: boolean;
}

const PACKAGE_DIR = join(import.meta.dirname, "..");
const PLATFORM = `${process.platform}-${process.arch}`;

/** Events wait this long to share a write, because a write costs Pi more than all our other work. */
const WRITE_DELAY_MS = 20;
const MAX_BATCH_MS = 250;
const MAX_BATCH_NUMBERS = 4096;
const MAX_UNREAD_BYTES = 16 << 20;

/** A process that owes an answer for this long is frozen. */
const ANSWER_MS = 2000;
/** One that is still starting gets longer, since a virus scanner may hold up its first start. */
const FIRST_ANSWER_MS = 30_000;

/** At a session's end Pi waits this long for the export, because Pi's container may end with Pi. */
const EXPORT_MS = 250;
/** It waits this much longer for a process that has not even noticed the end, and then kills it. */
const CLOSING_MS = 750;
/** A process that is younger than this and not ready is only slow. It is left to record its runs. */
const SLOW_START_MS = 5000;

export class Child {
  alive = true;
  #process: ChildProcessByStdio<Writable, Readable, null> | undefined;
  #unsent = "";
  #batch: Batch | undefined;
  #writeTimer: NodeJS.Timeout | undefined;
  readonly #received = new Set<Output["type"]>();
  readonly #deadlines = new Map<Output["type"], NodeJS.Timeout>();
  readonly #waiters = new Map<Output["type"], (text?: string) => void>();
  readonly #startedAt = performance.now();
  readonly #listener: Listener;

  constructor(listener: Listener) {
    this.#listener = listener;
    try {
      this.#spawn();
    } catch (error) {
      this.#end(String(error));
    }
  }

  get ready(): boolean {
    return this.#received.has("ready");
  }

  send(event: object): void {
    this.#queueBatch();
    this.#batch = undefined;
    this.#queue(event);
  }

  sendDelta({ at, kind, block, size, isAscii }: Delta): void {
    const nonAscii = isAscii ? 0 : 1;
    const batch = this.#batch;
    const continuesBlock = batch?.kind === kind && batch.block === block;
    if (!continuesBlock) {
      // The first delta goes alone and soon, because it may change what the working indicator shows.
      this.send({ type: "deltas", at, kind, block, deltas: [0, size], nonAscii });
      this.#batch = { type: "deltas", at, kind, block, deltas: [], nonAscii: 0 };
      return;
    }
    if (batch.deltas.length === 0) batch.at = at;
    const elapsedMs = at - batch.at;
    batch.deltas.push(Math.round(elapsedMs * 1000), size);
    batch.nonAscii += nonAscii;
    const isFull = elapsedMs >= MAX_BATCH_MS || batch.deltas.length >= MAX_BATCH_NUMBERS;
    if (isFull) {
      this.#queueBatch();
      this.flush();
    }
  }

  /** Writes the queued events now. */
  flush(): void {
    clearTimeout(this.#writeTimer);
    this.#writeTimer = undefined;
    const text = this.#unsent;
    this.#unsent = "";
    const input = this.#process?.stdin;
    if (!input || !text) return;
    input.write(text);
    if (input.writableLength > MAX_UNREAD_BYTES) this.#end("it stopped reading");
  }

  /** Notes that the process owes an output of this type. It is killed if that does not come in time. */
  expect(type: Output["type"]): void {
    if (this.owes(type)) return;
    const limitMs = this.ready ? ANSWER_MS : FIRST_ANSWER_MS;
    const deadline = afterReading(limitMs, () => {
      if (this.owes(type)) this.#end("it did not answer");
    });
    this.#deadlines.set(type, deadline.unref());
  }

  owes(type: Output["type"]): boolean {
    return this.#deadlines.has(type);
  }

  /** Returns the text of the next output of this type, or nothing if that takes too long. */
  async waitFor(type: Output["type"], limitMs: number): Promise<string | undefined> {
    if (!this.#process) return undefined;
    return new Promise((resolve) => {
      const limit = afterReading(limitMs, () => resolve(undefined));
      this.#waiters.set(type, (text) => {
        clearTimeout(limit);
        resolve(text);
      });
    });
  }

  /** Ends the process's input, after which it finishes its work and exits. */
  endInput(): void {
    this.flush();
    this.#process?.stdin.end();
  }

  /** Ends the process's input, waits a moment for its export, and kills it if it hangs. */
  async close(): Promise<void> {
    this.endInput();
    // A process that a signal has stopped can still finish its work once it is woken.
    if (process.platform !== "win32") this.#process?.kill("SIGCONT");
    if (!this.#received.has("bye")) await this.waitFor("bye", EXPORT_MS);

    const isSlowToStart = !this.ready && performance.now() - this.#startedAt < SLOW_START_MS;
    if (isSlowToStart || this.#received.has("closing")) return;
    await this.waitFor("closing", CLOSING_MS);
    if (!this.#received.has("closing")) this.#end("it did not answer");
  }

  #queueBatch(): void {
    if (!this.#batch?.deltas.length) return;
    this.#queue(this.#batch);
    this.#batch.deltas = [];
    this.#batch.nonAscii = 0;
  }

  #queue(event: object): void {
    if (!this.alive) return;
    this.#unsent += `${JSON.stringify(event)}\n`;
    this.#writeTimer ??= setTimeout(() => this.flush(), WRITE_DELAY_MS).unref();
  }

  #spawn(): void {
    const program = programPath();
    const child = spawn(program, ["serve"], {
      // Windows cannot remove a directory while a process runs in it, so the program stays out of Pi's.
      cwd: dirname(program),
      // Otherwise Ctrl+C or Ctrl+Z could stop it while it has the history locked.
      detached: true,
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    child.on("error", (error: NodeJS.ErrnoException) => this.#end(error.code ?? error.message));
    if (!child.pid) return;
    this.#process = child;
    child.on("close", (code, signal) => this.#end(signal ?? `exit status ${code}`));

    // Neither the process nor its pipes may keep Pi from exiting.
    child.unref();
    for (const pipe of [child.stdin, child.stdout]) {
      (pipe as Partial<Socket>).unref?.();
      // An error with no listener would end Pi. The "close" event reports the same fault.
      pipe.on("error", () => {});
    }

    let unfinishedLine = "";
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = (unfinishedLine + chunk).split("\n");
      unfinishedLine = lines.pop() ?? "";
      for (const line of lines) ignoreErrors(() => this.#receive(JSON.parse(line)));
    });
  }

  #receive(output: Output): void {
    this.#received.add(output.type);
    clearTimeout(this.#deadlines.get(output.type));
    this.#deadlines.delete(output.type);
    this.#waiters.get(output.type)?.(output.text);
    this.#listener.onOutput(output);
  }

  #end(cause: string): void {
    if (!this.alive) return;
    this.alive = false;
    this.#process?.kill("SIGKILL");
    this.#process = undefined;
    for (const stopWaiting of this.#waiters.values()) stopWaiting();
    ignoreErrors(() => this.#listener.onEnd(this, cause));
  }
}

/** Sets a timer that lets Node read the pipe first. If it was Pi that stood still, the answer is waiting there. */
function afterReading(delayMs: number, action: () => void): NodeJS.Timeout {
  return setTimeout(() => setImmediate(action), delayMs);
}

/** Returns the program that was packed for this platform, or else the one that was built here. */
function programPath(): string {
  const name = process.platform === "win32" ? "pi-metrics.exe" : "pi-metrics";
  const packed = join(PACKAGE_DIR, "bin", PLATFORM, name);
  return existsSync(packed) ? packed : join(PACKAGE_DIR, "bin", name);
}

export function cannotStartWarning(cause: string): string {
  const hasSource = existsSync(join(PACKAGE_DIR, "go.mod"));
  const advice = hasSource
    ? `Run "make build" in ${PACKAGE_DIR} (it needs Go)`
    : `Install the package again, or from source if it has no program for ${PLATFORM}`;
  return `pi-metrics: ${programPath()} cannot start (${cause}). ${advice}, then /reload.`;
}

/** An error that is thrown from a timer or from a stream's callback would end Pi. */
export function ignoreErrors(action: () => void): void {
  try {
    action();
  } catch {}
}
