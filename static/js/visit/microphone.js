// Opening the microphone, reading its level and recording it. Failures are thrown as the name of a problem.
import { pause } from "../http.js";

// Automatic gain turns background noise up until it passes for speech.
const RAW = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const IN_APP = /FBAN|FBAV|FB_IAB|Instagram|Snapchat|musical_ly|Line\/|MicroMessenger|; wv\)/;
const START_TIMEOUT = 4000;
const PERMISSION_TIMEOUT = 20000;
const TAIL = 500;

export class MicrophoneProblem extends Error {}

function within(milliseconds, promise) {
  const timeout = pause(milliseconds).then(() => Promise.reject(new MicrophoneProblem("stalled")));
  return Promise.race([promise, timeout]);
}

function problemFor(error) {
  if (error instanceof MicrophoneProblem) return error;
  if (IN_APP.test(navigator.userAgent)) return new MicrophoneProblem("in-app");
  const known = { NotAllowedError: "denied", SecurityError: "denied", NotFoundError: "no-microphone", NotSupportedError: "unsupported" };
  return new MicrophoneProblem(known[error.name] ?? "stalled");
}

export function obstacle() {
  if (!isSecureContext) return "insecure";
  if (navigator.mediaDevices?.getUserMedia && window.MediaRecorder) return null;
  return IN_APP.test(navigator.userAgent) ? "in-app" : "unsupported";
}

export class Microphone {
  static async open() {
    if (obstacle()) throw new MicrophoneProblem(obstacle());
    // Made before any await: Safari lets a context run only if a tap created it.
    const context = new AudioContext();
    const asking = navigator.mediaDevices.getUserMedia({ audio: RAW });
    try {
      const stream = await within(PERMISSION_TIMEOUT, asking);
      await within(START_TIMEOUT, context.resume());
      return new Microphone(stream, context);
    } catch (error) {
      asking.then((stream) => stream.getTracks().forEach((track) => track.stop()), () => {});
      context.close();
      throw problemFor(error);
    }
  }

  constructor(stream, context) {
    Object.assign(this, { stream, context, onLevel: () => {} });
    const analyser = new AnalyserNode(context, { fftSize: 2048 });
    this.source = context.createMediaStreamSource(stream);
    this.source.connect(new BiquadFilterNode(context, { type: "highpass", frequency: 120 })).connect(analyser);
    const samples = new Float32Array(analyser.fftSize);
    this.timer = setInterval(() => {
      analyser.getFloatTimeDomainData(samples);
      const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
      this.onLevel(10 * Math.log10(power + 1e-12), performance.now());
    }, 20);
  }

  /** Resolves once sound is really being captured. A recorder that hangs is replaced once. */
  async start() {
    await this.#begin().catch(() => this.#begin()).catch((error) => Promise.reject(problemFor(error)));
  }

  #begin() {
    const recorder = (this.recorder = new MediaRecorder(this.stream, { audioBitsPerSecond: 64000 }));
    const chunks = [];
    recorder.ondataavailable = ({ data }) => chunks.push(data);
    this.recording = new Promise((resolve) => (recorder.onstop = () => resolve(new Blob(chunks))));
    const started = new Promise((resolve) => (recorder.onstart = resolve));
    recorder.start(1000);
    // Not the time of the start event, which a busy phone delivers well into the recording.
    this.startedAt = performance.now();
    return within(START_TIMEOUT, started);
  }

  /** Keeps going briefly, since people stop while the last word is still ending. */
  async stop() {
    await pause(TAIL);
    if (this.recorder.state !== "inactive") this.recorder.stop();
    const recording = await this.recording;
    this.close();
    return recording;
  }

  close() {
    clearInterval(this.timer);
    this.stream.getTracks().forEach((track) => track.stop());
    // It may be closed already.
    this.context.close().catch(() => {});
  }
}
