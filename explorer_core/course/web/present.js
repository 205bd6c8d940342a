// The presenter's screen. It is laid out small and magnified, which enlarges all of its type alike.
import { el } from "../../figures/common/dom.js";
import { ask, repeat } from "./asking.js";
import { letter, pill, prose, Stage } from "./scene.js";

/** @import { Lesson, Preset, Scene, Step } from "./scene.js" */
/** @typedef {Lesson & { opening: string | null, edition: string }} Lecture */
/** @typedef {"join" | "picture" | "animation" | "question" | "tally" | "answer" | "end"} Phase */
/** @typedef {{ step: Step | null, phase: Phase }} Beat */

const [WIDTH, HEIGHT] = [960, 540]; // so 12 px becomes 24 px at 1920 × 1080
const TALLY_PAUSE = 500;
const SCENE_PATIENCE = 120000;
// A player that is given a step stands still there. It rests before its animation and after it.
/** @type {Partial<Record<Phase, number>>} */
const RESTS = { picture: -1e6, question: 1e6, tally: 1e6 };
const NO_ROOM =
  "Phones cannot reach this server. To let them vote, start it with --address 0.0.0.0.";
/** @type {Phase[]} */
const ASKING = ["question", "tally", "answer"];

/**
 * Name this asking of a question. A reload keeps the name, and a new tab is a new lecture.
 * @type {(step: Step, anew?: boolean) => string}
 */
function lectureOf({ name }, anew = false) {
  const key = `seq2seq 1 lecture ${name}`;
  if (anew || !sessionStorage.getItem(key))
    sessionStorage.setItem(key, crypto.getRandomValues(new Uint32Array(4)).join(""));
  return String(sessionStorage.getItem(key));
}

/** @type {(lecture: Lecture) => Beat[]} */
function beatsOf({ steps }) {
  /** @type {(step: Step) => Beat[]} */
  const ofStep = (step) =>
    /** @type {Phase[]} */ (["picture", "animation", ...(step.question ? ASKING : [])]).map(
      (phase) => ({ step, phase }),
    );
  return [{ step: null, phase: "join" }, ...steps.flatMap(ofStep), { step: null, phase: "end" }];
}

/**
 * Plotly is large, so it is fetched as soon as a coming scene is known to need it.
 * @param {Scene} scene
 */
function fetchLibrary({ data }) {
  if (data.library) document.head.append(el("link", { rel: "prefetch", href: data.library }));
}

class Presenter {
  at = 0;
  /** @type {Preset | undefined} */
  preset;
  showing = ""; // which scene is on the stage
  isAnnounced = false; // whether the server knows of this beat
  tally = { counts: /** @type {number[]} */ ([]), revealed: false };
  problem = "";
  joinAt = "";
  /** @type {Map<string, Promise<Scene>>} */
  scenes = new Map();
  heading = el("h1");
  count = el("div", { class: "count", role: "status" });
  options = el("div", { class: "tally" });
  presets = el("div", { class: "pills presets" });
  poster = el("div", { class: "poster" });
  field = el("input", { placeholder: "Type an input", "aria-label": "An input of the class's" });

  /** @param {Lecture} lecture */
  constructor(lecture) {
    this.lecture = lecture;
    this.beats = beatsOf(lecture);
    this.stage = new Stage(
      (script) => new URL(`lecture-script-${script}.js`, location.href).href,
      (holder, scene) => this.fit(holder, scene),
    );
    this.again = pill("Vote again", () => this.voteAgain());
    this.element = el(
      "div",
      { class: "slide" },
      el("header", {}, this.heading, this.count),
      this.stage.element,
      this.poster,
      this.options,
      this.footer(),
    );
    this.hurry = repeat(() => this.exchange(), TALLY_PAUSE);
    this.drawPoster();
  }

  get beat() {
    return this.beats[this.at];
  }

  footer() {
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.field.blur();
      this.play(this.preset);
    };
    const fullScreen = () =>
      document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen();
    return el(
      "footer",
      { class: "pills" },
      this.presets,
      el("form", { onsubmit }, this.field),
      this.again,
      pill("Join", () => this.element.classList.toggle("joining")),
      pill("Full screen", fullScreen),
      Object.assign(
        pill("◀", () => this.move(-1)),
        { ariaLabel: "Back (PageUp)" },
      ),
      Object.assign(
        pill("▶", () => this.move(1)),
        { ariaLabel: "On (PageDown)" },
      ),
    );
  }

  async drawPoster() {
    const csv = el("a", { class: "pill", href: "lecture-votes.csv" }, "Download the votes");
    const query = new URLSearchParams({ at: location.origin + location.pathname });
    const join = await ask(`lecture-join?${query}`).catch(() => null);
    this.joinAt = join?.address.replace("http://", "") ?? "";
    const code = join && el("img", { src: join.code, alt: `A QR code for ${join.address}` });
    const words = el(
      "div",
      {},
      el("p", {}, join ? ["Vote at ", el("b", {}, this.joinAt)] : NO_ROOM),
      el("p", { class: "keys" }, "PageDown goes on, and PageUp goes back."),
      csv,
    );
    this.poster.replaceChildren(...[code, words].filter(Boolean));
    this.drawTally();
  }

  /** @type {(holder: HTMLElement, scene: Scene) => object} */
  fit(holder, { script, data }) {
    holder.dataset.fullScreen = data.alone === false ? "maps" : "network";
    holder.style.setProperty("--stage", `${holder.clientHeight}px`);
    const rest = script === "player" && !this.isPlayed && RESTS[this.beat.phase];
    return { height: holder.clientHeight, ...(rest && { step: data.step ?? rest }) };
  }

  // Whether the presenter has picked a preset or typed an input, which plays at once.
  get isPlayed() {
    return this.preset !== this.beat.step?.presets[0] || this.field.value.trim() !== "";
  }

  /** @type {(preset: Preset, text?: string) => Promise<Scene>} */
  scene({ scene, typed }, text = "") {
    const { name, edition } = this.lecture;
    const wanted = { lesson: name, edition, scene, text: typed ? text : "" };
    const key = JSON.stringify(wanted);
    const coming = this.scenes.get(key) ?? ask("lecture-scene", wanted, SCENE_PATIENCE);
    this.scenes.set(key, coming);
    coming.then(fetchLibrary, () => this.scenes.delete(key));
    return coming;
  }

  /** @type {(preset: Preset | undefined, keep?: boolean) => Promise<void>} */
  async play(preset, keep = false) {
    const { step, phase } = this.beat;
    this.preset = preset;
    const answer = phase === "answer" ? step?.options.find(({ right }) => right)?.shows : null;
    const isNew = answer && !step?.presets.some(({ scene }) => scene === answer.scene);
    const offered = [...(step?.presets ?? []), ...(isNew ? [answer] : [])];
    const buttons = offered.map((one) =>
      pill(one.title, () => this.play(one), one.scene === preset?.scene),
    );
    this.presets.replaceChildren(...(buttons.length > 1 ? buttons : []));
    this.field.hidden = !preset?.typed;
    const wanted = JSON.stringify([step?.name, preset?.scene, this.field.value.trim()]);
    if (keep && wanted === this.showing) return;
    this.showing = wanted;
    if (preset) await this.stage.show(this.scene(preset, this.field.value.trim()));
    else this.stage.replace(prose("div", step?.explanation ?? ""));
  }

  // Whether the figure on the stage has an animation that waits to be played.
  async canPlay() {
    const scene = this.preset && (await this.scene(this.preset).catch(() => null));
    return scene?.script === "player" && scene.data.step === null && !this.isPlayed;
  }

  /** @param {number} by */
  async move(by) {
    let to = this.at + by;
    const [from, skips] = [this.at, this.beats[to]?.phase === "animation"];
    if (skips && (by < 0 || !(await this.canPlay()))) to += by;
    if (from === this.at && this.beats[to]) await this.go(to);
  }

  /** @param {number} to */
  async go(to) {
    const before = this.beat;
    this.at = to;
    const { step, phase } = this.beat;
    history.replaceState(null, "", `#${step?.name.split(".")[1] ?? ""}/${phase}`);
    this.element.className = `slide at-${phase}`;
    const isAsking = step && ASKING.includes(phase);
    this.heading.replaceChildren(
      isAsking ? prose("span", step.question) : (step?.title ?? this.lecture.title),
    );
    if (step !== before.step) this.tally = { counts: [], revealed: false };
    this.isAnnounced = false;
    this.hurry();
    this.drawTally();

    const answer = step?.options.find(({ right }) => right)?.shows;
    const startsAnew = step !== before.step || [phase, before.phase].includes("answer");
    if (startsAnew) this.field.value = "";
    const preset = (phase === "answer" && answer) || (startsAnew ? step?.presets[0] : this.preset);
    // The options take room from the picture, so it is drawn again when they come or go.
    const hasSameRoom = ASKING.includes(phase) === ASKING.includes(before.phase);
    const keep = hasSameRoom && phase !== "animation" && phase !== "picture";
    await this.play(preset, keep);
    const next = this.beats.slice(to).find((beat) => beat.step !== step)?.step?.presets[0];
    for (const soon of [answer, next]) if (soon) this.scene(soon);
  }

  voteAgain() {
    const { step } = this.beat;
    if (!step) return;
    lectureOf(step, true);
    this.tally = { counts: [], revealed: false };
    this.go(this.beats.findIndex((beat) => beat.step === step && beat.phase === "question"));
  }

  // Tell the server of a new beat, or else ask it for the tally.
  async exchange() {
    const [at, { step, phase }] = [this.at, this.beat];
    const asked = step && ASKING.includes(phase) && { step: step.name, lecture: lectureOf(step) };
    if (this.isAnnounced && !asked) return;
    const announce = !this.isAnnounced;
    this.isAnnounced = true;
    const { name, edition } = this.lecture;
    const sent = { lesson: name, edition, ...asked, announce, reveal: phase === "answer" };
    try {
      const tally = await ask("lecture-poll", sent);
      if (at === this.at && tally) this.tally = tally;
      this.problem = "";
    } catch (error) {
      if (announce) this.isAnnounced = false;
      this.problem = /** @type {Error} */ (error).message;
    }
    this.drawTally();
  }

  drawTally() {
    const [{ step, phase }, { counts, revealed }] = [this.beat, this.tally];
    const isAsking = ASKING.includes(phase);
    const total = counts.reduce((a, b) => a + b, 0);
    const said = JSON.stringify([this.at, this.tally, this.problem, this.joinAt]);
    if (said === this.options.dataset.said) return;
    this.options.dataset.said = said;
    const where = revealed ? "Voting has closed" : this.joinAt;
    this.count.replaceChildren(
      el("b", {}, isAsking && `${total} vote${total === 1 ? "" : "s"}`),
      el("small", {}, this.problem || (isAsking && where)),
    );
    this.again.hidden = !(isAsking && total);
    const hasBars = phase !== "question" && total > 0;
    const options = (isAsking ? (step?.options ?? []) : []).map(({ text, right }, index) => {
      const [votes, isMarked] = [counts[index] ?? 0, phase === "answer" && right];
      return el(
        "div",
        { class: isMarked ? "right" : "", style: `--share: ${hasBars ? votes / total : 0}` },
        isMarked ? el("span", { class: "letter", "aria-label": "Right" }, "✓") : letter(index),
        prose("span", text),
        hasBars && el("b", { class: "votes" }, String(votes)),
      );
    });
    this.options.replaceChildren(...options);
  }
}

function magnify() {
  const scale = Math.min(innerWidth / WIDTH, innerHeight / HEIGHT);
  document.documentElement.style.setProperty("--magnified", String(scale));
}

/** @param {{ data: Lecture, parentElement: HTMLElement }} part */
export default function ({ data, parentElement }) {
  const addressed = decodeURIComponent(location.hash);
  const presenter = new Presenter(data);
  parentElement.append(presenter.element);
  magnify();
  addEventListener("resize", magnify);
  addEventListener("keydown", (event) => {
    const by = { PageDown: 1, PageUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    if (!event.repeat) presenter.move(by);
  });
  const found = [
    presenter.beats.findIndex(
      ({ step, phase }) => addressed === `#${step?.name.split(".")[1] ?? ""}/${phase}`,
    ),
    presenter.beats.findIndex(({ step }) => step?.name === data.opening),
    0,
  ];
  presenter.go(Number(found.find((at) => at >= 0)));
}
