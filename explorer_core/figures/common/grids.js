// @ts-nocheck
import { clamp, el, range, svg } from "./dom.js";

const unpacked = new WeakMap();

// A matrix as Python packs it: a byte a cell, from `low` to `high`. Every heatmap but Plotly's is
// painted by one of these, and so is its legend.
export class Grid {
  static of(packed, scales) {
    if (!unpacked.has(packed)) unpacked.set(packed, new Grid(packed, scales));
    return unpacked.get(packed);
  }

  constructor(packed, scales) {
    [this.rows, this.columns] = [packed.rows, packed.columns];
    [this.low, this.high] = [packed.low, packed.high];
    const text = atob(packed.bytes);
    this.levels = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) this.levels[i] = text.charCodeAt(i);
    this.colours = palette(packed.low < 0 ? scales.signed : scales.weight);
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

  ramp() {
    return this.paint(undefined, Uint8Array.from(range(256)), 256);
  }

  legend() {
    const [low, high] = [this.low, this.high].map((end) => String(end).replace("-", "−"));
    return el("span", { class: "legend" }, low, this.ramp(), high);
  }
}

// A canvas as an SVG image. It is scaled up here, because many programs would blur its cells.
export function canvasImage(small, place) {
  const [width, height] = ["width", "height"].map(
    (side) => small[side] * clamp(Math.ceil(place[side] / small[side]), 1, 2400 / small[side]),
  );
  const large = el("canvas", { width, height });
  const pen = Object.assign(large.getContext("2d"), { imageSmoothingEnabled: false });
  pen.drawImage(small, 0, 0, large.width, large.height);
  const looks = { preserveAspectRatio: "none", style: "image-rendering: pixelated" };
  return svg("image", { ...place, ...looks, href: large.toDataURL() });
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
