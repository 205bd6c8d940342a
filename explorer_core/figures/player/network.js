import { el, quoted, svg } from "../common/dom.js";
import { CHIP } from "../common/shapes.js";
import { BRIDGES } from "./bridges.js";
import { Lane } from "./lane.js";
import { Recurrent } from "./recurrent.js";
import { Stacks } from "./stacks.js";
import { fedAt, GLOSS, isFedBack, outputTokens, sourceTokens } from "./tokens.js";

const LEAST_BRIDGE = { "every step": 58, "first step": 42, attention: 66 };
const ROLES = 136; // the width of the names at the left
const MIXED = 14; // more, where c stands on the bridge too
// Where the token at work may stand in its lane. The decoder's keeps what it wrote in sight.
const IN_SIGHT = { encoder: [0.3, 0.8], decoder: [0.6, 0.8] };
const GLIDE = 0.18; // of the way that is left, in each frame

// What the drawings ask: the moment, the chosen head and its map, and where edits act.
// A moment from 0 up is the decoder's step; the encoder's moments are the numbers below.
class Scene {
  constructor(data, room, lookInside) {
    Object.assign(this, { data, room, lookInside, moment: 0, hovered: {}, head: null, grid: null });
  }

  // A null or an empty name, on either side, stands for every one.
  edits(part, { token, layer, head, cell } = {}) {
    const meets = (theirs, ours) => (theirs ?? "") === "" || (ours ?? "") === "" || theirs === ours;
    return this.data.network.edits.filter(
      (edit) =>
        edit.part === part &&
        meets(edit.layer, layer) &&
        meets(edit.head, head) &&
        meets(edit.cell, cell) &&
        (token === undefined || (edit.tokens?.includes(token) ?? true)),
    );
  }
}

// The model unrolled over its tokens: the encoder above, the decoder below, a bridge between.
export class Network {
  constructor(data, { family, width }, seek, lookInside) {
    const scene = new Scene(data, width - ROLES, lookInside);
    const picture = new (data.network.cell ? Recurrent : Stacks)(data, scene);
    Object.assign(this, { data, scene, picture, top: picture.encoder.height });
    const glossed = data.words.some(({ gloss }) => gloss);
    picture.decoder.height = picture.decoder.tokens + CHIP + 2 + GLOSS * glossed;
    const output = outputTokens(data, picture.decoder.tokens, family, seek);
    const moved = () => this.drawBridge();
    this.encoder = new Lane("encoder", sourceTokens(data, family), picture.encoder, moved);
    this.decoder = new Lane("decoder", output, picture.decoder, moved);
    this.bridge = svg("svg", { class: "bridge" });
    this.lanes = el("div", { class: "lanes" }, this.encoder.frame, this.decoder.frame, this.bridge);
    this.element = el("div", { class: "network" }, this.roles(), this.lanes);
    this.leastHeight =
      this.top +
      LEAST_BRIDGE[data.network.context] +
      picture.decoder.height +
      (data.network.cell && data.attention ? MIXED : 0);
  }

  // The names at the left. An edit's description takes the place of the usual one.
  roles() {
    const { source, encoder, bridge, decoder } = this.picture.roles();
    const role = (title, note, height, ...parts) => {
      const edits = parts.flatMap((part) => this.scene.edits(part)).map(({ label }) => label);
      const said = edits.length ? `✎ ${edits.join("; ")}` : note;
      const style = height ? `flex: 0 0 ${height}px` : "flex: 1 1 0";
      const name = `role ${edits.length ? "edited" : ""} ${height && height < 30 ? "short" : ""}`;
      return el(
        "div",
        { class: name, style, title: said },
        el("b", {}, title),
        el("span", {}, said),
      );
    };
    const { tokens, height } = this.picture.decoder;
    return el(
      "div",
      { class: "roles" },
      role("Source", source, CHIP, "positions"),
      role("Encoder", encoder, this.top - CHIP, "encoder", "encoder feed-forward"),
      role(...bridge, 0, "context", "cross"),
      role("Decoder", decoder, tokens, "decoder", "decoder feed-forward"),
      role("Output", isFedBack(this.data) ? "is fed back" : "not fed back", CHIP),
      height > tokens + CHIP + 2 && el("div", { class: "role gloss" }, "a dictionary's English"),
    );
  }

  // Returns whether anything moved. `spare` is height that the bridge may take.
  layOut(spare) {
    const [room, height] = [this.lanes.clientWidth, this.leastHeight + spare];
    if (room === this.encoder.room && height === this.height) return false;
    [this.height, this.bottom] = [height, height - this.picture.decoder.height];
    this.element.style.setProperty("--network", `${height}px`);
    for (const lane of [this.encoder, this.decoder]) lane.layOut(room);
    return true;
  }

  // Only a `fresh` one is animated: scrolling draws it again and again.
  drawBridge(fresh) {
    const drawn = BRIDGES[this.data.network.context](this);
    this.bridge.replaceChildren(svg("g", { class: fresh ? "fresh" : "" }, drawn));
  }

  // The source token that the encoder's lane should keep in sight.
  focus() {
    const { moment, grid } = this.scene;
    if (moment >= 0 && this.data.attention) return grid.peak(moment);
    return this.picture.where?.(Math.min(moment, -1)).tokens[0] ?? 0;
  }

  draw(moment, gliding) {
    this.scene.moment = moment;
    this.encoder.follow(this.focus(), IN_SIGHT.encoder);
    this.decoder.follow(Math.max(moment, 0) + 1, IN_SIGHT.decoder);
    this.decoder.tokens.reveal(moment);
    this.move(gliding ? GLIDE : 1, true);
    this.light(moment);
  }

  move(share, fresh) {
    this.stopGliding();
    const lanes = [this.encoder, this.decoder];
    const unfinished = lanes.filter((lane) => lane.approach(share));
    for (const lane of lanes) lane.draw(this.scene.moment);
    this.drawBridge(fresh && !unfinished.length);
    if (!unfinished.length) return;
    this.gliding = requestAnimationFrame(() => {
      this.move(share, false);
      this.settle();
    });
  }

  stopGliding() {
    cancelAnimationFrame(this.gliding);
  }

  // Tint the source by what is being read, or by where a step's attention went.
  light(moment) {
    const { grid } = this.scene;
    const row = moment >= 0 && this.data.attention ? grid.row(moment) : null;
    const read = new Set(this.picture.reading(moment));
    this.encoder.tokens.chips.forEach((chip, at) => {
      const share = Math.round(row ? 70 * grid.value(row[at]) : 45 * read.has(at));
      if (chip.share !== share)
        chip.style.backgroundColor = share
          ? `color-mix(in srgb, var(--model) ${share}%, var(--soft))`
          : "";
      chip.share = share;
    });
  }

  hover(hovered, moment) {
    this.scene.hovered = hovered;
    this.encoder.frame.classList.toggle("hovering", hovered.source !== undefined);
    this.light(moment);
  }

  settle() {
    this.encoder.settle();
    this.decoder.settle();
  }

  say(moment) {
    const { source, output, forced } = this.data;
    if (moment < 0) return this.picture.sayEncoding(moment);
    const fed =
      moment || !isFedBack(this.data) ? quoted(fedAt(moment, this.data)) : "a start token";
    const verb = moment < forced ? "is made to write" : "writes";
    const { grid, head } = this.scene;
    const peak = this.data.attention && !head.off ? quoted(source[grid.peak(moment)]) : null;
    return `Fed ${fed}, ${this.picture.sayDecoding(peak)} ${verb} ${quoted(output[moment])}.`;
  }
}
