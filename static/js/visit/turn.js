// Keeps a page to the speaker that it shows, on a device that several people share.
import { silence } from "../player.js";
import { byId } from "./screen.js";

const CHECK_EVERY_MS = 500;

const screen = byId("screen");
const { speaker, campaign } = screen.dataset;

let recording = false;

/** The ids of this device's speakers. The first has the turn. */
function speakersHere() {
  const prefix = `turn-${campaign}=`;
  const cookie = document.cookie.split("; ").find((one) => one.startsWith(prefix)) ?? prefix;
  return cookie.slice(prefix.length).split(".");
}

function cover() {
  if (screen.hidden) return;
  screen.hidden = true;
  byId("turn-over").hidden = false;
  silence();
  for (const own of document.querySelectorAll(".share, audio, footer.links")) own.remove();
  dispatchEvent(new Event("turnover"));
}

/** False, with the page covered, once it is no longer its speaker's to use. */
export function checkTurn() {
  const ids = speakersHere();
  const allowed = "needsTurn" in screen.dataset ? ids.slice(0, 1) : ids;
  if (!allowed.includes(speaker)) cover();
  byId("take-turn").hidden = !ids.includes(speaker);
  return !screen.hidden;
}

/** A take that was begun in a speaker's turn is theirs, so the page stays uncovered until `work` has ended. */
export async function whileRecording(work) {
  recording = true;
  try {
    return await work();
  } finally {
    recording = false;
  }
}

if (speaker) {
  // Or a reload, which a phone may do by itself, would show whoever has the turn by then.
  history.replaceState(null, "", `?speaker=${speaker}`);
  const watch = () => recording || checkTurn();
  setInterval(watch, CHECK_EVERY_MS);
  for (const event of ["visibilitychange", "pageshow", "focus"]) addEventListener(event, watch);
} else {
  // A joining form that Back brings out of the browser's cache still belongs to the person who sent it.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}
