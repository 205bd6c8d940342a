// Measurements made inside the page. Those that wait for an input leave a promise in `measured`.
window.timers = {
  sent: 0,

  // From the next key to the frame that shows the player for `text` or, if `streamed` tokens
  // count, one of those.
  firstToken(text, streamed) {
    const shown = () =>
      (streamed && document.querySelector(".writing")) || window.seq2seqPlayer?.data.input === text;
    this.measured = new Promise((done) => {
      const start = () => {
        const began = performance.now();
        const poll = () =>
          shown() ? setTimeout(() => done(performance.now() - began)) : requestAnimationFrame(poll);
        poll();
      };
      addEventListener("keydown", start, { once: true, capture: true });
    });
  },

  // From the next click, key or choice in a list to the page's last change before it falls quiet.
  lastChange() {
    let began, last;
    const app = document.querySelector("[data-test-script-state]");
    for (const name of ["pointerup", "keydown", "input"])
      addEventListener(name, () => (began ??= performance.now()), { once: true, capture: true });
    const watcher = new MutationObserver(() => (last = performance.now()));
    watcher.observe(document.querySelector("[data-testid=stMain]"), {
      subtree: true,
      childList: true,
      characterData: true,
    });
    watcher.observe(app, { attributes: true });
    this.measured = new Promise((done) => {
      const timer = setInterval(() => {
        if (
          !(
            last > began &&
            performance.now() - last > 600 &&
            app.dataset.testScriptState === "notRunning"
          )
        )
          return;
        clearInterval(timer);
        watcher.disconnect();
        done(last - began);
      }, 50);
    });
  },

  // The main thread's work in each of 120 frames: script, style, layout and paint.
  async frames(action) {
    const { element, transport } = window.seq2seqPlayer;
    transport.seek(transport.steps - 1);
    const picture = element.querySelector(".sheet > .picture");
    const box = action === "hover" && picture.getBoundingClientRect();
    const [steps, times] = [transport.steps - transport.first, []];
    const actions = {
      step: (i) =>
        document.dispatchEvent(
          new KeyboardEvent("keydown", { key: i % steps ? "ArrowRight" : "Home" }),
        ),
      scrub: (i) => {
        transport.slider.value = transport.first + ((7 * i) % steps);
        transport.slider.dispatchEvent(new Event("input"));
      },
      hover: (i) =>
        picture.dispatchEvent(
          new PointerEvent("pointermove", {
            clientX: box.left + ((37 * i) % box.width),
            clientY: box.top + ((23 * i) % box.height),
          }),
        ),
    };
    for (let i = 0; i < 120; i++) {
      await new Promise(requestAnimationFrame);
      const [began, afterPaint] = [performance.now(), new MessageChannel()];
      actions[action](i);
      await new Promise((done) => {
        afterPaint.port1.onmessage = done;
        afterPaint.port2.postMessage(0);
      });
      times.push(performance.now() - began);
    }
    return times;
  },
};

const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
  window.timers.sent++;
  send.call(this, message);
};
