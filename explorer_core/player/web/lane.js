import { clamp, el, range, svg } from "./dom.js";

const WIDEST_GAP = 70;
const SPARE_COLUMNS = 3;

// A row of columns that scrolls sideways: tokens as text, over a drawing of the network there.
// Only the columns in sight are drawn, and only when their state has changed.
export class Lane {
  // `part` has a `height`, a `margin`, `state(column)` as a string, and `draw(column, lane)`.
  constructor(name, tokens, part, onScroll) {
    Object.assign(this, { tokens, part, drawn: new Map(), scroll: 0, wanted: 0, room: 0 });
    this.canvas = el("div", { class: "drawn" });
    this.sheet = el("div", { style: `height: ${part.height}px` }, this.canvas, tokens.element);
    this.element = el("div", { tabindex: -1 }, this.sheet);
    this.frame = el("div", { class: `lane ${name}` }, this.element);
    this.element.onscroll = () => {
      if (Math.abs(this.scroll - this.element.scrollLeft) < 1) return;
      this.scroll = this.wanted = this.element.scrollLeft;
      this.draw();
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
    this.tokens.place(this.centres);
    this.scroll = this.wanted = this.element.scrollLeft;
    this.drawn.clear();
    this.canvas.replaceChildren();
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

  draw() {
    const first = this.centres.findIndex((x) => x >= this.scroll) - SPARE_COLUMNS;
    const last = this.centres.findLastIndex((x) => x <= this.scroll + this.room) + SPARE_COLUMNS;
    const inSight = range(this.centres.length).slice(Math.max(first, 0), last + 1);
    this.frame.classList.toggle("more-before", this.scroll > 4);
    this.frame.classList.toggle("more-after", this.scroll + this.room < this.width - 4);
    const kept = new Map();
    for (const column of inSight) {
      const [state, before] = [this.part.state(column), this.drawn.get(column)];
      if (before?.state === state) {
        kept.set(column, before);
        this.drawn.delete(column);
        continue;
      }
      // Each is a picture of its own, so that the browser paints only those that change.
      const size = { width: this.width, height: this.part.height };
      const drawing = svg("g", { "data-column": column }, this.part.draw(column, this));
      const node = svg("svg", size, drawing);
      kept.set(column, { state, node: this.canvas.appendChild(node) });
    }
    for (const { node } of this.drawn.values()) node.remove();
    this.drawn = kept;
  }
}
