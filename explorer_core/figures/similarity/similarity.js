// A list of texts, and for each model their vectors beside a table of cosines.
import { el, show } from "../common/dom.js";
import { figureMenu } from "../common/exports.js";
import { Grid } from "../common/grids.js";
import { rove } from "../common/keys.js";

const MOST_WITH_VALUES = 9;

/**
 * @typedef {object} Panel
 * @property {string} title
 * @property {string} colour
 * @property {string} mean
 * @property {string} verdict
 * @property {[number, number] | null} pair the most alike
 * @property {object[]} vectors
 * @property {[string, string, string][][]} cells each one's value, fill and ink
 */

/** @typedef {{ numbers: number[], texts: string[], twins: string[], scales: object }} Texts */

/**
 * The words of `text`, with those marked in which it differs from `other`.
 * @type {(text: string, other?: string) => unknown}
 */
function marked(text, other) {
  if (other === undefined) return text;
  const [own, theirs] = [text, other].map((one) => one.split(" "));
  let [start, end] = [0, 0];
  while (start < own.length && own[start] === theirs[start]) start++;
  while (start + end < own.length && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  const words = own.map((word) => `${word} `);
  const differing = words.slice(start, own.length - end).join("");
  return [
    words.slice(0, start).join(""),
    differing && [el("mark", {}, differing.trim()), " "],
    words.slice(own.length - end).join(""),
  ];
}

/** @type {(panel: Panel, data: Texts) => HTMLElement} */
function drawPanel({ title, colour, mean, verdict, pair, vectors, cells }, data) {
  const { numbers, twins, scales } = data;
  const many = numbers.length > MOST_WITH_VALUES && !twins.length;
  /** @type {(row: number, column: number) => string} */
  const kind = (row, column) => {
    const other = twins.length ? row : column;
    if (pair?.[0] === row && pair[1] === other) return "most";
    return !twins.length && row === column ? "itself" : "";
  };
  const rows = cells.map((row, at) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, `${numbers[at]}`),
      el("td", { class: "vector" }, el("div", {}, Grid.of(vectors[at], scales).paint())),
      row.map(([value, fill, ink], column) =>
        el(
          "td",
          {
            class: kind(at, column),
            style: kind(at, column) === "itself" ? null : `background: ${fill}; color: ${ink}`,
            title: `${numbers[at]} and ${twins.length ? "its twin" : numbers[column]}: ${value}`,
          },
          !many && kind(at, column) !== "itself" && value,
        ),
      ),
    ),
  );
  const columns = twins.length
    ? ["cosine"]
    : numbers.map((number, at) => (many && at % 5 ? "" : `${number}`));
  const heading = el(
    "tr",
    {},
    el("td"),
    el("th", { class: "vector", scope: "col" }, twins.length ? "c, over its twin's" : "vector c"),
    columns.map((label) => el(label ? "th" : "td", label ? { scope: "col" } : {}, label)),
  );
  return el(
    "section",
    { style: `--model: ${colour}` },
    el("header", {}, el("b", {}, title), mean),
    el("table", { "aria-label": `${title}: cosines` }, heading, rows),
    el("footer", {}, verdict),
  );
}

/** @param {import("../common/exports.js").Part} part */
export default function (part) {
  const { data, parentElement, setTriggerValue } = part;
  const { numbers, texts, twins } = /** @type {Texts} */ (data);
  const whole = el("p", { class: "whole" });
  /** @param {number} index */
  function pick(index) {
    buttons.forEach((button, at) => {
      button.ariaPressed = `${at === index}`;
    });
    const twin = twins.length && [el("b", {}, " Its twin: "), marked(twins[index], texts[index])];
    const text = marked(texts[index], twins[index]);
    whole.replaceChildren(el("span", {}, el("b", {}, `Text ${numbers[index]}: `), text, twin));
  }
  const buttons = texts.map((text, at) => {
    const onclick = () => {
      pick(at);
      setTriggerValue?.("pick", at);
    };
    const number = el("b", {}, `${numbers[at]} `);
    return el("button", { title: text, onclick }, number, marked(text, twins[at]));
  });
  pick(data.picked);
  const list = el("div", { class: "texts" }, el("header", {}, "Click a text to read it"), buttons);
  rove(list);
  const panels = data.panels.map((/** @type {Panel} */ panel) => drawPanel(panel, data));
  const sheet = el("div", { class: "panes" }, list, panels);
  const bar = figureMenu(part, () => [sheet, whole]);
  const style = `--row: ${Math.max(16, Math.min(26, 208 / texts.length))}px`;
  const classes = `similarity ${twins.length ? "twins" : ""}`;
  show(parentElement, el("div", { class: classes, style }, sheet, whole, bar));
}
