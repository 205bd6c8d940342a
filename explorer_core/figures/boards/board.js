// Rows of labelled cells as one SVG. Python gives the text and the colours.
import { el, fitWidth, range, show, textWidth } from "../common/dom.js";
import { figureMenu } from "../common/exports.js";
import { rove } from "../common/keys.js";

const [GAP, LINE, SMALL, MENU] = [2, 20, 13, 30];
const [LEAST_SHRUNK, MOST_BANDS, PHONE, SHORT_SCREEN] = [16, 4, 800, 700];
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

const leastWidths = (block, data, measure) => columnWidths(block, data, 0, measure);

// The board with its large type made smaller, until it fits or none is left to shrink.
function shrunk(data, room, measure) {
  const largest = Math.max(...data.blocks.flatMap(({ rows }) => rows.map(({ size }) => size)));
  const fits = data.blocks.every((block) => sum(leastWidths(block, data, measure)) <= room);
  const isRoomy = innerHeight > SHORT_SCREEN || data.blocks.length === 1;
  if ((fits && isRoomy) || largest <= LEAST_SHRUNK) return data;
  const smaller = (row) => ({
    ...row,
    size: Math.min(row.size, Math.max(largest - 3, LEAST_SHRUNK)),
  });
  const blocks = data.blocks.map((block) => ({ ...block, rows: block.rows.map(smaller) }));
  return shrunk({ ...data, blocks }, room, measure);
}

// A block that is too wide, as a few bands of equal length, one under another.
function inBands(block, data, room, measure) {
  const widths = leastWidths(block, data, measure);
  for (let count = 1; count <= MOST_BANDS; count++) {
    const length = Math.ceil(widths.length / count);
    const cut = (list, band) => list.slice(band * length, (band + 1) * length);
    const bands = range(Math.ceil(widths.length / length));
    if (bands.some((band) => sum(cut(widths, band)) > room)) continue;
    if (count === 1) break;
    return bands.map((band) => ({
      title: band ? "" : block.title,
      rows: block.rows.map((row) => ({ ...row, cells: cut(row.cells, band) })),
      widths: cut(widths, band).map(
        (width) => (width * room) / Math.max(...bands.map((one) => sum(cut(widths, one)))),
      ),
    }));
  }
  return [block];
}

function drawCell(cell, { x, y, width, height }, size, send) {
  const text = (content, at, fontSize) =>
    el("svg:text", { x: x + width / 2, y: at, "font-size": fontSize, fill: cell.ink }, content);
  const press = () => send?.("cell", cell.send);
  const control = "send" in cell && {
    role: "button",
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

// A title, broken between its words.
function lines(title, room, measure) {
  const found = [];
  for (const word of title.split(" ")) {
    const longer = `${found.at(-1)} ${word}`;
    if (found.length && measure(longer, 16) <= room) found[found.length - 1] = longer;
    else found.push(word);
  }
  return found;
}

function draw(given, room, measure, send) {
  const labels = given.blocks.flatMap(({ rows }) => rows.map(({ label }) => measure(label, 14)));
  const gutter = Math.max(...labels) + 6;
  const across = room - gutter - 2;
  const data = shrunk(given, across, measure);
  // What can be clicked has its result below it, which bands would push off a wide screen.
  const isLive = data.blocks.some(({ rows }) =>
    rows.some(({ cells }) => "send" in (cells[0] ?? {})),
  );
  const wraps = !isLive || innerWidth <= PHONE;
  const blocks = data.blocks.flatMap((one) => (wraps ? inBands(one, data, across, measure) : one));
  const [cells, names] = [[], []];
  let [y, right] = [0, 0];
  for (const block of blocks) {
    if (block.title) {
      for (const line of lines(block.title, room - MENU, measure)) {
        names.push(el("svg:text", { x: 0, y: y + 15, class: "title" }, line));
        [y, right] = [y + LINE, Math.max(right, measure(line, 16))];
      }
      y += 4 + (block.rows[0].cells.some(({ differs }) => differs) ? 4 : 0);
    }
    const widths = block.widths ?? columnWidths(block, data, across, measure);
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
  const known = new Map();
  function measure(text, size) {
    const key = `${size} ${text}`;
    if (!known.has(key)) known.set(key, textWidth(text ?? "", `600 ${size}px ${fontFamily}`));
    return known.get(key);
  }
  fitWidth(sheet, (room) => {
    sheet.replaceChildren(draw(data, room, measure, setTriggerValue));
    rove(sheet);
    // With no cell to take the focus, the keys still need a way to scroll it.
    if (!sheet.querySelector("[role=button]") && sheet.scrollWidth > room) sheet.tabIndex = 0;
    else sheet.removeAttribute("tabindex");
    const marked = sheet.querySelector(".picked, .held, .over")?.getBBox();
    sheet.scrollLeft = left ?? (marked && marked.x > room - 60 ? marked.x - room / 2 : 0);
  });
  sheet.querySelectorAll(".cell")[focused]?.focus({ preventScroll: true });
}
