// Make a part of the page match new HTML, and keep every node that can stay. So the focus, an open
// menu and half-typed text all outlive a redraw.

export const unsent = new Set(); // the fields that have been typed in since they last sent

const alike = (a, b) => a.nodeName === b.nodeName && a.dataset?.key === b.dataset?.key;

function update(old, wanted) {
  if (!(old instanceof Element)) {
    if (old.nodeValue !== wanted.nodeValue) old.nodeValue = wanted.nodeValue;
    return;
  }
  if ("own" in old.dataset) return; // the browser fills it
  const value = wanted.value;
  for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const setting = wanted.getAttribute(name);
    if (name === "open" || setting === old.getAttribute(name)) continue;
    if (setting === null) old.removeAttribute(name);
    else old.setAttribute(name, setting);
  }
  morph(old, wanted);
  // A field that sends shows the server's value. Any other is a draft, until its form is sent.
  const sends = old.matches(":is(input:not([type=file]), textarea)[data-send]");
  if (sends && !unsent.has(old) && old.value !== value) old.value = value;
}

export function morph(parent, wanted) {
  let at = parent.firstChild;
  for (const child of [...wanted.childNodes]) {
    let match = at;
    while (match && !alike(match, child) && child.dataset?.key) match = match.nextSibling;
    if (!match || !alike(match, child)) {
      parent.insertBefore(child, at);
      continue;
    }
    while (at !== match) at = discard(at);
    update(match, child);
    at = match.nextSibling;
  }
  while (at) at = discard(at);
}

function discard(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}
