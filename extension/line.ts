// Pi has no call that keeps text in the transcript and out of the session, and its next status replaces the last.
// So the line is shown as a status, and a component of ours then takes that one's place.
// Only this file knows Pi's component tree. Where that is not as expected, the status stays.

import { stripVTControlCharacters } from "node:util";
import type { ExtensionUIContext, Theme } from "@earendil-works/pi-coding-agent";
import { type Component, type Container, Text } from "@earendil-works/pi-tui";

const WIDGET = "pi-metrics";
/** The transcript is near the top of the tree, and all below it grows with the session. */
const MAX_DEPTH = 3;

class Line extends Text {
  readonly #paint: () => string;

  constructor(text: string, theme: Theme) {
    super("", 1, 0);
    this.#paint = () => theme.fg("dim", text);
    this.invalidate();
  }

  /** Pi calls this when the theme changes. */
  override invalidate(): void {
    super.invalidate();
    this.setText(this.#paint());
  }
}

export function showLine(ui: ExtensionUIContext, text: string): void {
  ui.notify(text, "info");
  // Only a widget's factory is handed the tree.
  ui.setWidget(WIDGET, (tui, theme) => {
    const transcript = endingIn(text, [tui], MAX_DEPTH);
    transcript?.splice(-1, 1, new Line(text, theme));
    return new Text();
  });
  ui.setWidget(WIDGET, undefined);
}

/** Returns the children of the topmost container whose last child shows the text. */
function endingIn(text: string, level: Component[], depth: number): Component[] | undefined {
  const families = level.map((parent) => (parent as Container).children).filter(Array.isArray);
  const found = families.find((children) => shows(children.at(-1), text));
  return found ?? (depth > 1 ? endingIn(text, families.flat(), depth - 1) : undefined);
}

function shows(component: unknown, text: string): boolean {
  const letters = (styled: string) => stripVTControlCharacters(styled).replace(/\s/g, "");
  return component instanceof Text && letters(component.render(80).join("")) === letters(text);
}
