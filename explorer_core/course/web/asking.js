// Requests to the server, for the presenter's screen and the phones.

const PATIENCE = 5000; // milliseconds; a phone that changes network never hears of its request

/**
 * Get JSON, or with a `body` post it. Throws an error whose message is fit to show.
 * @type {(address: string, body?: object, patience?: number) => Promise<any>}
 */
export async function ask(address, body, patience = PATIENCE) {
  const posted = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const signal = AbortSignal.timeout(patience);
  const response = await fetch(address, { signal, ...posted }).catch(() => null);
  if (response?.ok) return response.json();
  const isRefusal = response && response.status < 500;
  throw new Error(isRefusal ? await response.text() : "The server does not answer.");
}

/**
 * Call `exchange` again and again, never twice at once. Gives a function that skips the pause.
 * @type {(exchange: () => Promise<void>, pause: number) => () => void}
 */
export function repeat(exchange, pause) {
  let [isWanted, wake] = [false, () => {}];
  (async () => {
    for (;;) {
      isWanted = false;
      await exchange();
      if (isWanted) continue;
      await new Promise((resume) => {
        wake = () => resume(null);
        setTimeout(resume, pause);
      });
    }
  })();
  return () => {
    isWanted = true;
    wake();
  };
}
