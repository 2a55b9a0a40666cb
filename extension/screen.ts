// Shows what the program sends, in Pi's terminal UI.

import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import type { Output } from "./child.ts";
import type { RequestText, View } from "./view.ts";

export class Screen {
  /** This is set while /metrics is open. */
  view: View | undefined;
  #hasWorkingMessage = false;
  #showLine = (ui: ExtensionUIContext, text: string) => ui.notify(text, "info");
  readonly #warnedTopics = new Set<string>();
  readonly #ui: ExtensionUIContext;

  constructor(ui: ExtensionUIContext) {
    this.#ui = ui;
    void this.#loadLine();
  }

  show({ type, text }: Output): void {
    if (!text) return;
    if (type === "line") this.#showLine(this.#ui, text);
    if (type === "warning") this.#warnOnce(text, text);
    if (type === "view") this.view?.show(text);
    if (type === "working") {
      this.#hasWorkingMessage = true;
      this.#ui.setWorkingMessage(text);
    }
  }

  runEnded(): void {
    this.#restoreWorkingMessage();
    this.view?.refresh();
  }

  programEnded(topic: string, cause: string, warning: string): void {
    this.#restoreWorkingMessage();
    this.view?.showMessage(`The pi-metrics program is not running (${cause}).`);
    this.#warnOnce(topic, warning);
  }

  async openView(requestText: RequestText): Promise<void> {
    const { View } = await import("./view.ts");
    this.view = new View();
    try {
      await this.view.open(this.#ui, requestText);
    } finally {
      this.view = undefined;
    }
  }

  async #loadLine(): Promise<void> {
    try {
      const { showLine } = await import("./line.ts");
      this.#showLine = showLine;
    } catch {
      // That file depends on Pi's components. In a Pi that cannot load it, the line stays a plain status.
    }
  }

  #restoreWorkingMessage(): void {
    if (this.#hasWorkingMessage) this.#ui.setWorkingMessage();
    this.#hasWorkingMessage = false;
  }

  /** Warns once for each topic, even if the program is restarted and says it again. */
  #warnOnce(topic: string, text: string): void {
    if (!this.#warnedTopics.has(topic)) this.#ui.notify(text, "warning");
    this.#warnedTopics.add(topic);
  }
}
