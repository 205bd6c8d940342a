// A lesson in one file. It stores nothing, since a course site's frame may forbid that.
import { el } from "../../figures/common/dom.js";
import { pill, prose, Stage } from "./scene.js";

/** @import { Lesson, Preset, Scene } from "./scene.js" */
/** @typedef {Lesson & { scenes: Scene[], scripts: Record<string, string> }} Handout */

const NO_TYPING =
  "The real model computed each of these. Typing an input of your own needs the app, Seq2Seq Explorer.";

class Reader {
  /** @type {Map<number, number[]>} each step's answers, in the order given */
  answers = new Map();
  at = 0;
  parts = {
    steps: el("nav", { class: "pills", "aria-label": "Steps" }),
    words: el("section", { class: "words" }),
    presets: el("div", { class: "pills", role: "group", "aria-label": "Try" }),
    question: el("section", { class: "question" }),
  };

  /** @param {Handout} lesson */
  constructor(lesson) {
    this.lesson = lesson;
    const addresses = Object.entries(lesson.scripts).map(([name, code]) => [
      name,
      URL.createObjectURL(new Blob([code], { type: "text/javascript" })),
    ]);
    const addressOf = Object.fromEntries(addresses);
    this.stage = new Stage((script) => addressOf[script]);
    const { steps, words, presets, question } = this.parts;
    const note = el("p", { class: "note" }, NO_TYPING);
    this.picture = el("section", { class: "shown" }, presets, this.stage.element, note);
    this.content = [
      el("header", {}, el("h1", {}, lesson.title), steps),
      el("div", { class: "step" }, words, this.picture, question),
    ];
  }

  get step() {
    return this.lesson.steps[this.at];
  }

  get picked() {
    return this.answers.get(this.at)?.at(-1);
  }

  /** @param {number} at */
  open(at) {
    this.at = at;
    const { title, explanation, presets, name } = this.step;
    const heading = el("h2", { tabindex: -1 }, `${at + 1}. ${title}`);
    this.parts.words.replaceChildren(heading, prose("div", explanation));
    this.picture.hidden = !presets.length;
    this.ask();
    this.play(this.revealed ?? presets[0]);
    // A frame that was given its content, and no address, has none to change.
    if (location.protocol !== "about:") location.replace(`#${name.split(".")[1]}`);
  }

  get revealed() {
    return this.picked === undefined ? null : this.step.options[this.picked].shows;
  }

  /** @param {Preset | undefined} chosen */
  play(chosen) {
    const { presets } = this.step;
    const isNew = this.revealed && !presets.some(({ scene }) => scene === this.revealed?.scene);
    const buttons = [...presets, ...(isNew && this.revealed ? [this.revealed] : [])].map((one) =>
      pill(one.title, () => this.play(one), one.scene === chosen?.scene),
    );
    refill(this.parts.presets, buttons.length > 1 ? [el("b", {}, "Try"), ...buttons] : []);
    if (chosen) this.stage.show(this.lesson.scenes[chosen.scene]);
    else this.stage.replace();
  }

  /** @param {number} option */
  answer(option) {
    this.answers.set(this.at, [...(this.answers.get(this.at) ?? []), option]);
    this.ask();
    if (this.revealed) this.play(this.revealed);
  }

  /** @param {number} at */
  go(at) {
    this.open(at);
    scrollTo(0, 0);
    this.parts.words.firstChild.focus({ preventScroll: true });
  }

  ask() {
    const [{ question, options }, { at, picked }, { steps }] = [this.step, this, this.lesson];
    const buttons = options.map(({ text }, index) =>
      pill(prose("span", text), () => this.answer(index), index === picked),
    );
    const chosen = picked === undefined ? null : options[picked];
    const reply = chosen && [
      el("b", {}, chosen.right ? "Right. " : "Not so. "),
      prose("div", chosen.reply),
    ];
    const next = pill("Next", () => this.go(at + 1));
    next.classList.add("primary");
    refill(this.parts.question, [
      prose("h3", question),
      el("div", { class: "answers", role: "group", "aria-label": "Your prediction" }, buttons),
      el("div", { class: `reply ${chosen?.right ? "right" : ""}`, role: "status" }, reply),
      el(
        "div",
        { class: "pills" },
        at > 0 && pill("Back", () => this.go(at - 1)),
        at + 1 < steps.length ? next : this.score(),
      ),
    ]);
    const numbers = steps.map(({ title }, index) =>
      Object.assign(
        pill(String(index + 1), () => this.go(index), index === at),
        { title, ariaLabel: `Step ${index + 1}: ${title}` },
      ),
    );
    refill(this.parts.steps, numbers);
  }

  score() {
    const { steps } = this.lesson;
    const right = [...this.answers].filter(([at, [first]]) => steps[at].options[first].right);
    const asked = steps.filter(({ options }) => options.length);
    return asked.length > 0 && `You predicted ${right.length} of ${asked.length} at the first try.`;
  }
}

/**
 * Replace an element's content, and leave the focus on the button in the same place.
 * @type {(parent: HTMLElement, content: Node[]) => void}
 */
function refill(parent, content) {
  const buttons = () => [...parent.querySelectorAll("button")];
  const focused = buttons().indexOf(/** @type {HTMLButtonElement} */ (document.activeElement));
  parent.replaceChildren(...content);
  buttons()[focused]?.focus({ preventScroll: true });
}

/** @param {{ data: Handout, parentElement: HTMLElement }} part */
export default function ({ data, parentElement }) {
  const reader = new Reader(data);
  parentElement.append(...reader.content);
  const addressed = () =>
    data.steps.findIndex(({ name }) => `#${encodeURI(name.split(".")[1])}` === location.hash);
  reader.open(Math.max(addressed(), 0));
  addEventListener("hashchange", () => {
    if (![-1, reader.at].includes(addressed())) reader.open(addressed());
  });
}
