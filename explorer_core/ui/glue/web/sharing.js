// @ts-nocheck
// The server knows the whole view but for the player's head, step and Look inside, added here.
export function standing() {
  const [log, player] = [window.seq2seqLog, window.seq2seqPlayer];
  return player?.data.sender.view === log.link?.view ? (player?.standing() ?? {}) : {};
}

// The link to this view, or null if its input is too long for one.
export async function currentLink() {
  const log = window.seq2seqLog;
  await log.settled(); // the link is to hold what was typed just before this click
  if (log.link.query === null) return null;
  const link = new URL(`?${log.link.query}`, location.href);
  for (const [name, value] of Object.entries(standing()))
    if (value === null) link.searchParams.delete(name);
    else link.searchParams.set(name, value);
  return link;
}

export async function copyLink(result) {
  const link = await currentLink();
  result.hidden = false;
  if (!link)
    return result.replaceChildren("This input is too long for a link. Download the run instead.");
  const field = document.createElement("input");
  Object.assign(field, { readOnly: true, value: link.href, ariaLabel: "Link to this view" });
  result.replaceChildren(field);
  field.select();
  // Unlike navigator.clipboard, this works on a plain http:// address in a lecture hall.
  result.prepend(document.execCommand("copy") ? "Copied." : "Copy this link:");
}
