// The /metrics view. It passes keys to the program, and shows the text that comes back.
// This file is loaded when the view is first opened.

import type { ExtensionUIContext, KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import { matchesKey, truncateToWidth } from "@earendil-works/pi-tui";

/** internal/bridge/browser.go says what each key does. */
type Key = "up" | "down" | "pageUp" | "pageDown" | "left" | "right" | "enter" | "backspace";

/** Asks the program for the view's text, which then comes through View.show. With no key, the report is made again. */
export type RequestText = (view: { opened: number; key?: Key; width: number; height: number; palette: object }) => void;

/** These rows are left to the view's borders, and to Pi's transcript and footer. */
const SPARE_ROWS = 6;
/** These are the colours that the program uses, by their names in a theme. */
const COLORS = ["dim", "accent", "success", "warning", "error", "thinkingHigh", "mdLink"] as const;

export class View {
  #lines = [" Esc close"];
  /** The text was requested for this size. It is undefined when the text must be requested again. */
  #requestedSize: string | undefined;
  #redraw = () => {};

  show(text: string): void {
    this.#lines = text.split("\n");
    this.#redraw();
  }

  /** Shows a sentence of the adapter's own, for when the program cannot answer. */
  showMessage(text: string): void {
    this.show(` ${text}\n Esc close`);
  }

  /** Has the report made again. */
  refresh(): void {
    this.#requestedSize = undefined;
    this.#redraw();
  }

  /** Takes the editor's place until the user closes the view. */
  open(ui: ExtensionUIContext, requestText: RequestText): Promise<void> {
    const opened = performance.now();
    return ui.custom<void>((tui, theme, keybindings, close) => {
      let width = tui.terminal.columns;
      const height = () => tui.terminal.rows - SPARE_ROWS;
      const request = (key?: Key) => requestText({ opened, key, width, height: height(), palette: paletteOf(theme) });
      this.#redraw = () => tui.requestRender();
      return {
        capturesViewportInput: true,
        invalidate: () => this.refresh(),
        render: (availableWidth) => {
          width = availableWidth;
          const size = `${width}x${height()}`;
          if (size !== this.#requestedSize) {
            this.#requestedSize = size;
            request();
          }
          const border = theme.fg("border", "─".repeat(width));
          return [border, ...this.#lines.map((line) => truncateToWidth(line, width)), border];
        },
        handleInput: (input) => {
          const key = keyOf(input, keybindings);
          if (keybindings.matches(input, "tui.select.cancel") || matchesKey(input, "q")) close();
          else if (key) request(key);
        },
      };
    });
  }
}

function keyOf(input: string, keybindings: KeybindingsManager): Key | undefined {
  if (keybindings.matches(input, "tui.select.up")) return "up";
  if (keybindings.matches(input, "tui.select.down")) return "down";
  if (keybindings.matches(input, "tui.select.pageUp")) return "pageUp";
  if (keybindings.matches(input, "tui.select.pageDown")) return "pageDown";
  if (keybindings.matches(input, "tui.select.confirm")) return "enter";
  if (matchesKey(input, "backspace")) return "backspace";
  if (matchesKey(input, "left") || matchesKey(input, "shift+tab")) return "left";
  if (matchesKey(input, "right") || matchesKey(input, "tab")) return "right";
  return undefined;
}

function paletteOf(theme: Theme): object {
  return Object.fromEntries(COLORS.map((color) => [color, theme.getFgAnsi(color)]));
}
