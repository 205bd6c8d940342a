// The page's one line to the server: components are drawn through it, and send their actions on it.
import { ActionLog } from "./actions.js";
import { isConnected, isIdle, watchConnection } from "./connection.js";

const LONGEST_PRESS = 1200;

class Line {
  log = new ActionLog();
  applied = 0;
  posts = 0;
  latest = new WeakMap();
  waiting = [];
  press = null;
  changed = () => {}; // address.js stores the log

  constructor() {
    // A redraw between the press and the release would swallow the click, so both directions wait.
    const releaseAfter = (delay) => () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.release(), delay);
    };
    const press = () => {
      this.press ??= [];
      releaseAfter(LONGEST_PRESS)();
    };
    addEventListener("pointerdown", press, true);
    addEventListener("pointerup", releaseAfter(60), true);
    for (const name of ["click", "pointercancel"]) addEventListener(name, releaseAfter(0), true);
    // Even with nothing to send: the answer tells whether the server still knows this visitor.
    watchConnection({ reconnected: () => this.post(), idle: () => this.resume() });
  }

  release() {
    const held = this.press ?? [];
    this.press = null;
    for (const resume of held) resume();
  }

  async handsOff() {
    if (this.press) await new Promise((resume) => this.press.push(resume));
  }

  async post() {
    await this.handsOff();
    // The count makes each message new, or Streamlit would not send the same one again.
    if (isConnected()) this.setStateValue("log", { ...this.log.message, post: ++this.posts });
  }

  send({ to, drawing }, event, value) {
    this.log.add({ to, drawing, event, value });
    this.update();
    if (!this.log.held) this.post();
  }

  meet(session, restore, earlier) {
    this.log.meet(session, restore, earlier);
    if (restore) this.post();
  }

  resume() {
    if (isIdle() && this.log.resume(this.applied)) this.post();
  }

  isCurrent(applied) {
    return this.log.isCurrent(applied);
  }

  acknowledge(applied) {
    this.applied = applied;
    this.log.acknowledge(applied);
    this.resume();
    this.update();
  }

  update() {
    const isBusy = !this.isCurrent(this.applied);
    document.documentElement.setAttribute("aria-busy", isBusy);
    this.changed();
    if (!isBusy) for (const resume of this.waiting.splice(0)) resume();
  }

  async settled() {
    if (!this.isCurrent(this.applied)) await new Promise((resume) => this.waiting.push(resume));
  }

  // `style` is for the component's shadow root. All of them share one parsed sheet.
  async draw(mount, part, style) {
    if (style && !part.parentElement.adoptedStyleSheets.length) {
      if (!this.sheet) {
        this.sheet = new CSSStyleSheet();
        this.sheet.replaceSync(style);
      }
      part.parentElement.adoptedStyleSheets = [this.sheet];
    }
    this.latest.set(part.parentElement, part);
    await this.handsOff();
    if (this.latest.get(part.parentElement) !== part) return;
    const { text, sender } = part.data;
    const setTriggerValue = (event, value) => this.send(sender, event, value);
    const unmount = await mount({
      ...part,
      data: { ...JSON.parse(text), sender },
      setTriggerValue,
    });
    (part.parentElement.host ?? part.parentElement).dataset.drawn = true; // tests wait for this
    return unmount;
  }
}

export default function ({ setStateValue }) {
  window.seq2seqLog ??= new Line();
  window.seq2seqLog.setStateValue = setStateValue;
  dispatchEvent(new Event("seq2seq-log"));
}
