// Draws each chart from the JSON that follows it. Go has worked out every figure: see figure.go.

/**
 * @typedef {{ slot: number, text: string }} Tick
 * @typedef {{ title?: string, format?: string, log?: boolean, slots?: number, ticks?: Tick[] }} Axis
 * @typedef {{ x: number, y: number, low?: number, high?: number, colour: string, estimated?: boolean, label?: string }} Mark
 * @typedef {{ x: number, y: number, lines: string[], colour?: string }} Tip
 * @typedef {{ kind: "scatter" | "columns" | "lines", x: Axis, y: Axis, marks: Mark[], tips: Tip[] }} Chart
 * @typedef {{ left: number, right: number, top: number, bottom: number }} Box
 * @typedef {import("@observablehq/plot").PlotOptions} Options
 */

/** @type {typeof import("@observablehq/plot")} */
const Plot = Reflect.get(globalThis, "Plot");

const margins = { marginTop: 32, marginRight: 20, marginBottom: 30, marginLeft: 50 };
const belowAxis = { tickSize: 4, tickPadding: 8 };
const grid = { stroke: "var(--rule)", strokeOpacity: 1 };

/** @param {Mark} mark */
const colourOf = (mark) => `var(--${mark.colour})`;

/** @param {Axis} axis */
function tickFormat(axis) {
  const number = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  return (/** @type {number} */ value) => (axis.format ?? "#").replace("#", number.format(value));
}

/**
 * Keeps as many ticks as have room, evenly spaced.
 * @param {Axis} axis
 * @param {number} width
 * @returns {Options["x"]}
 */
function slotScale({ slots = 1, ticks = [] }, width) {
  const slotWidth = (width - margins.marginLeft - margins.marginRight) / slots;
  const tickSpacing = slotWidth * (ticks[1]?.slot ?? slots);
  const longestText = Math.max(...ticks.map((tick) => tick.text.length));
  const neededSpacing = 8 * longestText + 12; // pixels for each character, and for a gap
  const every = Math.ceil(neededSpacing / tickSpacing);
  const texts = new Map(ticks.filter((_, i) => i % every === 0).map((tick) => [tick.slot, tick.text]));
  return {
    label: null,
    domain: [-0.5, slots - 0.5],
    ticks: [...texts.keys()],
    tickFormat: (slot) => texts.get(slot),
    ...belowAxis,
  };
}

/**
 * Returns 1, 10, 100 and so on, with 2 and 5 between them where there is room.
 * @param {number[]} domain
 * @param {number} width
 */
function logTicks([least, most], width) {
  const steps = width / Math.log10(most / least) > 150 ? [1, 2, 5] : [1];
  const ticks = [];
  for (let power = 10 ** Math.floor(Math.log10(least)); power < most; power *= 10) {
    ticks.push(...steps.map((step) => step * power));
  }
  return ticks.filter((tick) => tick >= least && tick <= most);
}

/**
 * @param {Mark[]} marks
 * @param {number} r
 */
function dots(marks, r) {
  const fill = (/** @type {Mark} */ mark) => (mark.estimated ? "var(--paper)" : colourOf(mark));
  return Plot.dot(marks, { x: "x", y: "y", r, fill, stroke: colourOf, strokeWidth: r / 2.2, reverse: true });
}

/**
 * Makes the tip nearest to the pointer the chart's value, and puts a ring around its place.
 * @param {Tip[]} tips
 * @param {typeof Plot.pointer} pointer
 */
function hover(tips, pointer) {
  return Plot.dot(tips, pointer({ x: "x", y: "y", r: 7, stroke: "var(--ink)", strokeWidth: 1 }));
}

/**
 * Shows the chart's value beside its place. Plot's own tips do not wrap a long name, and leave a phone's screen.
 * @param {ReturnType<typeof Plot.plot>} svg
 * @param {HTMLElement} box
 */
function showTip(svg, box) {
  /** @type {Tip | null} */
  const tip = svg.value;
  box.hidden = !tip;
  if (!tip) return;
  const name = tip.colour && box.closest(".drawing")?.querySelector(`.legend .${tip.colour}`)?.textContent;
  box.textContent = [name, ...tip.lines].filter(Boolean).join("\n");
  const gap = 12;
  const x = svg.scale("x")?.apply(tip.x);
  const y = svg.scale("y")?.apply(tip.y);
  const rightmost = svg.clientWidth - box.offsetWidth;
  const above = y - gap - box.offsetHeight;
  box.style.left = `${Math.max(0, Math.min(x - box.offsetWidth / 2, rightmost))}px`;
  box.style.top = `${above >= 0 ? above : y + gap}px`;
}

/**
 * Adds a point with no value wherever the next slot has no figure, which makes Plot break the line there.
 * @param {Mark[]} marks
 */
function withBreaks(marks) {
  return marks.flatMap((mark, i) => {
    const continues = marks[i + 1]?.x === mark.x + 1;
    return continues ? [mark] : [mark, { ...mark, y: Number.NaN }];
  });
}

/** @type {Record<Chart["kind"], (chart: Chart, width: number) => Options>} */
const kinds = {
  scatter({ x, marks, tips }, width) {
    const prices = marks.map((mark) => mark.x);
    const domain = x.log ? [Math.min(...prices) / 1.5, Math.max(...prices) * 1.5] : [0, Math.max(...prices) * 1.1];
    const ticks = x.log ? logTicks(domain, width) : width / 110;
    return {
      height: Math.max(300, width * 0.36),
      marginBottom: 48,
      x: { type: x.log ? "log" : "linear", domain },
      marks: [
        Plot.axisX({
          ticks,
          text: tickFormat(x),
          ...belowAxis,
          label: x.title,
          labelAnchor: "center",
          labelArrow: "none",
        }),
        Plot.ruleX(marks, { x: "x", y1: "low", y2: "high", stroke: colourOf, strokeOpacity: 0.6 }),
        dots(marks, width < 500 ? 4 : 5),
        hover(tips, Plot.pointer),
      ],
    };
  },
  columns(chart, width) {
    // The width is limited, because a chart of two or three columns would otherwise be filled by them.
    const halfWidth = Math.min(0.42, (32 * (chart.x.slots ?? 1)) / width);
    const edge = (/** @type {number} */ offset) => (/** @type {Mark} */ mark) => mark.x + offset;
    return {
      height: Math.max(220, width * 0.27),
      marginTop: 12,
      x: slotScale(chart.x, width),
      marks: [
        Plot.rectY(chart.marks, { x: "x", x1: edge(-halfWidth), x2: edge(halfWidth), y: "y", fill: colourOf }),
        hover(chart.tips, Plot.pointerX),
      ],
    };
  },
  lines: (chart, width) => ({
    height: 240,
    x: slotScale(chart.x, width),
    marks: [
      // The faint line joins all points. The strong one covers it, except across slots that have no figure.
      Plot.line(chart.marks, { x: "x", y: "y", z: "colour", stroke: colourOf, strokeWidth: 1, strokeOpacity: 0.25 }),
      Plot.line(withBreaks(chart.marks), { x: "x", y: "y", z: "colour", stroke: colourOf, strokeWidth: 1.5 }),
      dots(chart.marks, chart.marks.length > 150 ? 1.6 : 2.6),
      hover(chart.tips, Plot.pointer),
    ],
  }),
};

/**
 * Puts each label on the first side of its point where it covers nothing. If there is none, only the tip names the point.
 * @param {ReturnType<typeof Plot.plot>} svg
 * @param {Mark[]} marks
 */
function placeLabels(svg, marks) {
  const [x, y] = /** @type {import("@observablehq/plot").Scale[]} */ ([svg.scale("x"), svg.scale("y")]);
  const [left, right] = /** @type {number[]} */ (x.range);
  const [bottom, top] = /** @type {number[]} */ (y.range);
  const points = marks.map((mark) => ({ text: mark.label, x: x.apply(mark.x), y: y.apply(mark.y) }));
  /** @type {Box[]} */
  const taken = points.map((p) => ({ left: p.x - 7, right: p.x + 7, top: p.y - 7, bottom: p.y + 7 }));
  const isFree = (/** @type {Box} */ a) =>
    a.left >= left &&
    a.right <= right + margins.marginRight &&
    a.top >= top - 8 &&
    a.bottom <= bottom &&
    taken.every((b) => a.right <= b.left || a.left >= b.right || a.bottom <= b.top || a.top >= b.bottom);

  for (const point of points.filter((p) => p.text)) {
    const text = document.createElementNS("http://www.w3.org/2000/svg", "text");
    text.textContent = point.text ?? "";
    text.setAttribute("class", "label");
    svg.append(text);
    const { width, height, y: rise } = text.getBBox();
    // The sides are tried in this order: right, left, above and below.
    const box = [
      [10, -height / 2],
      [-10 - width, -height / 2],
      [-width / 2, -8 - height],
      [-width / 2, 8],
    ]
      .map(([dx, dy]) => ({ left: point.x + dx, top: point.y + dy }))
      .map((corner) => ({ ...corner, right: corner.left + width, bottom: corner.top + height }))
      .find(isFree);
    if (box) {
      taken.push({ ...box, left: box.left - 6, right: box.right + 6 });
      text.setAttribute("transform", `translate(${box.left + width / 2} ${box.top - rise})`);
    } else {
      text.remove();
    }
  }
}

/**
 * @param {Element} frame
 * @param {Chart} chart
 * @param {number} width
 */
function draw(frame, chart, width) {
  const { marks = [], ...options } = kinds[chart.kind](chart, width);
  const ticks = 4;
  const svg = Plot.plot({
    width,
    ...margins,
    ...options,
    color: { type: "identity" },
    y: { zero: true, nice: ticks },
    marks: [
      Plot.gridY({ ticks, ...grid }),
      Plot.axisY({
        ticks,
        tickSize: 0,
        tickPadding: 8,
        tickFormat: tickFormat(chart.y),
        label: chart.y.title ?? null,
        labelArrow: "none",
      }),
      Plot.ruleY([0]),
      ...marks,
    ],
  });
  svg.setAttribute("aria-hidden", "true");
  const tipBox = document.createElement("div");
  tipBox.className = "tip";
  tipBox.hidden = true;
  svg.addEventListener("input", () => showTip(svg, tipBox));
  frame.replaceChildren(svg, tipBox);
  placeLabels(svg, chart.marks);
}

for (const frame of document.querySelectorAll(".chart")) {
  // The page is written for a reader without scripts: the chart is hidden, and its numbers are open.
  frame.parentElement?.removeAttribute("hidden");
  frame.closest("figure")?.querySelector("details")?.removeAttribute("open");

  const chart = JSON.parse(frame.nextElementSibling?.textContent ?? "");
  let width = 0;
  const fit = () => {
    if (frame.clientWidth > 0 && frame.clientWidth !== width) {
      width = frame.clientWidth;
      draw(frame, chart, width);
    }
  };
  fit();
  addEventListener("resize", fit);
  matchMedia("print").addEventListener("change", fit);
}
