// Draws everything on the desk but the waveform.
export const byId = (id) => document.getElementById(id);

const words = byId("desk").dataset;

function element(tag, textContent, className = "") {
  return Object.assign(document.createElement(tag), { textContent, className, dir: "auto" });
}

export function drawTake(take) {
  byId("facts").replaceChildren(...take.facts.flatMap((fact) => [" · ", element("bdi", fact)]).slice(1));
  byId("facts").firstChild.translate = false;
  byId("flags").replaceChildren(...take.flags.flatMap((flag) => [element("span", flag, "badge warning"), " "]));
  const when = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
  byId("history").replaceChildren(...take.history.map((review) => {
    const undone = review.undone ? ` (${words.undone})` : "";
    return Object.assign(element("span", `${review.who}, ${when.format(new Date(review.when))}${undone}. `), { translate: false });
  }));
}

export function drawClips(draft) {
  const reasons = Object.fromEntries([...byId("reason").options].map(({ value, text }) => [value, text]));
  byId("clips").replaceChildren(...draft.clips.map((clip, index) => {
    const button = element("button", "", clip.reason || !clip.word ? "rejected" : clip.flags.length ? "flagged" : "");
    const heard = clip.heard && clip.heard !== clip.word ? [`${words.heard} ${clip.heard}`] : [];
    const notes = clip.reason ? [reasons[clip.reason]] : [...(draft.take.forms[clip.word] ?? []), ...heard, ...clip.flags];
    button.append(element("b", clip.word || "–"), ...notes.map((note) => element("small", note)));
    button.dataset.index = index;
    button.setAttribute("aria-pressed", index === draft.selected);
    return button;
  }));
  byId("word").value = draft.clip?.word ?? "";
  byId("reason").value = draft.clip?.reason ?? "";
}

export function showProblem(message = "") {
  Object.assign(byId("problem"), { textContent: message, hidden: !message });
}

export function drawWaiting(count) {
  byId("waiting").textContent = count;
}

/** Shows one of the desk, "finished" and "stalled". */
export function showSection(shown) {
  for (const id of ["desk", "finished", "stalled"]) byId(id).hidden = id !== shown;
}
