import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import type { Output } from "./program.ts";
import type { View } from "./view.ts";

/** Shows what the program sends, in Pi's terminal UI. */
export class Screen {
  /** Set while /metrics is open. */
  view: View | undefined;
  #working = false;
  #warned = new Set<string>();
  #showLine = (ui: ExtensionUIContext, text: string) => ui.notify(text, "info");
  readonly #ui: ExtensionUIContext;

  constructor(ui: ExtensionUIContext) {
    this.#ui = ui;
    // In a Pi that cannot load it, the line is a plain status.
    import("./line.ts").then(
      ({ showLine }) => (this.#showLine = showLine),
      () => {},
    );
  }

  output({ type, text }: Output): void {
    if (!text) return;
    if (type === "line") this.#showLine(this.#ui, text);
    if (type === "warning") this.#warn(text, text);
    if (type === "view") this.view?.show(text);
    if (type === "working") {
      this.#working = true;
      this.#ui.setWorkingMessage(text);
    }
  }

  runEnded(): void {
    this.#restore();
    this.view?.refresh();
  }

  /** Says that the program is gone. */
  lost(topic: string, warning: string): void {
    this.#restore();
    this.view?.show();
    this.#warn(topic, warning);
  }

  async openView(ask: (view: object) => boolean): Promise<void> {
    const { View } = await import("./view.ts");
    this.view = new View();
    await this.view.open(this.#ui, ask).finally(() => {
      this.view = undefined;
    });
  }

  #restore(): void {
    if (this.#working) this.#ui.setWorkingMessage();
    this.#working = false;
  }

  /** Warns once for each topic, even if the program is restarted and says it again. */
  #warn(topic: string, text: string): void {
    if (!this.#warned.has(topic)) this.#ui.notify(text, "warning");
    this.#warned.add(topic);
  }
}
