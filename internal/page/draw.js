// Draws each chart from the JSON that follows it. Every figure in that is final: see figure.go.

/**
 * @typedef {{ slot: number, text: string }} Tick
 * @typedef {{ title?: string, format?: string, log?: boolean, slots?: number, ticks?: Tick[] }} Axis
 * @typedef {{ x: number, y: number, colour: string, estimated?: boolean, label?: string }} Mark
 * @typedef {{ x: number, y: number, lines: string[] }} Tip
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
  const room = (width - margins.marginLeft - margins.marginRight) / slots;
  const apart = room * (ticks[1]?.slot ?? slots);
  const every = Math.ceil((8 * Math.max(...ticks.map((tick) => tick.text.length)) + 12) / apart);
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
 * @param {Tip[]} tips
 * @param {typeof Plot.pointer} pointer
 */
function hover(tips, pointer) {
  const title = (/** @type {Tip} */ tip) => tip.lines.join("\n");
  return Plot.tip(tips, pointer({ x: "x", y: "y", title, fontSize: 12, lineHeight: 1.3, lineWidth: 22 }));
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
        dots(marks, width < 500 ? 4 : 5),
        hover(tips, Plot.pointer),
      ],
    };
  },
  columns(chart, width) {
    // A few columns would otherwise be as wide as walls.
    const half = Math.min(0.42, (32 * (chart.x.slots ?? 1)) / width);
    const edge = (/** @type {number} */ offset) => (/** @type {Mark} */ mark) => mark.x + offset;
    return {
      height: Math.max(220, width * 0.27),
      marginTop: 12,
      x: slotScale(chart.x, width),
      marks: [
        Plot.rectY(chart.marks, { x: "x", x1: edge(-half), x2: edge(half), y: "y", fill: colourOf }),
        hover(chart.tips, Plot.pointerX),
      ],
    };
  },
  lines: (chart, width) => ({
    height: 240,
    x: slotScale(chart.x, width),
    marks: [
      // Across slots that have no figure, a line is only hinted at.
      Plot.line(chart.marks, { x: "x", y: "y", z: "colour", stroke: colourOf, strokeWidth: 1, strokeOpacity: 0.25 }),
      Plot.line(
        chart.marks.flatMap((m, i) => (chart.marks[i + 1]?.x === m.x + 1 ? [m] : [m, { ...m, y: Number.NaN }])),
        { x: "x", y: "y", z: "colour", stroke: colourOf, strokeWidth: 1.5 },
      ),
      dots(chart.marks, chart.marks.length > 150 ? 1.6 : 2.6),
      hover(chart.tips, Plot.pointer),
    ],
  }),
};

/**
 * Puts each label on the first side of its point where it covers nothing. One with no such side is left to the tip.
 * @param {ReturnType<typeof Plot.plot>} svg
 * @param {Mark[]} marks
 */
function label(svg, marks) {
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
    svg.querySelector('[aria-label="tip"]')?.before(text);
    const { width, height, y: rise } = text.getBBox();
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
  frame.replaceChildren(svg);
  label(svg, chart.marks);
}

for (const frame of document.querySelectorAll(".chart")) {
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
