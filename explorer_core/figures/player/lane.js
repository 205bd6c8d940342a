import { clamp, el, svg } from "../common/dom.js";
import { phaseOf } from "../common/shapes.js";

const WIDEST_GAP = 70;
const [SPARE_COLUMNS, KEPT_COLUMNS] = [3, 48]; // on either side of those in sight

// A row of columns that scrolls sideways: tokens as text, over a drawing of the network there.
// A column is drawn once, when it first comes into sight. A step then changes only the phases
// of its shapes and what is drawn over them, because new elements are what makes a frame slow.
export class Lane {
  // `part` has a `height`, a `margin`, `column(at, lane)` for what never changes, and
  // `present(lane)` for the rest, which is drawn again when `state(lane)` gives another string.
  constructor(name, tokens, part, onScroll) {
    Object.assign(this, { tokens, part, drawn: new Map(), scroll: 0, wanted: 0, room: 0 });
    this.canvas = el("div", { class: "drawn" });
    this.present = svg("svg", { class: "present" });
    const layers = [this.canvas, this.present, tokens.element];
    this.sheet = el("div", { style: `height: ${part.height}px` }, layers);
    this.element = el("div", { role: "group", "aria-label": `The ${name}` }, this.sheet);
    this.frame = el("div", { class: `lane ${name}` }, this.element);
    this.element.onscroll = () => {
      if (Math.abs(this.scroll - this.element.scrollLeft) < 1) return;
      this.scroll = this.wanted = this.element.scrollLeft;
      this.draw(this.moment);
      onScroll();
    };
  }

  // Columns spread out to fill the room, if there is any.
  layOut(room) {
    const { margin = 0, narrowest } = this.part;
    const least = this.tokens.widths.map((width) => Math.max(width, narrowest));
    const spare = (room - margin - least.reduce((a, b) => a + b)) / least.length;
    let edge = margin;
    this.centres = least.map((width) => {
      const pitch = width + clamp(spare, 0, WIDEST_GAP);
      edge += pitch;
      return Math.round(edge - pitch / 2);
    });
    [this.room, this.width] = [room, Math.floor(edge)];
    this.sheet.style.width = `${this.width}px`;
    this.element.tabIndex = this.width > room ? 0 : -1;
    this.tokens.place(this.centres);
    this.scroll = this.wanted = this.element.scrollLeft;
    this.drawn.clear();
    this.canvas.replaceChildren();
    this.state = null;
  }

  x(column) {
    return this.centres[column];
  }

  // From the left of what shows.
  onScreen(column) {
    return this.centres[column] - this.scroll;
  }

  // Ask for a column to stand between two shares of the room. `approach` goes there.
  follow(column, [least, most]) {
    const x = this.x(column);
    const wanted = clamp(this.wanted, x - most * this.room, x - least * this.room);
    this.wanted = Math.round(clamp(wanted, 0, Math.max(this.width - this.room, 0)));
  }

  // Covers a share of the way that is left, and returns whether any remains.
  approach(share) {
    const left = this.wanted - this.scroll;
    this.scroll =
      Math.abs(left) < 3
        ? this.wanted
        : this.scroll + Math.sign(left) * Math.ceil(share * Math.abs(left));
    return this.scroll !== this.wanted;
  }

  // Apart from `follow`, because it needs the layout, which is best worked out once a frame.
  settle() {
    if (this.width > this.room) this.element.scrollLeft = this.scroll;
  }

  // The first column in sight and the last, with some to spare.
  sight() {
    const first = this.centres.findIndex((x) => x >= this.scroll) - SPARE_COLUMNS;
    const last = this.centres.findLastIndex((x) => x <= this.scroll + this.room) + SPARE_COLUMNS;
    return [Math.max(first, 0), Math.min(last, this.centres.length - 1)];
  }

  // Each is a picture of its own, so that the browser paints only those that change.
  add(at) {
    const drawing = svg("g", { "data-column": at }, this.part.column(at, this));
    const timed = [...drawing.querySelectorAll("*")].filter((shape) => shape.moments);
    this.drawn.set(at, { timed, node: this.canvas.appendChild(svg("svg", {}, drawing)) });
  }

  draw(moment) {
    this.moment = moment;
    this.frame.classList.toggle("more-before", this.scroll > 4);
    this.frame.classList.toggle("more-after", this.scroll + this.room < this.width - 4);
    const [first, last] = this.sight();
    for (let at = first; at <= last; at++) if (!this.drawn.has(at)) this.add(at);
    for (const [at, { node, timed }] of this.drawn) {
      // Out of sight a phase can wait, unless it is "now", which only one moment may be.
      const inSight = first <= at && at <= last;
      for (const shape of timed) if (inSight || shape.phase === "now") showPhase(shape, moment);
      if (first - KEPT_COLUMNS <= at && at <= last + KEPT_COLUMNS) continue;
      node.remove();
      this.drawn.delete(at);
    }
    const state = this.part.state(this);
    if (state !== this.state) this.present.replaceChildren(svg("g", {}, this.part.present(this)));
    this.state = state;
  }
}

function showPhase(shape, moment) {
  const phase = shape.moments.includes(moment)
    ? "now"
    : phaseOf(Math.min(...shape.moments), moment);
  if (phase === shape.phase) return;
  if (shape.phase) shape.classList.replace(shape.phase, phase);
  else shape.classList.add(phase);
  shape.phase = phase;
}
