// A slow network: each message, either way, is late by 0.1 to 0.5 seconds. They keep their order.
function delayed() {
  let [queue, count] = [Promise.resolve(), 0];
  return (deliver) => {
    const due = performance.now() + 100 + ((++count * 173) % 400);
    const wait = (resume) =>
      due > performance.now() ? setTimeout(resume, due - performance.now()) : resume();
    queue = queue.then(() => new Promise(wait)).then(deliver);
  };
}

window.WebSocket = class extends WebSocket {
  #out = delayed();
  #in = delayed();

  send(message) {
    const copy = message.slice();
    this.#out(() => super.send(copy));
  }

  addEventListener(name, listener, ...rest) {
    const late = (event) => this.#in(() => listener(event));
    super.addEventListener(name, name === "message" ? late : listener, ...rest);
  }
};
