// The /metrics view. It is loaded when it is first opened.

import type { ExtensionUIContext, KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import { matchesKey, truncateToWidth } from "@earendil-works/pi-tui";

/** Asks the program for the view's text, which then comes through View.show. */
export type RequestText = (view: { opened: number; tab: number; width: number; palette: object }) => void;

/** These rows are left to Pi's transcript and footer while the view is open. */
const SPARE_ROWS = 7;
const MIN_HEIGHT = 3;
/** These are the colours that the program uses, by their names in a theme. */
const COLORS = ["dim", "accent", "success", "warning", "error", "thinkingHigh", "mdLink"] as const;

export class View {
  #lines = [""];
  #tab = 0;
  #firstVisibleLine = 0;
  /** The text was requested for this width. It is undefined when the text must be requested again. */
  #requestedWidth: number | undefined;
  #redraw = () => {};

  show(text: string): void {
    this.#lines = text.split("\n");
    this.#redraw();
  }

  /** Has the text requested again when the view is next drawn. */
  refresh(): void {
    this.#requestedWidth = undefined;
  }

  /** Takes the editor's place until the user closes the view. */
  open(ui: ExtensionUIContext, requestText: RequestText): Promise<void> {
    const opened = performance.now();
    return ui.custom<void>((tui, theme, keys, close) => {
      const height = () => Math.max(MIN_HEIGHT, tui.terminal.rows - SPARE_ROWS);
      this.#redraw = () => tui.requestRender();
      return {
        capturesViewportInput: true,
        invalidate: () => this.refresh(),
        render: (width) => {
          if (width !== this.#requestedWidth) {
            this.#requestedWidth = width;
            // One column is the margin.
            requestText({ opened, tab: this.#tab, width: width - 1, palette: paletteOf(theme) });
          }
          return this.#render(theme, width, height());
        },
        handleInput: (key) => {
          if (keys.matches(key, "tui.select.cancel") || matchesKey(key, "q")) close();
          this.#navigate(keys, key, height());
          tui.requestRender();
        },
      };
    });
  }

  #render(theme: Theme, width: number, height: number): string[] {
    const total = this.#lines.length;
    const first = Math.max(0, Math.min(this.#firstVisibleLine, total - height));
    this.#firstVisibleLine = first;
    const scrollHint = total > height ? `↑↓ scroll ${first + height}/${total} · ` : "";
    const hint = theme.fg("dim", `←→ view · ${scrollHint}Esc close`);
    const body = [...this.#lines.slice(first, first + height), hint];
    const border = theme.fg("border", "─".repeat(width));
    return [border, ...body.map((line) => truncateToWidth(` ${line}`, width)), border];
  }

  #navigate(keys: KeybindingsManager, key: string, height: number): void {
    if (matchesKey(key, "right") || matchesKey(key, "tab")) this.#changeTab(1);
    if (matchesKey(key, "left") || matchesKey(key, "shift+tab")) this.#changeTab(-1);
    if (keys.matches(key, "tui.select.up")) this.#firstVisibleLine--;
    if (keys.matches(key, "tui.select.down")) this.#firstVisibleLine++;
    if (keys.matches(key, "tui.select.pageUp")) this.#firstVisibleLine -= height;
    if (keys.matches(key, "tui.select.pageDown")) this.#firstVisibleLine += height;
  }

  #changeTab(step: number): void {
    this.#tab += step;
    this.#firstVisibleLine = 0;
    this.refresh();
  }
}

function paletteOf(theme: Theme): object {
  return Object.fromEntries(COLORS.map((color) => [color, theme.getFgAnsi(color)]));
}
