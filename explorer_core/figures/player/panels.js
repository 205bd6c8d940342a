import { decimal, el, percent, quoted, visible, write } from "../common/dom.js";
import { Grid } from "../common/grids.js";

// A panel has an element, and may draw(moment).

export const panel = (name, title, ...content) =>
  el("section", { class: `panel ${name}` }, el("header", {}, title), ...content);

// What a word list says of the word that a step helps to write.
export const glossAt = (data, step) =>
  data.words.find(({ start, stop }) => start <= step && step < stop)?.gloss;

export function candidatesPanel(data, force) {
  let shown;
  const rows = data.candidates[0].map((_, rank) =>
    el(
      "button",
      { onclick: () => force(shown, rank) },
      el("span"),
      el("i", { class: "gloss" }),
      el("span"),
    ),
  );
  const [list, note] = [el("div", { class: "candidates" }, rows), el("footer")];
  function draw(step) {
    shown = step;
    const written = data.output[step];
    rows.forEach((row, rank) => {
      const [token, probability] = data.candidates[step]?.[rank] ?? [];
      const blank = token === undefined;
      row.className = blank ? "blank" : token === written ? "candidate written" : "candidate";
      row.disabled = blank || token === written || !force;
      row.ariaHidden = blank;
      row.style.backgroundSize = `${100 * (probability ?? 0)}%`;
      const texts = blank
        ? []
        : [visible(token), data.candidateGlosses[token], percent(probability)];
      for (const [at, part] of [...row.children].entries()) write(part, texts[at] ?? "");
    });
    write(note, step < 0 ? "The encoder reads first." : remark(step, written));
  }
  function remark(step, written) {
    const chance = `Written: ${quoted(written)}, at ${percent(data.probabilities[step])}.`;
    if (data.overruled[step]) return `Overruled by ${data.overruled[step]}. ${chance}`;
    const listed = data.candidates[step].some(([token]) => token === written);
    return listed && force ? "Click a runner-up to force it." : chance;
  }
  return { element: panel("next", el("b", {}, "Next token"), list, note), draw };
}

// Every unit of the last cell of the side at work, at the token that it is on.
export function gatesPanel(data, picture) {
  const gates = data.gates.map(({ name, ...sides }) => {
    const [canvas, mean] = [
      el("canvas"),
      el("span", { class: "average" }, el("span", {}, "mean "), "0"),
    ];
    const grids = {
      encoder: Grid.of(sides.encoder, data.scales),
      decoder: Grid.of(sides.decoder, data.scales),
    };
    const caption = el("figcaption", {}, el("b", {}, name), mean);
    return {
      sides,
      grids,
      canvas,
      mean,
      element: el("figure", {}, caption, canvas, grids.decoder.legend()),
    };
  });
  const name = el("b");
  function draw(moment) {
    const { side, tokens } = picture.where(moment);
    const { columns: units } = gates[0].grids[side];
    let columns = Math.ceil(Math.sqrt(3 * units));
    while (units % columns && columns < units) columns++;
    for (const { sides, grids, canvas, mean } of gates) {
      grids[side].paint(canvas, grids[side].row(tokens.at(-1)), columns);
      mean.lastChild.data = decimal(sides[side].means[tokens.at(-1)] / 100);
    }
    const cell = tokens.length > 1 ? `, ${picture.nameOf(picture.cells[side].at(-1))}` : "";
    write(
      name,
      `${side === "encoder" ? "Encoder" : "Decoder"} ${gates.length > 1 ? "gates" : "state"}${cell}`,
    );
  }
  const title = el("span", {}, name, ", a square a unit");
  const figures = el(
    "div",
    { style: `--across: ${Math.ceil(gates.length / 2)}` },
    gates.map((gate) => gate.element),
  );
  return { element: panel("gates", title, figures), draw };
}
