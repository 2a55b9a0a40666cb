// Opens a page in Chromium, and prints what it saw as JSON: see "visit" in page_test.go.
// Arguments: Chromium's path, the page's, and perhaps a prefix for screenshots.
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

const [executablePath, file, screenshots] = process.argv.slice(2);
const url = pathToFileURL(file).href;
const faults: string[] = [];
const tips: string[] = [];

function layoutFaults() {
  const found = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
  for (const chart of document.querySelectorAll(".chart")) {
    const labels = [...chart.querySelectorAll("text")].map((t) => ({
      text: t.textContent,
      box: t.getBoundingClientRect(),
    }));
    if (labels.length === 0) found.push("a chart was not drawn");
    for (const [i, { text, box: a }] of labels.entries()) {
      if (a.left < 0 || a.right > innerWidth) found.push(`${text} is cut off`);
      for (const { text: other, box: b } of labels.slice(0, i)) {
        if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
          found.push(`${text} overlaps ${other}`);
      }
    }
  }
  return found;
}

/** Returns the titles of the figures whose table is wider than they are. */
function tablesTooWide() {
  return [...document.querySelectorAll("figure")]
    .filter((figure) => [...figure.querySelectorAll("table")].some((t) => t.offsetWidth > figure.offsetWidth + 1))
    .map((figure) => figure.querySelector("figcaption")?.textContent);
}

/** Returns each figure on the page, under "table/row/column". */
function figures() {
  const all: Record<string, number> = {};
  for (const total of document.querySelectorAll(".totals > div")) {
    for (const dd of total.querySelectorAll<HTMLElement>("[data-value]")) {
      all[`Totals/${total.querySelector("dt")?.textContent}/${dd.className}`] = Number(dd.dataset.value);
    }
  }
  for (const td of document.querySelectorAll<HTMLTableCellElement>("td[data-value]")) {
    const title = td.closest("figure")?.querySelector("figcaption");
    const heading = td.closest("table")?.rows[0].cells[td.cellIndex];
    all[[title, td.parentElement?.querySelector("span"), heading].map((e) => e?.textContent).join("/")] = Number(
      td.dataset.value,
    );
  }
  return all;
}

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage();
page.on("console", (message) => faults.push(`console: ${message.text()}`));
page.on("pageerror", (error) => faults.push(`script: ${error.message}`));
page.on("request", (request) => request.url() === url || faults.push(`request: ${request.url()}`));
await page.goto(url);
await page.evaluate(axe.source);

const setNumbersOpen = (open: boolean) =>
  page.$$eval("details", (all, open) => all.map((details) => details.toggleAttribute("open", open)), open);
if ((await page.locator("details[open]").count()) > 0) faults.push("the numbers are open beside their chart");

for (const [width, colorScheme] of [
  [1200, "light"],
  [1200, "dark"],
  [360, "light"],
  [360, "dark"],
] as const) {
  await page.setViewportSize({ width, height: 900 });
  await page.emulateMedia({ colorScheme });
  await page.evaluate(() => new Promise(requestAnimationFrame));
  if (screenshots) await page.screenshot({ path: `${screenshots}-${width}-${colorScheme}.png`, fullPage: true });
  await setNumbersOpen(true);
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run({ resultTypes: ["violations"], preload: false })`,
  );
  const serious = violations.filter((v) => v.impact === "serious" || v.impact === "critical");
  const found = [...(await page.evaluate(layoutFaults)), ...serious.map((v) => `${v.help}: ${v.nodes[0].html}`)];
  faults.push(...found.map((fault) => `at ${width} px: ${fault}`));
  await setNumbersOpen(false);
}

// The window still has a phone's width, at which a tip is the likeliest to leave it.
for (const chart of await page.locator(".chart").all()) {
  await chart.scrollIntoViewIfNeeded();
  const marks = chart.locator('[aria-label="dot"], [aria-label="rect"]').first().locator("circle, rect");
  for (const mark of [marks.first(), marks.last()]) {
    const box = await mark.boundingBox();
    if (box) await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2);
    const tip = chart.locator(".tip");
    await tip.waitFor({ timeout: 5000 });
    tips.push((await tip.textContent()) ?? "");
    const isOnScreen = await tip.evaluate((element) => {
      const { left, right } = element.getBoundingClientRect();
      return left >= 0 && right <= innerWidth && element.scrollWidth <= element.clientWidth;
    });
    if (!isOnScreen) faults.push(`a tip leaves the screen: ${tips.at(-1)}`);
  }
}
await page.mouse.move(0, 0);
const text = await page.locator("main").innerText();

const widthOfA4 = 680; // in pixels, without the margins
await page.setViewportSize({ width: widthOfA4, height: 900 });
await setNumbersOpen(true);
await page.emulateMedia({ media: "print" });
faults.push(...(await page.evaluate(tablesTooWide)).map((title) => `in print: the table of ${title} is too wide`));
if (screenshots) await page.pdf({ path: `${screenshots}.pdf`, format: "A4" });

const withoutScripts = await browser.newPage({ javaScriptEnabled: false });
await withoutScripts.goto(url);
for (const figure of await withoutScripts.locator("figure:has(.chart)").all()) {
  const showsNumbers = await figure.locator("table").isVisible();
  const showsEmptyChart = await figure.locator(".drawing").isVisible();
  if (!showsNumbers || showsEmptyChart) faults.push("without scripts: the numbers are not in a chart's place");
}

console.log(JSON.stringify({ faults, tips, text, figures: await page.evaluate(figures) }));
await browser.close();
