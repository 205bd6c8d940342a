import { el } from "./dom.js";

const STEP_MILLISECONDS = 650;
const SPEEDS = [0.25, 0.5, 1, 2, 4];
const ICONS = {
  first: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M11 3v10L4 8z",
  play: "M4 2v12l10-6z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  next: "M5 3v10l7-5z",
  last: "M11 3h2v10h-2zM3 3v10l7-5z",
};
const icon = (name) => el("svg:svg", { viewBox: "0 0 16 16" }, el("svg:path", { d: ICONS[name] }));

// Play, pause, step, scrub and speed, by mouse or keyboard. Calls `draw(step)` on every move.
export class Transport {
  constructor(steps, draw, speed = 1) {
    Object.assign(this, { steps, draw, speed, step: 0, timer: null });
    const button = (name, label, onclick) =>
      el("button", { "aria-label": label, title: label, onclick }, icon(name));
    this.toggle = button("play", "Play", () => (this.timer ? this.pause() : this.play()));
    this.toggle.className = "toggle";
    this.slider = el("input", {
      type: "range",
      min: 0,
      max: steps - 1,
      "aria-label": "Step",
      oninput: () => this.seek(Number(this.slider.value)),
    });
    this.counter = el("span", { class: "counter" });
    const speeds = el(
      "select",
      { "aria-label": "Speed", onchange: () => (this.speed = Number(speeds.value)) },
      SPEEDS.map((value) => el("option", { value, selected: value === speed }, `${value}×`)),
    );
    this.element = el(
      "div",
      { class: "transport" },
      button("first", "First step", () => this.seek(0)),
      button("back", "Previous step", () => this.seek(this.step - 1)),
      this.toggle,
      button("next", "Next step", () => this.seek(this.step + 1)),
      button("last", "Last step", () => this.seek(steps - 1)),
      this.slider,
      this.counter,
      speeds,
    );
    this.onKey = (event) => this.key(event);
    document.addEventListener("keydown", this.onKey);
  }

  key(event) {
    const target = event.composedPath()[0];
    const ownsKeys =
      "input, textarea, select, [role=slider], [role=tab], [role=radiogroup], [role=dialog], [role=menu]";
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const typing = target !== this.slider && target.closest?.(ownsKeys);
    if (typing) return;
    const to = {
      ArrowLeft: this.step - 1,
      ArrowRight: this.step + 1,
      Home: 0,
      End: this.steps - 1,
    }[event.key];
    if (to !== undefined) this.seek(to);
    else if (event.key === " " && !target.closest?.("button, a, summary")) this.toggle.click();
    else return;
    event.preventDefault();
  }

  go(step) {
    this.step = Math.max(0, Math.min(step, this.steps - 1));
    this.slider.value = this.step;
    this.counter.textContent = `step ${this.step} of 0–${this.steps - 1}`;
    this.draw(this.step);
  }

  seek(step) {
    this.pause();
    this.go(step);
  }

  play() {
    if (this.step === this.steps - 1) this.go(0);
    const tick = () => {
      if (this.step === this.steps - 1) return this.pause();
      this.timer = setTimeout(() => {
        this.go(this.step + 1);
        tick();
      }, STEP_MILLISECONDS / this.speed);
    };
    this.label("pause", "Pause");
    tick();
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.label("play", "Play");
  }

  label(name, text) {
    if (this.toggle.title === text) return;
    this.toggle.replaceChildren(icon(name));
    this.toggle.title = this.toggle.ariaLabel = text;
  }

  // Start a new run from `first`, or carry on where the transport that this one replaces stood.
  begin(first, previous) {
    this.go(previous ? previous.step : first);
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (previous ? previous.playing : !still) this.play();
    else if (!previous) this.go(this.steps - 1);
  }

  // Returns where it stood.
  dispose() {
    const stood = { step: this.step, playing: this.timer !== null, speed: this.speed };
    this.pause();
    document.removeEventListener("keydown", this.onKey);
    return stood;
  }
}
