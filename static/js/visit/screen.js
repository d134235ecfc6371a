const EMPTY_BAR_DB = -65;
const FULL_BAR_DB = -10;
// Of the bar, for each level that it is given.
const FASTEST_FALL = 0.04;

export const byId = (id) => document.getElementById(id);

/** With no name, clears the last problem. */
export function showProblem(name = null, text = null) {
  for (const notice of byId("problems").children) {
    notice.hidden = notice.dataset.problem !== name;
    if (!notice.hidden && text) notice.textContent = text;
  }
}

export function showStage(name) {
  for (const stage of document.querySelectorAll("[data-stage]")) {
    stage.hidden = stage.dataset.stage !== name;
    if (!stage.hidden) stage.focus({ preventScroll: true });
  }
}

export function showLevel(decibels) {
  const share = (decibels - EMPTY_BAR_DB) / (FULL_BAR_DB - EMPTY_BAR_DB);
  for (const bar of document.querySelectorAll(".level")) {
    bar.value = Math.max(share, bar.value - FASTEST_FALL, 0);
  }
}

export function onFileChosen(handle) {
  byId("file").addEventListener("change", async ({ target }) => {
    if (target.files[0]) await handle(target.files[0]);
    target.value = "";
  });
}
