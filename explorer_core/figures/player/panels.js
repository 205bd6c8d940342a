import { decimal, el, percent, quoted, visible, write } from "../common/dom.js";
import { Grid } from "../common/grids.js";

// A panel has an element, and may draw(moment).

export const panel = (name, title, ...content) =>
  el("section", { class: `panel ${name}` }, el("header", {}, title), ...content);

// What a word list says of the word that a step helps to write.
export const glossAt = (data, step) =>
  data.words.find(({ start, stop }) => start <= step && step < stop)?.gloss;

// What sampling made of a candidate's own probability: in short, stage by stage, and in the end.
function sampled({ stages, chances }, step, rank, own) {
  const after = chances[step][rank];
  const cut = after.findIndex((chance, stage) => stage > 0 && !chance && after[stage - 1] > 0);
  const each = stages.map((name, stage) =>
    stage === cut ? `cut by ${name}` : `${percent(after[stage])} after ${name}`,
  );
  return {
    figure: `${percent(own)} → ${cut < 0 ? percent(after.at(-1)) : `✂ ${stages[cut]}`}`,
    story: [`${percent(own)} in the model`, ...each.slice(0, cut + 1 || undefined)].join(", "),
    chance: after.at(-1),
  };
}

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
      const drawn = data.sampling && !blank && sampled(data.sampling, step, rank, probability);
      const own = `${100 * (probability ?? 0)}%`;
      row.style.backgroundSize = drawn ? `${own} 4px, ${100 * drawn.chance}% 100%` : own;
      row.title = drawn ? drawn.story : "";
      const texts = blank
        ? []
        : [visible(token), data.candidateGlosses[token], drawn?.figure ?? percent(probability)];
      for (const [at, part] of [...row.children].entries()) write(part, texts[at] ?? "");
    });
    write(note, step < 0 ? "The encoder reads first." : remark(step, written));
  }
  function remark(step, written) {
    const chance = `Written: ${quoted(written)}, at ${percent(data.probabilities[step])}.`;
    if (data.overruled[step]) return `Overruled by ${data.overruled[step]}. ${chance}`;
    if (data.sampling && step >= data.forced) {
      const drawn = data.sampling.chances[step].at(-1).at(-1);
      return `Drawn: ${quoted(written)}, with a chance of ${percent(drawn)}.`;
    }
    const listed = data.candidates[step].some(([token]) => token === written);
    return listed && force ? "Click a runner-up to force it." : chance;
  }
  const title = el("span", {}, el("b", {}, "Next token"), data.sampling && ": own → sampled");
  return { element: panel(data.sampling ? "next sampled" : "next", title, list, note), draw };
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
