import { clamp, el } from "./dom.js";

// A matrix as Python packs it: a byte a cell, from `low` to `high`.
export class Grid {
  constructor(packed, scales) {
    Object.assign(this, packed);
    const text = atob(packed.bytes);
    this.levels = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) this.levels[i] = text.charCodeAt(i);
    this.stops = packed.low < 0 ? scales.signed : scales.weight;
    this.colours = palette(this.stops);
  }

  row(index) {
    return this.levels.subarray(index * this.columns, (index + 1) * this.columns);
  }

  // The column of a row's largest value.
  peak(index) {
    const row = this.row(index);
    return row.indexOf(Math.max(...row));
  }

  value(level) {
    return this.low + (level / 255) * (this.high - this.low);
  }

  // One pixel a cell; the style sheet scales it up.
  paint(canvas = el("canvas"), levels = this.levels, columns = this.columns) {
    const rows = Math.ceil(levels.length / columns);
    if (canvas.width !== columns || canvas.height !== rows)
      [canvas.width, canvas.height] = [columns, rows];
    const image = new ImageData(canvas.width, canvas.height);
    const pixels = new Uint32Array(image.data.buffer);
    for (let at = 0; at < levels.length; at++) pixels[at] = this.colours.pixels[levels[at]];
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  }

  legend() {
    const ramp = el("i", { style: `background: linear-gradient(90deg, ${this.stops})` });
    return el(
      "span",
      { class: "legend" },
      String(this.low).replace("-", "−"),
      ramp,
      String(this.high),
    );
  }
}

const palettes = new WeakMap();

// The colour of a value from −1 to 1. One beyond them gets the nearer end's.
export function signedColour(value, scales) {
  const level = Math.round(127.5 * (1 + clamp(value, -1, 1)));
  return palette(scales.signed).names[level];
}

function palette(stops) {
  if (!palettes.has(stops)) {
    const rgb = stops.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
    const colours = Array.from({ length: 256 }, (_, level) => {
      const position = (level / 255) * (rgb.length - 1);
      const index = Math.min(Math.floor(position), rgb.length - 2);
      const mix = (value, c) =>
        Math.round(value + (rgb[index + 1][c] - value) * (position - index));
      return [...rgb[index].map(mix), 255];
    });
    palettes.set(stops, {
      pixels: new Uint32Array(Uint8Array.from(colours.flat()).buffer),
      names: colours.map((colour) => `rgb(${colour.slice(0, 3)})`),
    });
  }
  return palettes.get(stops);
}
