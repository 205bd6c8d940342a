import { clamp, el, prefersStillness, show, write } from "../common/dom.js";
import { exportRow } from "../common/exports.js";
import { figureOf, laidOut, magnification } from "../common/full_screen.js";
import { isShown, snapshot } from "../common/snapshot.js";
import { Transport } from "../common/transport.js";
import { Inside } from "./inside.js";
import { Maps } from "./maps.js";
import { Network } from "./network.js";
import { candidatesPanel, gatesPanel } from "./panels.js";

const [LEAST_HEIGHT, USUAL_HEIGHT, MOST_HEIGHT, MOST_SPARE] = [150, 250, 460, 50];
const MOST_SQUEEZED = 16; // what attention's lines give up, under tall cards
const FULL_SCREEN = { size: [914, 500], mostSpare: 110 };
const STEP_MILLISECONDS = 1000;
const players = new WeakMap();

// Without `send` there is no server: the player only plays.
class Player {
  constructor(data, send, place, previous) {
    Object.assign(this, { data, send, hovered: {} });
    const stood = previous?.dispose();
    const seek = (moment) => this.transport.seek(moment);
    this.network = new Network(data, place, seek, (moment, row) => {
      seek(moment);
      this.inside.change({ open: true, row });
    });
    const { picture } = this.network;
    const sameModel = previous?.data.model === data.model;
    const [row, unit] = data.look ? data.look.split(".").map(Number) : [];
    const open = previous?.inside.choice.open ?? Boolean(data.look);
    const choice = sameModel ? previous.inside.choice : { open, row, unit };
    this.inside = new Inside(this.network, send, choice, () => this.draw(this.transport.step));
    this.transport = new Transport(data.output.length, (moment) => this.draw(moment), {
      speed: stood?.speed,
      first: -picture.lead,
      countBefore: (moment) => picture.count(moment),
      milliseconds: (moment) => (moment < 0 ? picture.milliseconds(moment) : STEP_MILLISECONDS),
    });
    this.maps = new Maps(data, send, picture, {
      // While the encoder reads, a head has nothing to show.
      onChoice: () => this.transport.step < 0 && seek(data.output.length - 1),
      onHead: () => this.showHead(),
      onCell: (step, at) => this.hover(step, at),
    });
    this.parts = [candidatesPanel(data, send && ((step, rank) => send("force", [step, rank])))];
    if (data.gates.length) this.parts.unshift(gatesPanel(data, picture));
    this.element = this.build();

    const keepsHead =
      sameModel &&
      previous.maps.awaited === undefined &&
      previous.data.attention?.opening === data.attention?.opening &&
      data.attention?.maps[previous.maps.index];
    this.opening = keepsHead ? previous.maps.index : data.attention?.opening;
    // An edit leaves the input as it was: stay on the step, so that its effect can be seen there.
    const sameInput =
      sameModel && previous.data.input === data.input && previous.data.forced === data.forced;
    this.stood = sameInput && (previous.data.id === data.id || !data.forced) ? stood : null;
    this.transport.menu.open = previous?.transport.menu.open;
  }

  build() {
    const { data, send, maps, transport, inside } = this;
    [this.narration, this.key] = [el("div", { class: "narration" }), el("div", { class: "key" })];
    const captions = el("div", { class: "captions" }, this.narration, this.key);
    transport.menu.before(...[captions, inside.button].filter(Boolean));
    const onchange = ({ target }) => this.showGlosses(target.checked);
    const glosses = el("input", { type: "checkbox", checked: data.glosses, onchange });
    if (data.words.some(({ gloss }) => gloss)) transport.offer("English glosses", glosses);
    const offer = (title, view, name, parts, options) => {
      const part = { data: { ...data, name }, setTriggerValue: send };
      const enlarged = { size: FULL_SCREEN.size, view };
      const picture = () => this.picture(view, parts);
      transport.offer(title, exportRow(part, picture, { enlarged, ...options }));
    };
    const network = [this.network.element, captions, inside.element];
    offer("The network", "network", "network", network, { what: "the network ", view: null });
    const shown = () => maps.viewAt(transport.step).id;
    if (!data.alone) offer("The map", "maps", data.name, [maps.panel], { view: shown });
    this.panels = el(
      "div",
      { class: "panels" },
      maps.elements,
      this.parts.map((part) => part.element),
      inside.element,
    );
    const attributes = {
      class: `player ${data.glosses ? "" : "no-glosses"} ${data.alone ? "alone" : ""}`,
      style: `--model: ${data.network.colour}`,
      onpointerover: (event) => this.hoverToken(event.target),
      onkeydown: (event) => this.onKey(event),
      onpointerleave: () => this.hover(),
    };
    return el("div", attributes, this.network.element, transport.element, this.panels);
  }

  // An SVG file of a view's `parts`. One that is out of sight is brought forward for that instant.
  picture(view, parts) {
    const before = this.view;
    if (view === "maps" ? isShown(parts[0]) : before !== "maps") return snapshot(parts);
    this.bringForward(view);
    this.draw(this.transport.step);
    const file = snapshot(parts);
    this.bringForward(before);
    this.draw(this.transport.step);
    return file;
  }

  bringForward(view) {
    this.view = view;
    this.element.classList.toggle("of-maps", view === "maps");
  }

  start(page) {
    const { step, forced, output } = this.data;
    this.fit(page);
    this.maps.enlarge(this.opening);
    const linked = Number.isInteger(step) ? { step, playing: false } : null;
    this.transport.begin(
      0 < forced && forced < output.length ? forced - 1 : this.transport.first,
      this.stood ?? linked,
    );
    if (!this.data.alone) window.seq2seqPlayer = this;
    const refit = () => {
      cancelAnimationFrame(this.refit);
      this.refit = requestAnimationFrame(() => this.fit(page) && this.draw(this.transport.step));
    };
    const figure = figureOf(this.element);
    this.watchers = [new ResizeObserver(refit), new MutationObserver(refit)];
    for (const box of [page, document.body, figure]) this.watchers[0].observe(box);
    this.watchers[1].observe(figure, { attributeFilter: ["data-full-screen"] });
  }

  // End the panels at the fold, however much stands above them. Returns whether anything moved.
  fit(page) {
    const figure = figureOf(this.element);
    const view = figure.dataset.fullScreen;
    this.element.classList.toggle("full", Boolean(view));
    const moved = view !== this.view;
    this.bringForward(view);
    const [height, spare] = view ? this.shareScreen(figure) : this.sharePage(page);
    const before = this.room;
    this.room = height;
    this.element.style.setProperty("--room", `${height}px`);
    return this.network.layOut(spare) || before !== height || moved;
  }

  // The panels' height, and what the network may add to its least. Here they take turns.
  shareScreen(figure) {
    const room = figure.clientHeight - this.transport.element.offsetHeight - 24;
    return [room, clamp(room - this.network.leastHeight, 0, FULL_SCREEN.mostSpare)];
  }

  sharePage(page) {
    const top = laidOut(this.element).top - laidOut(page).top;
    const room =
      innerHeight / magnification() -
      top -
      this.network.leastHeight -
      this.transport.element.offsetHeight -
      14;
    const squeezed = this.data.attention ? clamp(LEAST_HEIGHT - room, 0, MOST_SQUEEZED) : 0;
    const spare = Math.round(clamp((room - USUAL_HEIGHT) / 2, 0, MOST_SPARE) - squeezed);
    const most = this.data.alone ? USUAL_HEIGHT : MOST_HEIGHT;
    return [Math.floor(clamp(room - spare, LEAST_HEIGHT, most)), spare];
  }

  dispose() {
    for (const watcher of this.watchers) watcher.disconnect();
    this.network.stopGliding();
    cancelAnimationFrame(this.refit);
    if (window.seq2seqPlayer === this) delete window.seq2seqPlayer;
    return this.transport.dispose();
  }

  // As a link writes it, with null for what the link should leave out.
  standing() {
    const [{ step, playing }, { head }] = [this.transport, this.maps];
    const { open, row = 0, unit } = this.inside.choice;
    const named = head && (head.layer === undefined ? "mean" : `${head.layer}.${head.head}`);
    return {
      step: playing && step < 0 ? null : step,
      look: open ? [row, unit].filter(Number.isInteger).join(".") : null,
      ...(head && { head: named }),
    };
  }

  onKey(event) {
    if (event.key === "Escape") return this.inside.change({ open: false });
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const count = this.data.attention?.maps.length;
    if (!move || this.data.alone || !(count > 1) || event.target.matches("select")) return;
    event.preventDefault();
    this.maps.choose((this.maps.index + move + count) % count);
  }

  showGlosses(shown) {
    this.data.glosses = shown;
    this.element.classList.toggle("no-glosses", !shown);
    this.draw(this.transport.step);
    this.send?.("glosses", shown);
  }

  showHead() {
    const { scene, picture } = this.network;
    Object.assign(scene, { head: this.maps.head, grid: this.maps.grid });
    const unsure =
      this.data.words.some((word) => word.unsure) &&
      el("span", { class: "unsure" }, "the model was unsure");
    const glossed =
      this.data.words.some((word) => word.gloss) &&
      el("span", { class: "gloss" }, "The English is a dictionary's, not the model's.");
    this.key.replaceChildren(el("div", {}, picture.key(), unsure, glossed));
    if (this.watchers) this.draw(this.transport.step); // `start` draws when it knows the step
  }

  draw(moment) {
    const open = Boolean(this.inside.choice.open) && this.view !== "maps";
    this.element.classList.toggle("playing", this.transport.playing);
    this.element.style.setProperty("--speed", this.transport.speed);
    this.element.classList.toggle("looking", open);
    this.network.draw(moment, this.transport.playing && !prefersStillness());
    this.narration.title = this.network.say(moment);
    write(this.narration, this.narration.title);
    this.inside.draw();
    const scrollMap = open || this.data.alone ? null : this.drawPanels(moment);
    // Last, and all together, because scrolling needs the layout that the changes above leave.
    this.network.settle();
    scrollMap?.();
    return `${this.narration.title} ${scrollMap ? this.maps.readout.title : ""}`;
  }

  drawPanels(moment) {
    for (const part of this.parts) part.draw(moment);
    return this.maps.draw(moment, this.hovered);
  }

  hoverToken(target) {
    const { step, source } = target.closest("[data-step], [data-source]")?.dataset ?? {};
    this.hover(step && Number(step), source && Number(source));
  }

  // Without attention, the map's columns are c's units and not the source's tokens.
  hover(step, column) {
    const { attention } = this.data;
    const source = attention || step === undefined ? column : undefined;
    const moment = this.transport.step;
    this.hovered = { step, source: attention ? source : undefined };
    this.maps.cover(moment, this.hovered);
    for (const node of this.element.querySelectorAll("[data-step], [data-source]")) {
      node.classList.toggle(
        "hovered",
        node.dataset.step === String(step) || node.dataset.source === String(source),
      );
    }
    const shown = step !== undefined && step <= moment ? step : moment;
    this.network.hover(this.hovered, shown);
    this.maps.describe(shown, attention || step !== undefined ? column : undefined);
  }
}

export default function mountPlayer({ data, parentElement, setTriggerValue, page }) {
  const host = parentElement.host ?? parentElement;
  const family = getComputedStyle(host).getPropertyValue("--st-font");
  const place = { family, width: host.clientWidth };
  const player = new Player(data, setTriggerValue, place, players.get(parentElement));
  players.set(parentElement, player);
  show(parentElement, player.element);
  player.start(page ?? document.body);
  return () => player.dispose();
}
