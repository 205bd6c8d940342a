import { el, show, visible } from "./dom.js";
import { drawMap } from "./drawings.js";
import { deliver, exportBar } from "./exports.js";
import { Grid } from "./grids.js";
import { heatmap } from "./heatmap.js";
import { candidatesPanel, gatesPanel, outputStrip, panel, sourceStrip } from "./panels.js";
import { MOST_CAPTIONED, thumbnails, tileCover } from "./thumbnails.js";
import { Transport } from "./transport.js";

const [LEAST_HEIGHT, USUAL_HEIGHT] = [235, 322];
const players = new WeakMap();

// Without `send` there is no server: the player only plays.
class Player {
  constructor(data, send, previous) {
    Object.assign(this, { data, send, hovered: {} });
    const { attention } = data;
    const stood = previous?.dispose();
    this.transport = new Transport(data.output.length, (step) => this.draw(step), stood?.speed);
    this.source = sourceStrip(data);
    const output = outputStrip(data, (step) => this.transport.seek(step));
    this.output = output;
    const side = [candidatesPanel(data, send && ((step, rank) => send("force", [step, rank])))];
    if (data.gates.length) side.unshift(gatesPanel(data));
    this.parts = side;
    const picture = () =>
      drawMap(
        this.element,
        `${data.model}: ${this.title}`,
        this.grid,
        data.output,
        attention && data.source,
      );
    this.transport.element.append(
      exportBar("decoding", picture, send && (() => send("csv", this.head ?? 0))),
    );
    this.main = el("div", { class: "main" });
    this.readout = el("footer");
    this.element = el(
      "div",
      {
        class: "player",
        style: `--model: ${data.colour}; --rows: ${data.output.length}; --columns: ${data.source.length}`,
        onpointerover: (event) => this.hoverToken(event.target),
        onkeydown: (event) => this.changeHead(event),
        onpointerleave: () => this.hover(),
      },
      this.source.element,
      output.element,
      this.transport.element,
      el(
        "div",
        { class: "panels" },
        this.main,
        attention?.tiles.length > 1 && this.headsPanel(),
        side.map((part) => part.element),
      ),
    );
    const sameModel = previous?.data.model === data.model;
    this.head =
      sameModel &&
      previous.data.attention?.opening === attention?.opening &&
      attention?.maps[previous.head]
        ? previous.head
        : attention?.opening;
    // An edit leaves the input as it was: stay on the step, so that its effect can be seen there.
    const sameInput =
      sameModel && previous.data.input === data.input && previous.data.forced === data.forced;
    this.stood = sameInput && (previous.data.id === data.id || !data.forced) ? stood : null;
    if (previous?.awaited !== undefined && sameModel) this.head = attention.opening;
  }

  start() {
    this.enlarge(this.head);
    const { step, forced, output } = this.data;
    const linked = Number.isInteger(step) ? { step, playing: false } : null;
    this.transport.begin(
      0 < forced && forced < output.length ? forced - 1 : 0,
      this.stood ?? linked,
    );
    window.seq2seqPlayer = this;
    const page = this.element.getRootNode().host?.closest(".block-container") ?? document.body;
    this.watcher = new ResizeObserver(() => requestAnimationFrame(() => this.fit(page)));
    for (const box of [page, document.body]) this.watcher.observe(box);
  }

  // End the panels at the fold, however much stands above them; with room to spare, leave some.
  fit(page) {
    const top = this.main.getBoundingClientRect().top - page.getBoundingClientRect().top;
    const room = innerHeight - top - 8;
    const height = Math.max(
      LEAST_HEIGHT,
      Math.min(room, USUAL_HEIGHT),
      Math.min(room - 70, 2 * USUAL_HEIGHT),
    );
    this.element.style.setProperty("--room", `${Math.round(height)}px`);
    this.map.follow(this.transport.step);
  }

  dispose() {
    this.watcher.disconnect();
    if (window.seq2seqPlayer === this) delete window.seq2seqPlayer;
    return this.transport.dispose();
  }

  // As a link writes it.
  standing() {
    const { heads, tiles } = this.data.attention ?? {};
    const head =
      tiles &&
      (tiles[this.head] ? `${Math.floor(this.head / heads)}.${this.head % heads}` : "mean");
    return { step: this.transport.step, ...(head && { head, kind: "cross" }) };
  }

  changeHead(event) {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const count = this.data.attention?.maps.length;
    if (!move || !(count > 1) || event.target.matches("select")) return;
    event.preventDefault();
    this.enlarge((this.head + move + count) % count);
  }

  headsPanel() {
    const { attention, scales } = this.data;
    this.tiles = thumbnails(
      attention,
      scales,
      (index) => this.enlarge(index),
      this.send && ((index) => this.send("switch", index)),
    );
    this.coverTiles = tileCover(
      this.tiles.element,
      this.data.output.length,
      this.data.source.length,
    );
    this.mean = el(
      "button",
      { class: "mean", onclick: () => this.enlarge(attention.tiles.length) },
      "Mean of all",
    );
    const title = [el("span", {}, el("b", {}, "Every head"), " click to enlarge"), this.mean];
    return panel(
      attention.tiles.length > MOST_CAPTIONED ? "heads many" : "heads",
      title,
      this.tiles.element,
    );
  }

  enlarge(head) {
    const { attention, context, scales, output, source, fields, readOnce } = this.data;
    if (attention && !attention.maps[head]) {
      this.awaited = head;
      return this.send("need", head);
    }
    this.head = head;
    const packed = attention ? attention.maps[head] : context;
    this.grid = new Grid(packed === "tile" ? attention.tiles[head].grid : packed, scales);
    this.map = heatmap(
      this.grid,
      output,
      attention && source,
      attention ? fields : [],
      (step, at) => this.hover(step, at),
    );
    const name =
      attention?.tiles.length > 1 ? ` ${attention.tiles[head]?.name ?? "mean of all heads"}` : "";
    this.title = attention ? `Cross-attention${name}` : "Context vector c";
    const note = attention
      ? attention.tiles[head]?.off
        ? " (switched off)"
        : ""
      : readOnce
        ? " read once, as the first state"
        : " the same at every step";
    const title = el("span", {}, el("b", {}, this.title), note);
    this.main.replaceChildren(
      panel("map", [title, this.grid.legend()], this.map.element, this.readout),
    );
    this.tiles?.mark(head);
    this.mean?.classList.toggle("chosen", head === attention.tiles.length);
    this.tokens = [...this.element.querySelectorAll("[data-step], [data-source]")];
    this.draw(this.transport.step);
  }

  cover() {
    this.map.cover(this.transport.step, this.hovered);
    this.coverTiles?.(this.transport.step, this.hovered);
  }

  draw(step) {
    this.cover();
    for (const node of this.tokens) {
      if (!node.dataset.step) continue;
      node.classList.toggle("future", Number(node.dataset.step) > step);
      node.classList.toggle("now", Number(node.dataset.step) === step);
    }
    for (const part of this.parts) part.draw(step);
    if (this.data.attention) this.source.light(this.grid, step);
    this.describe(step);
    // Last, and all together, because scrolling needs the layout that the changes above leave.
    for (const part of [this.output, this.source, this.map]) part.follow(step);
  }

  hoverToken(target) {
    const { step, source } = target.closest("[data-step], [data-source]")?.dataset ?? {};
    this.hover(step && Number(step), source && Number(source));
  }

  hover(step, column) {
    const source = this.data.attention || step === undefined ? column : undefined;
    this.hovered = { step, source: this.data.attention ? source : undefined };
    this.cover();
    for (const node of this.tokens) {
      node.classList.toggle(
        "hovered",
        node.dataset.step === String(step) || node.dataset.source === String(source),
      );
    }
    const shown = step !== undefined && step <= this.transport.step ? step : this.transport.step;
    if (this.data.attention) this.source.light(this.grid, shown);
    this.describe(shown, this.data.attention ? source : step === undefined ? undefined : column);
  }

  // The sentence under the map: about the hovered cell, or else the step's largest weight.
  describe(step, column) {
    const { attention, source, output } = this.data;
    const row = this.grid.row(step);
    const at = column ?? row.indexOf(Math.max(...row));
    const [value, written] = [this.grid.value(row[at]).toFixed(2), visible(output[step])];
    if (attention)
      this.readout.textContent = `To write “${written}”, weight ${value} went to “${visible(source[at])}” (source token ${at}).`;
    else if (column !== undefined) this.readout.textContent = `Unit ${at} of c is ${value}.`;
    else if (this.data.readOnce && step)
      this.readout.textContent = `To write “${written}”, the decoder has only what its own state kept.`;
    else
      this.readout.textContent = `No attention: to write “${written}”, the decoder has only these ${row.length} numbers.`;
  }
}

export default function mountPlayer({ data, parentElement, setTriggerValue }) {
  const player = new Player(data, setTriggerValue, players.get(parentElement));
  players.set(parentElement, player);
  show(parentElement, player.element);
  player.start();
  deliver(data.csv);
  return () => player.dispose();
}
