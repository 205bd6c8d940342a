import { circuit } from "../circuits/circuit.js";
import { decimal, el, quoted, svg } from "../common/dom.js";
import { mosaic } from "../common/shapes.js";
import { fedAt } from "./tokens.js";

const PICKER = 76;

// The circuit of the cell at work, in the row that was clicked. `choice` outlives a redraw.
export function insideCell({ data, picture, scene }, choice, redraw) {
  const { side, tokens } = picture.where(scene.moment);
  const row = Math.min(choice.row ?? 0, tokens.length - 1);
  const [cell, at] = [picture.cells[side][row], tokens[row]];
  const picked = Math.min(choice.unit ?? cell.liveliest, cell.units.length - 1);
  const token = side === "encoder" ? data.source[at] : fedAt(at, data);

  const wires = Object.fromEntries(
    Object.entries(cell.wires).map(([name, all]) => [name, all[at]]),
  );
  const held = scene.edits(side, { token: at, cell: cell.name });
  const values = {
    wires,
    picked,
    digits: 2,
    input: cell.input,
    token,
    held: held
      .filter(({ units }) => units?.includes(cell.units[picked]) ?? true)
      .map(({ gate }) => gate),
  };
  const { element, value } = circuit(data.network.circuit, values, data.scales);

  const squares = mosaic(wires.state, PICKER / 2 + 2, PICKER / 2 + 2, PICKER, data.scales);
  [...squares.children].forEach((square, unit) => {
    square.append(svg("title", {}, `Unit ${cell.units[unit]}`));
    square.onclick = () => redraw({ unit });
  });
  const outline = squares.children[picked].cloneNode();
  outline.setAttribute("class", "picked");
  const number = (_, name) => (value(name) === null ? "?" : decimal(value(name)));
  const story = data.network.circuit.story.map((line) => line.replace(/{(\w+)}/g, number));
  const which = tokens.length > 1 ? `, ${picture.nameOf(cell)}` : "";
  const aside = el(
    "div",
    { class: "story", tabindex: 0 },
    el(
      "div",
      { class: "picker" },
      svg("svg", { width: PICKER + 4, height: PICKER + 4 }, squares, outline),
      el(
        "p",
        {},
        el("b", {}, `Inside the ${side}'s ${data.network.cell} cell${which}, at ${quoted(token)}`),
        `The numbers are those of unit ${cell.units[picked]} of ${cell.size}. Click a square for another.`,
      ),
    ),
    el(
      "ol",
      {},
      story.map((line) => el("li", {}, line)),
    ),
    held.length > 0 &&
      el("p", { class: "edited" }, `✎ ${held.map(({ label }) => label).join("; ")}`),
  );
  return [el("div", { class: "drawing", tabindex: 0 }, element), aside];
}
