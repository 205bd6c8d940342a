// Whether the server can be reached, and whether it is drawing. Streamlit says both in attributes.

const CONNECTION = "data-test-connection-state";
const SCRIPT = "data-test-script-state";
const app = () => document.querySelector("[data-testid=stApp]");

export const isConnected = () => app()?.getAttribute(CONNECTION) === "CONNECTED";
export const isIdle = () => isConnected() && app()?.getAttribute(SCRIPT) === "notRunning";

/** @param {{ reconnected: () => void, idle: () => void }} listeners */
export function watchConnection({ reconnected, idle }) {
  const banner = document.body.appendChild(document.createElement("p"));
  Object.assign(banner, { className: "offline", role: "status" });
  const dialogs = new MutationObserver(closeStreamlitsDialog);
  let wasConnected = true;
  new MutationObserver(() => {
    if (isConnected() !== wasConnected) {
      wasConnected = isConnected();
      banner.textContent = wasConnected
        ? ""
        : "No connection. What you do here is sent when the server is back.";
      if (wasConnected) {
        dialogs.disconnect();
        reconnected();
      } else dialogs.observe(document.body, { childList: true, subtree: true });
    }
    if (isIdle()) idle();
  }).observe(app() ?? document.body, { attributeFilter: [CONNECTION, SCRIPT] });
}

// It tells a student to start a server in a terminal, and takes the keyboard from the page.
function closeStreamlitsDialog() {
  const close = document.querySelector("[data-testid=stDialog] button[aria-label=Close]");
  if (close instanceof HTMLElement) close.click();
}
