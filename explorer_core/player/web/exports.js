import { el } from "./dom.js";

const LOOKS =
  "fill fill-opacity stroke stroke-width stroke-dasharray opacity display font-family font-size font-weight text-anchor".split(
    " ",
  );
const PNG_SCALE = 2;
const LARGEST_CANVAS = 16000;

function save(name, blob) {
  const link = el("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

async function toPng(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const scale = Math.min(PNG_SCALE, LARGEST_CANVAS / Math.max(image.width, image.height));
  const canvas = el("canvas", {
    width: Math.round(image.width * scale),
    height: Math.round(image.height * scale),
  });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

// A whole SVG file, in the colours of the theme that `near` stands in.
export function svgFile(near, width, height, ...content) {
  const theme = getComputedStyle(near);
  const paper = el("svg:rect", { width: "100%", height: "100%" });
  paper.style.fill = theme.getPropertyValue("--st-background-color");
  const attributes = {
    width,
    height,
    fill: theme.color,
    "font-family": "sans-serif",
    "font-size": 14,
  };
  return new XMLSerializer().serializeToString(el("svg:svg", attributes, paper, ...content));
}

// An <svg> of the page as a file: what its style sheets said is written into it.
export function snapshot(svg, near) {
  const copy = svg.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((node, index) => {
    const style = getComputedStyle(node);
    for (const name of LOOKS) copies[index].style.setProperty(name, style.getPropertyValue(name));
  });
  const { width, height } = svg.getBoundingClientRect();
  copy.removeAttribute("style");
  copy.setAttribute("width", width);
  copy.setAttribute("height", height);
  return svgFile(near, width, height, copy);
}

// Buttons that save a figure. Pictures are made here; exact numbers come from the server, if any.
export function exportBar(name, makeSvg, askForCsv) {
  const button = (format, onclick) =>
    el(
      "button",
      { title: `Download as ${format}`, "aria-label": `Download as ${format}`, onclick },
      format,
    );
  return el(
    "span",
    { class: "exports" },
    button("SVG", async () =>
      save(`${name}.svg`, new Blob([await makeSvg()], { type: "image/svg+xml" })),
    ),
    button("PNG", async () => save(`${name}.png`, await toPng(await makeSvg()))),
    askForCsv ? button("CSV", askForCsv) : null,
  );
}

// The server's answer to `askForCsv`. A component may be called again with the same data.
export function deliver(csv) {
  if (!csv || window.seq2seqDelivered === csv.id) return;
  window.seq2seqDelivered = csv.id;
  save(csv.name, new Blob(["\ufeff", csv.text], { type: "text/csv" }));
}
