// Keeps the Go program running beside one session, and passes what it says to the screen.

import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { Child, cannotStartWarning, type Delta, ignoreErrors, type Output } from "./child.ts";
import type { Screen } from "./screen.ts";

const MAX_FAILED_STARTS = 3;
/** This is the longest that Pi waits for a run's line. */
const LINE_WAIT_MS = 100;
/** Completions may have to be read from the history. Pi goes on taking keys while it waits for them. */
const COMPLETIONS_WAIT_MS = 1000;

/** The program of one session. A process that fails is replaced between runs. */
export class Program {
  /** This is set only in the terminal UI, from when its code has loaded until the session ends. */
  screen: Screen | undefined;
  #screenLoaded: Promise<void> | undefined;
  #child: Child;
  /** The process that was replaced may still send its last line. */
  #previousChild: Child | undefined;
  #inRun = false;
  #closed = false;
  #failedStarts = 0;
  readonly #sessionStart: object;

  constructor(sessionStart: object, ui?: ExtensionUIContext) {
    this.#sessionStart = sessionStart;
    // Pi is not made to wait for this, because another extension's prompt could then overtake the session's start.
    if (ui) this.#screenLoaded = this.#loadScreen(ui);
    this.#child = this.#startChild();
  }

  send(...events: object[]): void {
    for (const event of events) this.#child.send(event);
  }

  /** Sends events without waiting for others to share the write. */
  sendNow(...events: object[]): void {
    this.send(...events);
    this.#child.flush();
  }

  sendDelta(delta: Delta): void {
    this.#child.sendDelta(delta);
  }

  /** Replaces a process that is gone or late. That is never done in a run, of which the new one would see only a part. */
  restartIfNeeded(): void {
    const healthy = this.#child.alive && !this.#child.owes("line");
    const givenUp = this.#failedStarts >= MAX_FAILED_STARTS;
    if (healthy || givenUp || this.#inRun) return;
    this.#previousChild = this.#child;
    this.#previousChild.endInput();
    this.#child = this.#startChild();
  }

  startRun(events: object[]): void {
    this.restartIfNeeded();
    this.#inRun = true;
    this.send(...events);
    // Any delay would let Pi's own working message flash before ours.
    if (this.screen) this.#child.flush();
  }

  /** In the terminal UI, this holds Pi until the line is shown, since another extension may have the next prompt ready. */
  settleRun(events: object[]): Promise<void> | undefined {
    this.sendNow(...events);
    this.#inRun = false;
    if (!this.screen) return undefined;
    this.screen.runEnded();
    return this.#waitForLine();
  }

  /** Returns the screen once its code has loaded, or nothing if there is no screen. */
  async loadedScreen(): Promise<Screen | undefined> {
    await this.#screenLoaded;
    return this.screen;
  }

  /** Asks for the text of /metrics. The text comes later, as an output. */
  requestView(request: object): void {
    this.restartIfNeeded();
    this.sendNow(request);
    this.#child.expect("accepted");
    if (!this.#child.alive) this.screen?.view?.showMessage("The pi-metrics program is not running.");
    else if (!this.#child.ready) this.screen?.view?.showMessage("The pi-metrics program is starting.");
  }

  /** Returns the ways in which the arguments of /metrics could go on. */
  async complete(request: object): Promise<AutocompleteItem[]> {
    this.sendNow(request);
    const answer = await this.#child.waitFor("completions", COMPLETIONS_WAIT_MS);
    if (!answer) return [];
    return answer.split("\n").map((line) => {
      const [value, label, description] = line.split("\t");
      return { value, label, description };
    });
  }

  async close(events: object[]): Promise<void> {
    this.send(...events);
    this.screen?.runEnded();
    // After the session's end, Pi throws at any use of its UI.
    this.screen = undefined;
    this.#closed = true;
    await Promise.all([this.#child.close(), this.#previousChild?.close()]);
  }

  async #waitForLine(): Promise<void> {
    this.#child.expect("line");
    await this.#child.waitFor("line", LINE_WAIT_MS);
  }

  async #loadScreen(ui: ExtensionUIContext): Promise<void> {
    try {
      const { Screen } = await import("./screen.ts");
      if (!this.#closed) this.screen = new Screen(ui);
    } catch (error) {
      ignoreErrors(() => ui.notify(`pi-metrics: ${error}`, "warning"));
    }
  }

  /** Acts on the screen, if there is one. The program may speak before the screen's code has loaded. */
  #onScreen(action: (screen: Screen) => void): void {
    const act = () => ignoreErrors(() => this.screen && action(this.screen));
    if (this.screen) act();
    else this.#screenLoaded?.then(act);
  }

  #startChild(): Child {
    const child = new Child({
      onOutput: (output) => this.#onOutput(output),
      onEnd: (ended, cause) => this.#onEnd(ended, cause),
    });
    child.send(this.#sessionStart);
    child.flush();
    return child;
  }

  #onOutput(output: Output): void {
    const isLateTick = output.type === "working" && !this.#inRun;
    if (!isLateTick) this.#onScreen((screen) => screen.show(output));
  }

  #onEnd(child: Child, cause: string): void {
    if (!child.ready) {
      this.#failedStarts++;
      this.#onScreen((screen) => screen.programEnded("start", cause, cannotStartWarning(cause)));
      return;
    }
    this.#failedStarts = 0;
    const wasInUse = child === this.#child && (this.#inRun || !!this.screen?.view);
    if (wasInUse || child.owes("line")) {
      const warning = `pi-metrics: its program stopped (${cause}) and will be restarted. A run may have no line.`;
      this.#onScreen((screen) => screen.programEnded("stop", cause, warning));
    }
  }
}
