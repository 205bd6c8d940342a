// Gates that can be dragged: a native slider lies, unseen, over each one's box in the drawing.
import { el } from "../common/dom.js";

const REST_MILLISECONDS = 140; // a drag reports whenever it rests this long

/**
 * @typedef {object} Valve
 * @property {string} gate
 * @property {number} level from 0 to 1, as the model has it
 * @property {string} place CSS that lays the slider over its box
 * @property {(level: number) => void} draw moves the drawn handle
 */

/** The sliders outlive each drawing, or the server's answer would end the drag that asked for it. */
export class Valves {
  /** @type {Map<string, HTMLInputElement>} */
  #sliders = new Map();
  /** @type {Set<string>} those whose level the model has not been told */
  #moving = new Set();
  element = el("div", { class: "valves" });

  /** @type {(valves: Valve[], report: (gate: string, level: number) => void) => void} */
  update(valves, report) {
    for (const [gate, slider] of this.#sliders) {
      if (valves.some((valve) => valve.gate === gate)) continue;
      slider.remove();
      this.#sliders.delete(gate);
    }
    for (const valve of valves) this.#connect(valve, report);
  }

  /** @type {(valve: Valve, report: (gate: string, level: number) => void) => void} */
  #connect({ gate, level, place, draw }, report) {
    const about = { type: "range", min: 0, max: 1, step: 0.05, "aria-label": `The ${gate} gate` };
    const slider = this.#sliders.get(gate) ?? this.element.appendChild(el("input", about));
    this.#sliders.set(gate, slider);
    slider.style.cssText = place;
    if (this.#moving.has(gate) || slider.matches(":active")) draw(slider.valueAsNumber);
    else slider.value = `${level}`;
    slider.oninput = () => {
      this.#moving.add(gate);
      draw(slider.valueAsNumber);
      clearTimeout(slider.timer);
      slider.timer = setTimeout(() => {
        this.#moving.delete(gate);
        report(gate, slider.valueAsNumber);
      }, REST_MILLISECONDS);
    };
  }
}
