import { el, keepInView, visible } from "./dom.js";
import { Grid } from "./grids.js";

// Each part of the player has an element. It may draw(step), and scroll to follow(step).

export const panel = (name, title, ...content) =>
  el("section", { class: `panel ${name}` }, el("header", {}, title), ...content);

function strip(title, tokens, attribute, describe) {
  const byCharacter = tokens.slice(0, -1).every((token) => [...token].length === 1);
  const chips = tokens.map((token, index) => {
    const opensWord = !byCharacter && token.startsWith(" ");
    const { mark = "", hint } = describe(index);
    return el(
      "span",
      { class: `chip ${opensWord ? "word" : ""} ${mark}`, [attribute]: index, title: hint },
      visible(token),
    );
  });
  const box = el(
    "div",
    { class: tokens.length > 24 && !byCharacter ? "chips many" : "chips" },
    chips,
  );
  return { chips, box, element: el("div", { class: "strip" }, el("b", {}, title), box) };
}

export function sourceStrip(data) {
  const unseen = { mark: "unseen", hint: "Part of a word that the model never saw in training" };
  const { chips, box, element } = strip("Source", data.source, "data-source", (at) =>
    data.unseen[at] ? unseen : {},
  );
  let peak = 0;
  function light(grid, step) {
    const row = grid.row(step);
    peak = row.indexOf(Math.max(...row));
    row.forEach((level, at) => {
      chips[at].style.background = `rgb(${grid.colours[level].slice(0, 3)})`;
      chips[at].style.color = level > 150 ? "#111" : "#fff";
    });
  }
  return { element, light, follow: () => keepInView(box, chips[peak]) };
}

export function outputStrip(data, seek) {
  const describe = (step) => ({
    mark: step < data.forced || data.overruled[step] ? "forced" : "",
    hint: `${step < data.forced ? "Forced. " : ""}Probability ${data.probabilities[step].toFixed(3)}`,
  });
  const { chips, box, element } = strip("Output", data.output, "data-step", describe);
  chips.forEach((chip, step) => {
    chip.onclick = () => seek(step);
  });
  return { element, follow: (step) => keepInView(box, chips[step]) };
}

export function candidatesPanel(data, force) {
  const list = el("div", { class: "candidates" });
  const note = el("footer");
  function draw(step) {
    const written = data.output[step];
    const rows = data.candidates[step].map(([token, probability], rank) =>
      el(
        "button",
        {
          class: token === written ? "candidate written" : "candidate",
          style: `--share: ${100 * probability}%`,
          disabled: token === written || !force,
          onclick: () => force(step, rank),
        },
        el("span", {}, visible(token)),
        el("span", {}, probability < 0.001 ? "< 0.1%" : `${(100 * probability).toFixed(1)}%`),
      ),
    );
    list.replaceChildren(...rows);
    const listed = data.candidates[step].some(([token]) => token === written);
    const chance = `Written: “${visible(written)}”, at ${(100 * data.probabilities[step]).toFixed(2)}%.`;
    if (data.overruled[step]) note.textContent = `Overruled by ${data.overruled[step]}. ${chance}`;
    else note.textContent = listed && force ? "Click a runner-up to force it." : chance;
  }
  return { element: panel("next", el("b", {}, "Next token"), list, note), draw };
}

export function gatesPanel(data) {
  const gates = data.gates.map(({ name, grid }) => {
    const [canvas, mean] = [el("canvas"), el("span")];
    const values = new Grid(grid, data.scales);
    const caption = el("figcaption", {}, el("b", {}, name), mean);
    return { values, canvas, mean, element: el("figure", {}, caption, canvas, values.legend()) };
  });
  const units = gates[0].values.columns;
  let columns = Math.ceil(Math.sqrt(2 * units));
  while (units % columns && columns < units) columns++;
  function draw(step) {
    for (const { values, canvas, mean } of gates) {
      const row = values.row(step);
      values.paint(canvas, row, columns);
      mean.textContent = `mean ${values
        .value(row.reduce((a, b) => a + b) / units)
        .toFixed(2)
        .replace("-0.00", "0.00")
        .replace("-", "−")}`;
    }
  }
  const title = el("span", {}, el("b", {}, "Decoder gates"), ` at this step, a square a unit`);
  return {
    element: panel(
      "gates",
      title,
      el(
        "div",
        { style: `--across: ${Math.ceil(gates.length / 2)}` },
        gates.map((gate) => gate.element),
      ),
    ),
    draw,
  };
}
