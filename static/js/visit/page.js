// The recording page: ready → check → recording → sending → listening → result.
import { pause } from "../http.js";
import { silence } from "../player.js";
import { restoreChoices } from "./choices.js";
import { cueOf, stringOf } from "./cues.js";
import { Microphone, obstacle } from "./microphone.js";
import * as outbox from "./outbox.js";
import { Pacer } from "./pacing.js";
import { agreeWith, byId, onFileChosen, showLevel, showProblem, showStage } from "./screen.js";
import { checkTurn, whileRecording } from "./turn.js";
import { sendUnsent } from "./unsent.js";
import { VoiceFollower } from "./voice.js";

const LEAD_IN_MS = 500;
const FIRST_POLL_MS = 250;
const LONGEST_POLL_MS = 5000;

const visit = JSON.parse(byId("visit").textContent);
// A string is shown whole, as one step of the prompt.
const steps = () => (visit.strings ? [stringOf(prompt)] : prompt.map(cueOf));
const pickedWords = () => [...document.querySelectorAll(".pick :checked")].map((box) => box.value);
const wordsToRedo = () => (byId("whole-string") ? JSON.parse(byId("whole-string").textContent) : pickedWords());

// A file may be chosen before the outbox has been read.
let prompt = visit.order;
let redoOf = "";
let microphone;
let follower;

function listWords(list, current = -1) {
  list.replaceChildren(
    ...steps().map((step, index) => {
      const item = document.createElement("li");
      item.append(step);
      item.classList.toggle("said", index < current);
      if (index === current) item.setAttribute("aria-current", "step");
      return item;
    }),
  );
}

function prepare(words = visit.order, take = "") {
  prompt = words;
  redoOf = take;
  listWords(byId("asked"));
  agreeWith(prompt.length, document.querySelector("[data-stage=ready]"));
  showStage("ready");
}

function fail(name, text) {
  showStage("ready");
  showProblem(name, text);
}

async function openMicrophone() {
  if (!checkTurn()) return;
  showProblem();
  silence();
  byId("open").disabled = true;
  try {
    microphone = await Microphone.open();
    if (!checkTurn()) return microphone.close();
    follower = new VoiceFollower();
    microphone.onLevel = (level, now) => {
      showLevel(level);
      follower.hear(level, now);
      byId("too-loud").hidden = !follower.tooLoud;
    };
    showStage("check");
  } catch (problem) {
    fail(problem.message);
  } finally {
    byId("open").disabled = false;
  }
}

function leaveCheck() {
  microphone?.close();
  showStage("ready");
}

function showWord(index, done) {
  listWords(byId("trail"), index);
  if (!done) byId("prompt").replaceChildren(steps()[index]);
}

/** Shows each word in turn until the speaker or the time runs out. Resolves with when each was shown. */
async function followPrompt(began) {
  const isPhrase = (index) => visit.strings || prompt[index].includes(" ");
  const { maxSeconds } = visit;
  const pacer = new Pacer({ words: steps().length, isPhrase, follower, began, maxSeconds, show: showWord });
  await new Promise((finish) => {
    microphone.onLevel = (level, now) => {
      showLevel(level);
      if (pacer.hear(level, now)) finish();
    };
    byId("skip").onclick = () => pacer.skip(performance.now());
    byId("stop").onclick = finish;
    pacer.advance(performance.now());
  });
  microphone.onLevel = (level, now) => follower.hear(level, now);
  byId("skip").onclick = null;
  return visit.strings ? null : pacer.shownAt;
}

async function capture() {
  await microphone.start();
  follower.begin(performance.now());
  await pause(LEAD_IN_MS);
  const shownAt = await followPrompt(microphone.startedAt);
  return { recording: await microphone.stop(), shownAt };
}

async function record() {
  if (!checkTurn()) return;
  byId("prompt").replaceChildren();
  listWords(byId("trail"));
  showStage("recording");
  const captured = await whileRecording(capture).catch((problem) => {
    microphone.close();
    fail(problem.message);
  });
  if (!captured) return;
  return follower.heardSomething ? send(captured.recording, captured.shownAt) : fail("blank");
}

async function send(file, shownAt = null) {
  if (file.size > visit.maxBytes) return fail("too-large");
  showProblem();
  const take = {
    id: outbox.newId(),
    url: visit.uploadUrl,
    ticket: visit.ticket,
    speaker: visit.speaker,
    prompt,
    shown_at: shownAt,
    redo_of: redoOf,
    // Bytes, not the Blob: Safari loses Blobs that are kept in IndexedDB.
    audio: await file.arrayBuffer(),
  };
  const saved = await outbox.keep(take);
  await deliver(take, saved);
}

async function deliver(take, saved) {
  showStage("sending");
  const offline = saved ? "offline" : "offline-unsaved";
  const held = saved ? "held" : "held-unsaved";
  const answer = await outbox.deliver(take, (reason) => showProblem(reason ? held : offline, reason));
  if (answer.tooLarge) return fail("refused-size");
  if (answer.error) return fail("refused", answer.error);
  showProblem();
  await showResult(answer.id);
}

async function showResult(id) {
  showStage("listening");
  for (let delay = FIRST_POLL_MS; ; delay = Math.min(delay * 1.3, LONGEST_POLL_MS)) {
    const response = await fetch(`${visit.takesUrl}${id}/?speaker=${visit.speaker}`).catch(() => null);
    // The speaker has handed over, or the take has been deleted.
    if ([404, 409].includes(response?.status)) return location.reload();
    if (response?.status === 200) {
      byId("result").innerHTML = await response.text();
      restoreChoices();
      offerRedo();
      return showStage("result");
    }
    await pause(delay);
  }
}

function offerRedo() {
  if (!document.querySelector(".pick")) return;
  const count = pickedWords().length;
  byId("redo").hidden = count === 0;
  byId("another")?.classList.toggle("primary", count === 0);
  agreeWith(count, byId("redo"));
}

byId("open").addEventListener("click", openMicrophone);
byId("start").addEventListener("click", record);
byId("back").addEventListener("click", leaveCheck);
byId("upload").addEventListener("click", () => {
  leaveCheck();
  byId("file").click();
});
onFileChosen((file) => checkTurn() && send(file));
addEventListener("turnover", () => microphone?.close());
byId("result").addEventListener("change", offerRedo);
byId("result").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.id === "redo") prepare(wordsToRedo(), button.dataset.take);
  else if (button?.id === "another") prepare(JSON.parse(byId("next-order").textContent));
  else return;
  // Someone who recorded a moment ago need not be asked again.
  if (microphone) openMicrophone();
});

const unsent = await outbox.waiting();
const own = unsent.find((take) => take.speaker === visit.speaker);
sendUnsent(unsent.filter((take) => take !== own));
if (own) {
  prepare(own.prompt, own.redo_of);
  await deliver(own, true);
} else if (visit.lastTake) {
  await showResult(visit.lastTake);
} else {
  prepare();
  showProblem(obstacle());
}
