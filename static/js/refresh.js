// Keeps the part of a page that shows a running job up to date, until the job ends.
import { pause } from "./http.js";

const EVERY_MILLISECONDS = 2000;
const INPUT = "select, textarea, input:not([type=hidden])";

const part = (page) => page.getElementById("refreshed");
const holdsInput = (element) => element.matches(INPUT) || element.querySelector(INPUT) !== null;

// Makes `shown` like `fresh`. Its inputs stay in the page, so they keep their value, focus and open list.
function update(shown, fresh) {
  if (shown.matches(INPUT) && fresh.matches(INPUT)) return;
  const kept = [...shown.children].filter(holdsInput);
  const counterparts = [...fresh.children].filter(holdsInput);
  if (kept.length === 0 || kept.length !== counterparts.length) {
    shown.replaceWith(fresh);
    return;
  }
  shown.toggleAttribute("data-busy", fresh.hasAttribute("data-busy"));
  for (const node of [...shown.childNodes]) {
    if (!kept.includes(node)) node.remove();
  }
  let place = 0;
  for (const node of [...fresh.childNodes]) {
    if (node === counterparts[place]) {
      update(kept[place], node);
      place += 1;
    } else {
      shown.insertBefore(node, kept[place] ?? null);
    }
  }
}

async function fetchPart() {
  try {
    const response = await fetch(location.href);
    return part(new DOMParser().parseFromString(await response.text(), "text/html"));
  } catch {
    // The connection may be back by the next round.
    return null;
  }
}

while (part(document)?.hasAttribute("data-busy")) {
  await pause(EVERY_MILLISECONDS);
  const fresh = await fetchPart();
  if (!fresh) continue;
  for (const unfolded of document.querySelectorAll(".panel:has(details[open])")) {
    fresh.querySelector(`#${unfolded.id} details`)?.setAttribute("open", "");
  }
  update(part(document), fresh);
  document.dispatchEvent(new Event("refreshed"));
}
