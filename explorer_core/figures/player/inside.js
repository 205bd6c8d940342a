import { el } from "../common/dom.js";
import { morph } from "../common/morph.js";
import { insideCell } from "./inside_cell.js";
import { insideStep } from "./inside_step.js";

// What takes the place of the maps while someone looks inside a cell, or a Transformer's step.
export class Inside {
  // `choice` says whether it is `open`, and on which `row` and `unit`.
  constructor(network, send, choice, onToggle) {
    const { cell } = network.data.network;
    Object.assign(this, { network, send, onToggle, isCell: Boolean(cell) });
    this.exists = network.picture.opens;
    network.element.classList.toggle("closed", !this.exists);
    this.choice = this.exists ? choice : {};
    this.element = el("section", { class: `panel inside ${cell ? "of-cell" : "of-step"}` });
    const onclick = () => this.change({ open: !this.choice.open });
    this.button = this.exists && el("button", { class: "look", onclick });
    this.label();
  }

  label() {
    if (!this.exists) return;
    this.button.textContent = this.choice.open ? "Close" : "Look inside";
    this.button.ariaExpanded = Boolean(this.choice.open);
  }

  change(choice) {
    if (!this.exists) return;
    this.choice = { ...this.choice, ...choice };
    this.label();
    this.onToggle();
  }

  draw() {
    if (!this.choice.open) return;
    if (this.isCell) this.drawCell();
    else this.drawStep();
  }

  drawCell() {
    const parts = insideCell(this.network, this.choice, (choice) => this.change(choice));
    // They keep their shape from step to step, and updating them is quicker than replacing them.
    morph(this.element, el("div", {}, parts));
  }

  drawStep() {
    const { data, scene } = this.network;
    // The lens takes a pass through the model, so it is worked out only when someone looks.
    if (!data.lens && !this.showStep) this.send?.("lens", data.id);
    this.showStep ??= insideStep(this.element, scene, Boolean(this.send));
    this.showStep(Math.max(scene.moment, 0));
  }
}
