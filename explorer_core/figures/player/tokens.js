import { el, percent, quoted, textWidth, visible } from "../common/dom.js";
import { CHIP } from "../common/shapes.js";

export const GLOSS = 14;
export const START = "⟨start⟩";

// The token that the decoder read at a step. A user's own decoder may have been fed any.
export const fedAt = (step, { fed, output }) => fed[step] ?? output[step - 1] ?? START;
export const isFedBack = ({ fed }) => fed.length === 0;

const measure = (text, font) => Math.ceil(textWidth(text, font));

// A row of chips for a lane. Under a word, which may span several, stands its gloss.
function row(chips, words, { top, gap, family }) {
  const sizes = chips.map(({ textContent }) => measure(textContent, `600 17px ${family}`) + 12);
  const widths = sizes.map((size) => Math.max(size, CHIP) + gap);
  for (const { from, to, gloss } of words) {
    const share = (measure(gloss ?? "", `italic 13px ${family}`) + 8) / (to - from);
    for (let at = from; at < to; at++) widths[at] = Math.max(widths[at], share);
  }
  const half = (column) => Math.max(sizes[column], CHIP) / 2;
  function place(centres) {
    chips.forEach((chip, at) => {
      chip.style.left = `${centres[at] - half(at)}px`;
      chip.style.width = `${2 * half(at)}px`;
    });
    for (const { from, to, element } of words) {
      const left = centres[from] - half(from);
      element.style.left = `${left}px`;
      element.style.width = `${centres[to - 1] + half(to - 1) - left}px`;
    }
  }
  const content = [words.map((word) => word.element), chips];
  return {
    element: el("div", { class: "tokens", style: `top: ${top}px` }, content),
    chips,
    widths,
    half,
    place,
  };
}

export function sourceTokens(data, family) {
  const unseen = "Part of a word that the model never saw in training";
  const chips = data.source.map((token, at) => {
    const marks = data.unseen[at] ? { class: "chip unseen", title: unseen } : { class: "chip" };
    return el("span", { ...marks, "data-source": at }, visible(token));
  });
  return row(chips, [], { top: 0, gap: 6, family });
}

// Column 0 is the start token, so step t is column t + 1.
export function outputTokens(data, top, family, seek) {
  const chips = data.output.map((token, step) => {
    const forced = step < data.forced;
    const attributes = {
      class: forced || data.overruled[step] ? "chip forced" : "chip",
      title: `${forced ? "Forced. " : ""}Probability ${percent(data.probabilities[step])}`,
      "data-step": step,
      onclick: () => seek(step),
    };
    return el("span", attributes, visible(token));
  });
  const words = data.words.map(({ text, start, stop, gloss, unsure }) => {
    const title = `What a dictionary says of ${quoted(text)}. This English is not the model's.`;
    const element = el(
      "span",
      { class: `word ${unsure ? "unsure" : ""} ${stop - start > 1 ? "pieces" : ""}` },
      gloss ? el("i", { class: "gloss", title }, gloss) : null,
    );
    for (const chip of unsure ? chips.slice(start, stop) : []) {
      chip.classList.add("unsure");
      chip.title += `. The model was unsure of ${quoted(text)}.`;
    }
    return { from: start + 1, to: stop + 1, gloss, element };
  });
  const reveal = (step) => {
    chips.forEach((chip, at) => {
      chip.classList.toggle("future", at > step);
      chip.classList.toggle("now", at === step);
    });
    for (const { to, element } of words) element.classList.toggle("future", to - 2 > step);
  };
  return {
    ...row([el("span", { class: "start" }, isFedBack(data) ? START : ""), ...chips], words, {
      top,
      gap: 20,
      family,
    }),
    reveal,
  };
}
