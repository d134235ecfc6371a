import { play } from "./player.js";

const buttons = [...document.querySelectorAll("[data-play]")];
const boxes = [...document.querySelectorAll("[name=clip]")];

function playFrom(index) {
  if (index >= buttons.length) return;
  // Focus follows the sound, so that Space ticks the clip just heard.
  boxes[index]?.focus();
  play(buttons[index], () => playFrom(index + 1));
}

document.getElementById("play-all")?.addEventListener("click", () => playFrom(0));
document.getElementById("select-all")?.addEventListener("click", () => {
  const checked = !boxes.every((box) => box.checked);
  for (const box of boxes) box.checked = checked;
});
document.addEventListener("click", (event) => {
  // The second click of a double click would send the form again.
  if (event.detail > 1 && event.target.closest("form[method=post] button:not([type=button])")) event.preventDefault();
});
if (document.querySelector("[data-at-once]")) playFrom(0);
