// What the handout and the presenter's screen both draw: a figure with its words.
import { el } from "../../figures/common/dom.js";

/**
 * @typedef {{ title: string, scene: number, typed: boolean }} Preset
 * @typedef {{ text: string, reply: string, right: boolean, shows: Preset | null }} Option
 * @typedef {object} Step
 * @property {string} name
 * @property {string} title
 * @property {string} explanation
 * @property {Preset[]} presets
 * @property {string} question
 * @property {Option[]} options
 * @typedef {{ name: string, title: string, steps: Step[] }} Lesson
 * @typedef {object} Scene
 * @property {string} script
 * @property {any} data
 * @property {string} caption
 * @property {[string, string][]} outputs
 * @property {string[]} notices
 */

/** @param {number} index */
export const letter = (index) => el("span", { class: "letter" }, String.fromCharCode(65 + index));

/**
 * An element that holds a lesson's words, which `course/markdown.py` has made safe.
 * @type {(name: string, innerHTML: string) => HTMLElement}
 */
export const prose = (name, innerHTML) =>
  Object.assign(el(name, { class: "prose" }), { innerHTML });

/** @type {(label: unknown, onclick: () => unknown, pressed?: boolean) => HTMLElement} */
export const pill = (label, onclick, pressed) =>
  el("button", { class: "pill", onclick, "aria-pressed": pressed?.toString() }, label);

// Shows one scene at a time. If several are on their way, the last one that was asked for wins.
export class Stage {
  element = el("div", { class: "scene" });
  asked = 0;
  /** @type {unknown} */
  unmount = null;

  /**
   * @param {(script: string) => string} addressOf a figure's script
   * @param {(holder: HTMLElement, scene: Scene) => object} adjust gives changes to the figure's data
   */
  constructor(addressOf, adjust = () => ({})) {
    this.addressOf = addressOf;
    this.adjust = adjust;
  }

  /** @param {Node[]} content */
  replace(...content) {
    this.asked++;
    if (typeof this.unmount === "function") this.unmount();
    this.unmount = null;
    this.element.replaceChildren(...content);
    this.element.ariaBusy = "false";
  }

  /** @param {Scene | Promise<Scene>} coming */
  async show(coming) {
    const turn = ++this.asked;
    this.element.ariaBusy = "true";
    /** @type {Scene} */
    let scene;
    /** @type {(part: object) => Promise<unknown>} */
    let mount;
    try {
      scene = await coming;
      mount = (await import(this.addressOf(scene.script))).default;
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      if (turn === this.asked) this.replace(el("p", { class: "scene-notice failed" }, message));
      return;
    }
    if (turn === this.asked) await this.draw(scene, mount);
  }

  /** @type {(scene: Scene, mount: (part: object) => Promise<unknown>) => Promise<void>} */
  async draw(scene, mount) {
    const outputs = scene.outputs.map(([title, text]) =>
      el("div", {}, el("small", {}, title), el("b", {}, text)),
    );
    const holder = el("div", { class: "scene-figure" });
    this.replace(
      el("div", { class: "scene-outputs" }, outputs),
      ...scene.notices.map((notice) => el("p", { class: "scene-notice" }, notice)),
      el("p", { class: "scene-caption", hidden: !scene.caption }, scene.caption),
      holder,
    );
    const data = { ...scene.data, ...this.adjust(holder, scene) };
    const unmount = await mount({ data, parentElement: holder });
    if (holder.isConnected) this.unmount = unmount;
    else if (typeof unmount === "function") unmount();
  }
}
