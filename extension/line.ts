// Pi has no call that keeps text in the transcript and out of the session, and its next status replaces the last.
// So the line is shown as a status, and a component of ours then takes that status's place.
// Only this file knows Pi's component tree. If the tree is not as expected, the status stays.

import { stripVTControlCharacters } from "node:util";
import type { ExtensionUIContext, Theme } from "@earendil-works/pi-coding-agent";
import { type Component, type Container, Text, visibleWidth } from "@earendil-works/pi-tui";

const WIDGET = "pi-metrics";
/** The transcript is near the top of the tree, and everything below it grows with the session. */
const MAX_DEPTH = 3;
/** Pi's statuses have this many columns of margin on each side. */
const MARGIN = 1;
const SEPARATOR = " · ";

export function showLine(ui: ExtensionUIContext, text: string): void {
  ui.notify(text, "info");
  // Only a widget's factory is given the tree, so an empty widget is set and removed again.
  ui.setWidget(WIDGET, (tui, theme) => {
    const transcript = findTranscript(tui, text);
    transcript?.splice(-1, 1, new Line(text, theme));
    return new Text();
  });
  ui.setWidget(WIDGET, undefined);
}

class Line implements Component {
  /** Pi draws every line of the transcript in every frame, so the rows are kept. */
  #cached: { width: number; rows: readonly string[] } | undefined;
  readonly #text: string;
  readonly #theme: Theme;

  constructor(text: string, theme: Theme) {
    this.#text = text;
    this.#theme = theme;
  }

  render(width: number): readonly string[] {
    if (this.#cached?.width !== width) {
      const rows = this.#text.split("\n").flatMap((line) => wrapBetweenParts(line, width - 2 * MARGIN));
      const dimmed = this.#theme.fg("dim", rows.join("\n"));
      // Text breaks a part between its words if the part alone is too wide.
      this.#cached = { width, rows: new Text(dimmed, MARGIN, 0).render(width) };
    }
    return this.#cached.rows;
  }

  /** Pi calls this when the theme changes. */
  invalidate(): void {
    this.#cached = undefined;
  }
}

/** Breaks a line only at its separators, so that each figure stays beside its name. */
function wrapBetweenParts(line: string, width: number): string[] {
  const [firstPart, ...otherParts] = line.split(SEPARATOR);
  const fullRows: string[] = [];
  let row = firstPart;
  for (const part of otherParts) {
    const longerRow = row + SEPARATOR + part;
    if (visibleWidth(longerRow) <= width) {
      row = longerRow;
    } else {
      fullRows.push(row);
      row = part;
    }
  }
  return [...fullRows, row];
}

/** Returns the children of the topmost container whose last child shows the text. */
function findTranscript(root: Component, text: string): Component[] | undefined {
  let level = [root];
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const childLists = level.map((component) => (component as Container).children).filter(Array.isArray);
    const transcript = childLists.find((children) => showsText(children.at(-1), text));
    if (transcript) return transcript;
    level = childLists.flat();
  }
  return undefined;
}

function showsText(component: unknown, text: string): boolean {
  if (!(component instanceof Text)) return false;
  const anyWidth = 80;
  return withoutLayout(component.render(anyWidth).join("")) === withoutLayout(text);
}

/** Removes the colours and the white space, which Pi adds to a status. */
function withoutLayout(text: string): string {
  return stripVTControlCharacters(text).replace(/\s/g, "");
}
