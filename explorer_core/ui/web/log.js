// Everything that the visitor does in a component is numbered, and is sent with every message
// until the server says that it has been applied. So nothing is lost, repeated or reordered.

const LONGEST_PRESS = 1200;

class Log {
  actions = [];
  number = Date.now() * 1000; // still rising after a reload
  latest = new WeakMap();
  waiting = [];
  press = null;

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
  }

  release() {
    const held = this.press ?? [];
    this.press = null;
    for (const resume of held) resume();
  }

  async handsOff() {
    if (this.press) await new Promise((resume) => this.press.push(resume));
  }

  async send({ to, drawing }, event, value) {
    this.actions.push({ number: ++this.number, to, drawing, event, value });
    document.documentElement.ariaBusy = "true";
    await this.handsOff();
    this.post("log", { session: this.session, actions: this.actions });
  }

  // Whether a drawing made after the action `applied` shows all that the visitor has done.
  isCurrent(applied) {
    return !this.actions.some(({ number }) => number > applied);
  }

  acknowledge(applied) {
    this.actions = this.actions.filter(({ number }) => number > applied);
    if (this.actions.length) return;
    document.documentElement.ariaBusy = "false";
    for (const resume of this.waiting.splice(0)) resume();
  }

  async settled() {
    if (this.actions.length) await new Promise((resume) => this.waiting.push(resume));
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

export default function ({ data: session, setStateValue }) {
  window.seq2seqLog ??= new Log();
  const log = window.seq2seqLog;
  if (log.session !== session) log.actions = [];
  Object.assign(log, { session, post: setStateValue });
  dispatchEvent(new Event("seq2seq-log"));
}
