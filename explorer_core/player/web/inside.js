import { el, patch } from "./dom.js";
import { insideCell } from "./inside_cell.js";
import { insideStep } from "./inside_step.js";

// What takes the place of the maps while someone looks inside a cell, or a Transformer's step.
export class Inside {
  // `choice` says whether it is `open`, and on which `row` and `unit`.
  constructor(network, send, choice, onToggle) {
    const { cell, circuit, lines } = network.data.network;
    Object.assign(this, { network, send, onToggle, isCell: Boolean(cell) });
    this.exists = Boolean(cell ? circuit : lines.decoder.length);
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
    const { data } = this.network;
    // The lens takes a pass through the model, so it is worked out only when someone looks.
    if (!this.isCell && !data.lens && !this.asked) this.send?.("lens", data.id);
    this.asked = true;
    const content = this.isCell
      ? insideCell(this.network, this.choice, (choice) => this.change(choice))
      : insideStep(this.network, Boolean(this.send));
    // The drawing keeps its shape from step to step, and patching it is quicker than replacing it.
    content.forEach((part, index) => {
      const old = this.element.children[index];
      if (!old) this.element.append(part);
      else if (part.matches(".drawing")) patch(old, part);
      else old.replaceWith(part);
    });
  }
}
