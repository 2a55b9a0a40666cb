// The /metrics view. It is loaded when it is first opened.

import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { truncateToWidth } from "@earendil-works/pi-tui";

/** Rows left to Pi's transcript and footer while the view is open. */
const SPARE_ROWS = 9;
const NOT_RUNNING = "The pi-metrics program is not running.";

export class View {
  #lines = [""];
  /** The width for which the text was requested. */
  #askedWidth = 0;
  #redraw = () => {};

  /** Shows the program's text, or that there is no program. */
  show(text = NOT_RUNNING): void {
    this.#lines = text.split("\n");
    this.#redraw();
  }

  /** Has the text requested again. */
  refresh(): void {
    this.#askedWidth = 0;
  }

  /** Takes the editor's place until it is closed. ask requests the text, and reports whether it could. */
  open(ui: ExtensionUIContext, ask: (width: number) => boolean): Promise<void> {
    let top = 0;
    return ui.custom<void>((tui, theme, keys, done) => {
      const height = () => Math.max(3, tui.terminal.rows - SPARE_ROWS);
      this.#redraw = () => tui.requestRender();
      return {
        capturesViewportInput: true,
        invalidate() {},
        render: (width) => {
          if (width !== this.#askedWidth && !ask(width - 1)) this.#lines = [NOT_RUNNING];
          this.#askedWidth = width;
          const lines = this.#lines;
          top = Math.max(0, Math.min(top, lines.length - height()));
          const hint =
            lines.length > height()
              ? `↑↓ PgUp PgDn scroll (${top + height()}/${lines.length}) · Esc close`
              : "Esc close";
          const rule = theme.fg("border", "─".repeat(width));
          const body = [...lines.slice(top, top + height()), theme.fg("dim", hint)];
          return [rule, ...body.map((line) => truncateToWidth(` ${line}`, width)), rule];
        },
        handleInput(key) {
          if (keys.matches(key, "tui.select.cancel")) done();
          if (keys.matches(key, "tui.select.up")) top--;
          if (keys.matches(key, "tui.select.down")) top++;
          if (keys.matches(key, "tui.select.pageUp")) top -= height();
          if (keys.matches(key, "tui.select.pageDown")) top += height();
          tui.requestRender();
        },
      };
    });
  }
}
