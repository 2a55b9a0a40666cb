// The /metrics view. It is loaded when it is first opened.

import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { matchesKey, truncateToWidth } from "@earendil-works/pi-tui";

/** Rows left to Pi's transcript and footer while the view is open. */
const SPARE_ROWS = 7;
/** The colours that the program uses, by their names in a theme. */
const COLORS = ["dim", "accent", "success", "warning", "error", "thinkingHigh", "mdLink"] as const;
const STEPS = [
  ["right", 1],
  ["tab", 1],
  ["left", -1],
  ["shift+tab", -1],
] as const;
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
  open(ui: ExtensionUIContext, ask: (view: object) => boolean): Promise<void> {
    const opened = performance.now();
    let tab = 0;
    let top = 0;
    return ui.custom<void>((tui, theme, keys, done) => {
      const height = () => Math.max(3, tui.terminal.rows - SPARE_ROWS);
      this.#redraw = () => tui.requestRender();
      return {
        capturesViewportInput: true,
        invalidate: () => this.refresh(),
        render: (width) => {
          if (width !== this.#askedWidth) {
            const palette = Object.fromEntries(COLORS.map((color) => [color, theme.getFgAnsi(color)]));
            if (!ask({ opened, tab, width: width - 1, palette })) this.#lines = [NOT_RUNNING];
          }
          this.#askedWidth = width;
          const lines = this.#lines;
          top = Math.max(0, Math.min(top, lines.length - height()));
          const scroll = lines.length > height() ? `↑↓ scroll ${top + height()}/${lines.length} · ` : "";
          const hint = `←→ view · ${scroll}Esc close`;
          const rule = theme.fg("border", "─".repeat(width));
          const body = [...lines.slice(top, top + height()), theme.fg("dim", hint)];
          return [rule, ...body.map((line) => truncateToWidth(` ${line}`, width)), rule];
        },
        handleInput: (key) => {
          const step = STEPS.find(([name]) => matchesKey(key, name))?.[1];
          if (step) {
            [tab, top] = [tab + step, 0];
            this.refresh();
          }
          if (keys.matches(key, "tui.select.cancel") || matchesKey(key, "q")) done();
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
