// Rows of labelled cells as one SVG. Python gives the text and the colours.
import { el, fitWidth, show, textWidth } from "../common/dom.js";
import { figureMenu } from "../common/exports.js";

const [GAP, TITLE, SMALL] = [2, 24, 13];
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

// Blocks with as many columns as each other line up. Narrow columns grow first.
function columnWidths(block, data, room, measure) {
  const count = block.rows[0].cells.length;
  const rows = data.blocks.flatMap((one) => (one.rows[0].cells.length === count ? one.rows : []));
  const needed = ({ cells, size }, at) =>
    Math.max(measure(cells[at].text, size), measure(cells[at].note, SMALL)) + 7;
  const least = block.rows[0].cells.map((_, at) => Math.max(...rows.map((row) => needed(row, at))));
  for (let width = data.widest; width > 0; width--) {
    const widths = least.map((own) => Math.max(own + width / 8, width));
    if (sum(widths) <= room) return widths;
  }
  return least;
}

function drawCell(cell, { x, y, width, height }, size, send) {
  const text = (content, at, fontSize) =>
    el("svg:text", { x: x + width / 2, y: at, "font-size": fontSize, fill: cell.ink }, content);
  const press = () => send?.("cell", cell.send);
  const control = "send" in cell && {
    role: "button",
    tabindex: 0,
    "aria-label": cell.hint,
    onclick: press,
    onkeydown: (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      press();
    },
  };
  const middle = y + (height - (cell.note ? SMALL : 0)) / 2;
  return el(
    "svg:g",
    { class: `cell ${cell.mark ?? ""}`, ...control },
    cell.hint ? el("svg:title", {}, cell.hint) : null,
    el("svg:rect", { x, y, width, height, rx: 4, fill: cell.fill ?? "transparent" }),
    cell.differs ? el("svg:path", { d: `M${x} ${y - 4}h${width + GAP}`, class: "over" }) : null,
    text(cell.text ?? "", middle + 0.34 * size, size),
    cell.note ? text(cell.note, y + height - 5, SMALL) : null,
  );
}

function draw(data, room, measure, send) {
  const labels = data.blocks.flatMap(({ rows }) => rows.map(({ label }) => measure(label, 14)));
  const gutter = Math.max(...labels) + 6;
  const [cells, names] = [[], []];
  let [y, right] = [0, 0];
  for (const block of data.blocks) {
    if (block.title) {
      names.push(el("svg:text", { x: 0, y: y + 15, class: "title" }, block.title));
      right = Math.max(right, measure(block.title, 16));
      y += TITLE + (block.rows[0].cells.some(({ differs }) => differs) ? 4 : 0);
    }
    const widths = columnWidths(block, data, room - gutter - 2, measure);
    for (const row of block.rows) {
      const notes = row.cells.some(({ note }) => note) ? 17 : 3;
      const height = Math.max(Math.round(1.3 * row.size) + notes, row.height);
      names.push(
        el("svg:rect", { x: 0, y: y - 1, width: gutter - 2, height: height + GAP }),
        el("svg:text", { x: gutter - 6, y: y + height / 2 + 5, class: "name" }, row.label),
      );
      let x = gutter;
      row.cells.forEach((cell, at) => {
        cells.push(drawCell(cell, { x, y, width: widths[at] - GAP, height }, row.size, send));
        x += widths[at];
      });
      [y, right] = [y + height + GAP, Math.max(right, x)];
    }
    y += 8;
  }
  const size = { width: Math.ceil(right) + 1, height: y - 6 };
  const about = { role: "group", "aria-label": data.description };
  return el("svg:svg", { ...size, ...about }, el("svg:g", {}, cells), el("svg:g", {}, names));
}

export default function (part) {
  const { data, parentElement, setTriggerValue } = part;
  const old = parentElement.querySelector(".board");
  const focused = [...(old?.querySelectorAll(".cell") ?? [])].indexOf(parentElement.activeElement);
  const [left, sheet] = [old?.firstChild.scrollLeft, el("div", { class: "board-sheet" })];
  const bar = figureMenu(part, () => [sheet.firstChild]);
  const titled = data.blocks[0].title ? "titled" : "";
  show(parentElement, el("div", { class: `board ${titled}` }, sheet, bar));
  // The rows' names stay in view while their cells scroll. A download has all of the cells.
  sheet.onscroll = () => (sheet.firstChild.lastChild.style.translate = `${sheet.scrollLeft}px`);
  const { fontFamily } = getComputedStyle(sheet);
  const measure = (text, size) => textWidth(text ?? "", `600 ${size}px ${fontFamily}`);
  fitWidth(sheet, (room) => {
    sheet.replaceChildren(draw(data, room, measure, setTriggerValue));
    const marked = sheet.querySelector(".picked, .held, .over")?.getBBox();
    sheet.scrollLeft = left ?? (marked && marked.x > room - 60 ? marked.x - room / 2 : 0);
  });
  sheet.querySelectorAll(".cell")[focused]?.focus({ preventScroll: true });
}
