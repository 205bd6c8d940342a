import { clamp, el, prefersStillness, svg, write } from "./dom.js";
import { cameByTab } from "./keys.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4];
const ICONS = {
  back: "M11 3v10L4 8z",
  play: "M4 2v12l10-6z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  next: "M5 3v10l7-5z",
  more: "M1 6.5h3v3H1zM6.5 6.5h3v3h-3zM12 6.5h3v3h-3z",
};
const OWNS_KEYS =
  "input, textarea, select, [role=slider], [role=tab], [role=radiogroup], [role=dialog], [role=menu]";
const TAKES_SPACES =
  "textarea, select, input:not([type=range], [type=checkbox], [type=radio]), [role=dialog], [role=menu]";
const PRESSED_BY_SPACE = "button, summary, [role=button], [type=checkbox], [type=radio]";
const icon = (name) => svg("svg", { viewBox: "0 0 16 16" }, svg("path", { d: ICONS[name] }));

// Play, pause, step, scrub and speed, by mouse or keyboard. Calls `draw(step)` on every move,
// which returns the step's caption. That is announced, except while playing, when it would lag.
// The timeline may begin at a `first` below step 0; `countBefore` names those moments.
export class Transport {
  constructor(steps, draw, { speed = 1, first = 0, countBefore, milliseconds = () => 650 }) {
    Object.assign(this, {
      steps,
      draw,
      speed,
      first,
      countBefore,
      milliseconds,
      step: first,
      playing: false,
    });
    const button = (name, label, onclick) =>
      el("button", { "aria-label": label, title: label, onclick }, icon(name));
    this.toggle = button("play", "Play", () => (this.playing ? this.pause() : this.play()));
    this.toggle.className = "toggle";
    this.slider = el("input", {
      type: "range",
      min: first,
      max: steps - 1,
      "aria-label": "Step",
      oninput: () => this.seek(Number(this.slider.value)),
    });
    this.counter = el("span", { class: "counter" });
    this.announcement = el("span", { class: "announcement", role: "status" });
    this.element = el(
      "div",
      { class: "transport" },
      button("back", "Previous step", () => this.seek(this.step - 1)),
      this.toggle,
      button("next", "Next step", () => this.seek(this.step + 1)),
      this.slider,
      this.counter,
      this.buildMenu(),
      this.announcement,
    );
    this.listeners = new AbortController();
    const { signal } = this.listeners;
    document.addEventListener("keydown", (event) => this.key(event), { signal });
    const press = (event) => event.composedPath().includes(this.menu) || this.closeMenu();
    document.addEventListener("pointerdown", press, { signal });
  }

  buildMenu() {
    const label = "Full screen, speed and downloads";
    this.menu = el(
      "details",
      { class: "menu" },
      el("summary", { "aria-label": label, title: label }, icon("more")),
      el("div", { onclick: ({ target }) => target.closest(".enlarge") && this.closeMenu() }),
    );
    const speeds = el(
      "select",
      { onchange: () => Object.assign(this, { speed: Number(speeds.value) }) },
      SPEEDS.map((value) => el("option", { value, selected: value === this.speed }, `${value}×`)),
    );
    this.offer("Speed", speeds);
    return this.menu;
  }

  // Adds a line to the menu.
  offer(title, control) {
    const row = control.matches("input, select") ? "label" : "div";
    this.menu.lastChild.append(el(row, {}, title, control));
  }

  closeMenu() {
    this.menu.open = false;
  }

  key(event) {
    const target = event.composedPath()[0];
    if (event.key === "Escape") return this.closeMenu();
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === " ") return this.space(event, target);
    if (target !== this.slider && target.closest?.(OWNS_KEYS)) return;
    const to = {
      ArrowLeft: this.step - 1,
      ArrowRight: this.step + 1,
      Home: this.first,
      End: this.steps - 1,
    }[event.key];
    if (to === undefined) return;
    this.seek(to);
    event.preventDefault();
  }

  // A click leaves the focus on its button, which Space must not press again.
  space(event, target) {
    if (target.closest?.(TAKES_SPACES)) return;
    if (cameByTab() && target.closest?.(PRESSED_BY_SPACE)) return;
    event.preventDefault();
    if (!event.repeat) this.toggle.click();
  }

  go(step) {
    this.step = clamp(step, this.first, this.steps - 1);
    this.slider.value = this.step;
    write(
      this.counter,
      this.step < 0 ? this.countBefore(this.step) : `step ${this.step} of 0–${this.steps - 1}`,
    );
    this.slider.ariaValueText = this.counter.textContent;
    return this.draw(this.step);
  }

  seek(step) {
    this.pause();
    const caption = this.go(step);
    write(this.announcement, `${this.counter.textContent}. ${caption}`);
  }

  play() {
    const tick = () => {
      if (this.step === this.steps - 1) return this.pause();
      const advance = () => {
        this.go(this.step + 1);
        tick();
      };
      this.timer = setTimeout(advance, this.milliseconds(this.step) / this.speed);
    };
    this.label(true);
    if (this.step === this.steps - 1) this.go(this.first);
    tick();
  }

  pause() {
    clearTimeout(this.timer);
    this.label(false);
  }

  label(playing) {
    if (this.playing === playing) return;
    this.playing = playing;
    this.toggle.replaceChildren(icon(playing ? "pause" : "play"));
    this.toggle.title = this.toggle.ariaLabel = playing ? "Pause" : "Play";
  }

  // Start a new run at `from`, or carry on where the transport that this one replaces stood.
  begin(from, previous) {
    const still = prefersStillness();
    this.go(previous?.step ?? (still ? this.steps - 1 : from));
    if (previous ? previous.playing : !still) this.play();
  }

  // Returns where it stood, which is the same however often it is called.
  dispose() {
    this.stood ??= { step: this.step, playing: this.playing, speed: this.speed };
    this.pause();
    this.listeners.abort();
    return this.stood;
  }
}
