// Keeps the Go program running beside a session, and talks to it. Nothing here throws, and each wait has a limit.

import { type ChildProcessByStdio, spawn } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import type { Screen } from "./screen.ts";

export interface Output {
  type: "ready" | "exporting" | "bye" | "working" | "line" | "warning" | "view" | "completions";
  text?: string;
}

const ROOT = join(import.meta.dirname, "..");
const MAX_FAILED_STARTS = 3;
const MAX_UNREAD_BYTES = 16 << 20;
/** Events wait this long for others to share a write, which costs Pi more than all the rest. */
const GATHER_MS = 20;
const BATCH_AGE_MS = 250;
const BATCH_LENGTH = 4096;
/** A start that can wait does so until Pi is likely to be idle: its request has left, and no token has come. */
const DELAY_MS = 150;
/** The longest that Pi waits for a run's line, and at its exit for the export. */
const LINE_MS = 100;
const EXIT_MS = 250;
/** A program that owes a line for this long is frozen. A first start may have to wait for a virus scanner. */
const FROZEN_MS = 2000;
const START_MS = 30_000;

/** The program of one session. A process that fails is replaced between runs. */
export class Program {
  screen: Screen | undefined;
  #running = false;
  #child: Child;
  /** The one before, which may still owe its last line. */
  #dismissed: Child | undefined;
  #failedStarts = 0;
  readonly #hello: object;
  readonly #config: string;

  constructor(hello: object, agentDir: string, ui?: ExtensionUIContext) {
    this.#hello = hello;
    this.#config = join(agentDir, "pi-metrics.json");
    this.#child = this.#newChild();
    if (!ui) this.#startIfUrgent();
    // Not awaited: another extension's prompt could overtake the session's start.
    else this.#openScreen(ui).catch((error) => quietly(() => ui.notify(`pi-metrics: ${error}`, "warning")));
  }

  send(...events: object[]): void {
    for (const event of events) this.#child.send(event);
  }

  delta(at: number, kind: string, block: number, size: number): void {
    this.#child.delta(at, kind, block, size);
  }

  /** Replaces a process that is gone or behind, unless the new one would see half a run. */
  revive(): void {
    const fit = this.#child.alive && !this.#child.owesLine;
    if (fit || this.#running || this.#failedStarts >= MAX_FAILED_STARTS) return;
    this.#dismissed = this.#child;
    this.#dismissed.dismiss();
    this.#child = this.#newChild();
    this.#startIfUrgent();
  }

  /** Requests the text of /metrics, and reports whether it could. */
  ask(request: object): boolean {
    this.revive();
    this.send(request);
    this.#child.flush();
    return this.#child.alive;
  }

  /** Returns the ways in which the arguments of /metrics could go on. */
  async complete(request: object): Promise<AutocompleteItem[]> {
    this.send(request);
    const lines = (await this.#child.answer("completions", LINE_MS))?.split("\n") ?? [];
    return lines.map((line) => line.split("\t")).map(([value, label, description]) => ({ value, label, description }));
  }

  startRun(events: object[]): void {
    this.revive();
    this.#running = true;
    this.send(...events);
    if (this.screen) this.#child.flush(); // or Pi's own working message would flash
  }

  /** Holds Pi until the line is shown, since another extension may have the next prompt ready. */
  settleRun(events: object[]): Promise<void> | undefined {
    this.send(...events);
    this.#child.start();
    this.#running = false;
    this.screen?.runEnded();
    return this.screen && this.#child.line();
  }

  async close(events: object[]): Promise<void> {
    this.send(...events);
    this.screen?.runEnded();
    this.screen = undefined;
    await Promise.all([this.#child.close(), this.#dismissed?.close()]);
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

  async #openScreen(ui: ExtensionUIContext): Promise<void> {
    const { Screen } = await import("./screen.ts");
    this.screen = new Screen(ui);
    this.#child.start();
  }

  #newChild(): Child {
    const child = new Child(this, mentionsExport(this.#config));
    child.send(this.#hello);
    return child;
  }

  #startIfUrgent(): void {
    if (this.screen || this.#child.mayExport) this.#child.start();
  }
}

/** One process of the program. */
class Child {
  alive = true;
  ready = false;
  /** A guess, until the process is ready and has said so itself. */
  readonly mayExport: boolean;
  #exports = false;
  #process: ChildProcessByStdio<Writable, Readable, null> | undefined;
  #unsent = "";
  #batch: { type: "deltas"; at: number; kind: string; block: number; deltas: number[] } | undefined;
  #gathering: NodeJS.Timeout | undefined;
  #lineDue: NodeJS.Timeout | undefined;
  #awaited = new Map<Output["type"], (text?: string) => void>();
  #delay: NodeJS.Timeout | undefined = setTimeout(() => this.start(), DELAY_MS).unref();
  readonly #owner: Program;

  constructor(owner: Program, mayExport: boolean) {
    this.#owner = owner;
    this.mayExport = mayExport;
  }

  get owesLine(): boolean {
    return !!this.#lineDue;
  }

  /** Starts the process, unless that has been done, and writes what has gathered. */
  start(): void {
    try {
      if (this.#delay) this.#spawn();
    } catch (error) {
      this.#end(String(error));
    }
    clearTimeout(this.#delay);
    this.#delay = undefined;
    this.flush();
  }

  send(event: object): void {
    this.#sendBatch();
    this.#batch = undefined;
    this.#gather(event);
  }

  /** Adds a delta to a batch. The first after any other event, or of a block, goes alone: it may change the phase. */
  delta(at: number, kind: string, block: number, size: number): void {
    let batch = this.#batch;
    const opens = kind !== batch?.kind || block !== batch.block;
    if (!batch || opens) {
      this.#sendBatch();
      batch = this.#batch = { type: "deltas", at, kind, block, deltas: [] };
    }
    if (batch.deltas.length === 0) batch.at = at;
    batch.deltas.push(Math.round((at - batch.at) * 1000), size);
    const full = at - batch.at >= BATCH_AGE_MS || batch.deltas.length >= BATCH_LENGTH;
    if (opens || full) this.#sendBatch();
    if (full) this.flush();
  }

  flush(): void {
    if (this.#delay) return;
    clearTimeout(this.#gathering);
    const input = this.#process?.stdin;
    if (this.#unsent) input?.write(this.#unsent);
    this.#unsent = "";
    this.#gathering = undefined;
    if (input && input.writableLength > MAX_UNREAD_BYTES) this.#end("it stopped reading");
  }

  /** Waits a moment for the line of the run that has just settled. */
  async line(): Promise<void> {
    // If it was Pi that stood still, the line is there: setImmediate lets it be read first.
    const check = () => setImmediate(() => this.owesLine && this.#end("it did not answer"));
    this.#lineDue ??= setTimeout(check, this.ready ? FROZEN_MS : START_MS).unref();
    await this.answer("line", LINE_MS);
  }

  /** Returns the text of the next output of a type, or nothing if that takes too long. */
  answer(type: Output["type"], limitMs: number): Promise<string | undefined> {
    this.flush();
    return new Promise((resolve) => {
      const limit = setTimeout(resolve, this.#process ? limitMs : 0);
      this.#awaited.set(type, (text) => {
        clearTimeout(limit);
        resolve(text);
      });
    });
  }

  /** Ends the process's input. It finishes its work and leaves. */
  dismiss(): void {
    this.start();
    this.#process?.stdin.end();
  }

  /** Dismisses the process, and gives it a moment if it may have a run to export: Pi's container may end with Pi. */
  async close(): Promise<void> {
    this.start();
    // One that has been stopped would stay for ever.
    if (process.platform !== "win32") this.#process?.kill("SIGCONT");
    if (this.#exports || (this.mayExport && !this.ready) || this.#process?.stdin.writableLength) {
      this.dismiss();
      await this.answer("bye", EXIT_MS);
    } else {
      // Ending a stream takes Node 0.4 ms. If Pi exits first, that ends it free.
      setTimeout(() => this.dismiss(), EXIT_MS).unref();
    }
  }

  #sendBatch(): void {
    if (!this.#batch?.deltas.length) return;
    this.#gather(this.#batch);
    this.#batch.deltas = [];
  }

  #gather(event: object): void {
    if (!this.alive) return;
    this.#unsent += `${JSON.stringify(event)}\n`;
    this.#gathering ??= setTimeout(() => this.flush(), GATHER_MS).unref();
  }

  #spawn(): void {
    // Detached, so that Ctrl+C and Ctrl+Z cannot catch it with the history locked.
    const child = spawn(path(), ["serve"], { stdio: ["pipe", "pipe", "ignore"], detached: true, windowsHide: true });
    child.on("error", (error: NodeJS.ErrnoException) => this.#end(error.code ?? error.message));
    if (!child.pid) return;
    this.#process = child;
    child.on("close", (code, signal) => this.#end(signal ?? `exit status ${code}`));
    child.unref();
    for (const pipe of [child.stdin, child.stdout]) {
      pipe.on("error", () => {}); // the exit says the same
      (pipe as Partial<Socket>).unref?.();
    }
    let rest = "";
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) quietly(() => this.#receive(JSON.parse(line)));
    });
  }

  #receive(output: Output): void {
    if (output.type === "ready") this.ready = true;
    if (output.type === "exporting") this.#exports = true;
    if (output.type === "line") {
      clearTimeout(this.#lineDue);
      this.#lineDue = undefined;
    }
    this.#awaited.get(output.type)?.(output.text);
    this.#owner.output(output);
  }

  #end(cause: string): void {
    if (!this.alive) return;
    this.alive = false;
    this.#process?.kill("SIGKILL");
    this.#process = undefined;
    for (const resolve of this.#awaited.values()) resolve();
    quietly(() => this.#owner.ended(this, cause));
  }
}

/** Returns the program that was packed for this platform, or else the one built here. */
function path(): string {
  const name = process.platform === "win32" ? "pi-metrics.exe" : "pi-metrics";
  const packed = join(ROOT, "bin", `${process.platform}-${process.arch}`, name);
  return existsSync(packed) ? packed : join(ROOT, "bin", name);
}

/** Reports whether the config could turn the export on. What it means is for the program to say. */
function mentionsExport(config: string): boolean {
  try {
    const stats = statSync(config, { throwIfNoEntry: false });
    // Opening a pipe would wait for a writer. The zeros are UTF-16's.
    return !!stats?.isFile() && stats.size < 1 << 20 && /o\0?t\0?l\0?p/i.test(readFileSync(config, "utf8"));
  } catch {
    return false;
  }
}

function cannotStart(cause: string): string {
  const cure = existsSync(join(ROOT, "go.mod"))
    ? `Run "make build" in ${ROOT} (it needs Go)`
    : `Install the package again, or from source if it has no program for ${process.platform}-${process.arch}`;
  return `pi-metrics: ${path()} cannot start (${cause}). ${cure}, then /reload.`;
}

/** Thrown from a timer or a stream's callback, an error would end Pi. */
function quietly(action: () => void): void {
  try {
    action();
  } catch {}
}
