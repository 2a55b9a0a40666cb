import { type ChildProcessByStdio, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { dirname, join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { type Output, stamped } from "./protocol.ts";

const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));
const MAX_UNREAD_BYTES = 16 << 20;
/** Events wait this long for others to share a write, which costs Pi more than all the rest. */
const GATHER_MS = 20;
/** After a fork, Node pays for each page that it touches. So a brief Pi starts a program that can wait at its end. */
const DELAY_MS = 1000;
/** The longest that Pi waits for a run's line, and at its exit for the export. */
const LINE_MS = 100;
const EXIT_MS = 250;
/** A program that owes a line for this long is frozen. A first start may have to wait for a virus scanner. */
const FROZEN_MS = 2000;
const START_MS = 30_000;

/** Returns the program that was packed for this platform, or else the one built here. */
function program(): string {
  const name = process.platform === "win32" ? "pi-metrics.exe" : "pi-metrics";
  const packed = join(ROOT, "bin", `${process.platform}-${process.arch}`, name);
  return existsSync(packed) ? packed : join(ROOT, "bin", name);
}

export function cannotStart(cause: string): string {
  const cure = existsSync(join(ROOT, "go.mod"))
    ? `Run "make build" in ${ROOT} (it needs Go)`
    : `Install the package again, or from source if it has no program for ${process.platform}-${process.arch}`;
  return `pi-metrics: ${program()} cannot start (${cause}). ${cure}, then /reload.`;
}

interface Owner {
  output(output: Output): void;
  ended(child: Child, cause: string): void;
}

/** One process of the Go program. Nothing here throws, and each wait has a limit. */
export class Child {
  alive = true;
  ready = false;
  #exports = false;
  #process: ChildProcessByStdio<Writable, Readable, null> | undefined;
  #unsent = "";
  #gathering: NodeJS.Timeout | undefined;
  #lineDue: NodeJS.Timeout | undefined;
  #awaited = new Map<Output["type"], (text?: string) => void>();
  #delay: NodeJS.Timeout | undefined;
  readonly #owner: Owner;
  readonly #urgent: boolean;

  /** A program that is not urgent has nothing to show or to export. */
  constructor(owner: Owner, urgent: boolean) {
    this.#owner = owner;
    this.#urgent = urgent;
    this.#delay = setTimeout(() => this.start(), DELAY_MS).unref();
    if (urgent) this.start();
  }

  /** Starts the process, unless that has been done. */
  start(): void {
    if (!this.#delay) return;
    clearTimeout(this.#delay);
    this.#delay = undefined;
    try {
      this.#spawn();
    } catch (error) {
      this.#end(String(error));
    }
    this.flush();
  }

  get owesLine(): boolean {
    return !!this.#lineDue;
  }

  send(event: object): void {
    if (!this.alive) return;
    this.#unsent += `${JSON.stringify(event)}\n`;
    this.#gathering ??= setTimeout(() => this.flush(), GATHER_MS).unref();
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
    this.flush();
    // If it was Pi that stood still, the line is there: setImmediate lets it be read first.
    const check = () => setImmediate(() => this.owesLine && this.#end("it did not answer"));
    this.#lineDue ??= setTimeout(check, this.ready ? FROZEN_MS : START_MS).unref();
    await this.#await("line", LINE_MS);
  }

  /** Returns the ways in which the arguments of /metrics could go on. */
  async complete(args: string): Promise<AutocompleteItem[]> {
    this.send(stamped("complete", { view: { args } }));
    this.flush();
    const lines = (await this.#await("completions", LINE_MS))?.split("\n") ?? [];
    return lines.map((line) => line.split("\t")).map(([value, label, description]) => ({ value, label, description }));
  }

  /** Ends the program's input. It finishes its work and leaves. */
  dismiss(): void {
    this.start();
    this.flush();
    this.#process?.stdin.end();
  }

  /** Dismisses the program, and gives it a moment if it may have a run to export: Pi's container may end with Pi. */
  async close(): Promise<void> {
    this.dismiss();
    clearTimeout(this.#lineDue);
    // One that has been stopped would stay for ever.
    if (process.platform !== "win32") this.#process?.kill("SIGCONT");
    const unwritten = this.#process?.stdin.writableLength;
    if (this.#exports || (this.#urgent && !this.ready) || unwritten) await this.#await("bye", EXIT_MS);
  }

  #spawn(): void {
    // Detached, so that Ctrl+C and Ctrl+Z cannot catch it with the history locked.
    const child = spawn(program(), ["serve"], { stdio: ["pipe", "pipe", "ignore"], detached: true, windowsHide: true });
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

  #await(type: Output["type"], limitMs: number): Promise<string | undefined> {
    return new Promise((resolve) => {
      const limit = setTimeout(resolve, this.#process ? limitMs : 0);
      this.#awaited.set(type, (text) => {
        clearTimeout(limit);
        resolve(text);
      });
    });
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

/** Thrown from a timer or a stream's callback, an error would end Pi. */
function quietly(action: () => void): void {
  try {
    action();
  } catch {}
}
