// A questionnaire's spoken answers. Each stays on the phone until its text is in its field.

import { call, putRecording, Refusal } from "./api.js";
import { onActions, part, showOnly, write } from "./dom.js";
import { patiently, pause } from "./patience.js";
import { Recorder } from "./recorder.js";
import { Storage } from "./storage.js";

const POLL_MS = 1500;
const LIFETIME_MS = 7 * 24 * 3600 * 1000;

export class Dictation {
  /** `sections` are the open questions. One recorder moves to whichever is being answered. */
  constructor(sections, url, query, offline) {
    Object.assign(this, { sections, url, query, offline });
    this.waiting = new Set();
    this.storage = Storage.open("kesheng-dictation");
    this.recorder = new Recorder((audio) => this.keep(audio));
    sections.forEach((section, question) => {
      onActions(section, {
        speak: () => this.record(question),
        discard: () => this.waitingFor(question).forEach((take) => this.end(take, null)),
      });
    });
    // Its buttons would otherwise submit the form around them.
    for (const button of this.recorder.root.querySelectorAll("button")) button.type = "button";
  }

  get isBusy() {
    return this.waiting.size > 0 || this.recorder.isRecording;
  }

  /** Go on with what an earlier visit recorded. */
  async resume() {
    const storage = await this.storage;
    for (const take of await storage.all()) {
      if (take.endsAt < Date.now()) storage.remove(take);
      else if (take.url === this.url) this.hear(take);
    }
  }

  record(question) {
    if (this.recorder.take) return this.recorder.root.scrollIntoView({ block: "center" });
    this.question = question;
    this.sections.forEach((each, at) => each.classList.toggle("has-recorder", at === question));
    this.sections[question].append(this.recorder.root);
    this.recorder.start();
    this.recorder.root.querySelector(".record").focus();
  }

  // As bytes, because Safari cannot always store a Blob.
  async keep(blob) {
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const take = { key, url: this.url, question: this.question, endsAt: Date.now() + LIFETIME_MS };
    this.waiting.add(take);
    take.audio = await new Response(blob).arrayBuffer();
    await (await this.storage).put(take);
    this.hear(take);
  }

  async hear(take) {
    const section = this.sectionOf(take);
    const ask = (request) => patiently(() => this.waiting.has(take) && request(), this.offline);
    this.waiting.add(take);
    showOnly(section, "hearing", "working");
    try {
      while (this.waiting.has(take)) {
        const { status, text } = await ask(() => call("GET", this.addressOf(take)));
        if (status === "missing") await ask(() => putRecording(this.addressOf(take), take.audio));
        else if (status === "pending") await pause(POLL_MS);
        else if (this.waiting.has(take)) this.end(take, status, text);
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      write(part(section, "refusal"), error.message);
      this.end(take, "refused");
    }
  }

  async end(take, outcome, text) {
    const section = this.sectionOf(take);
    if (text) {
      const field = section.querySelector("textarea");
      field.value = [field.value, text].filter(Boolean).join("\n");
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    this.waiting.delete(take);
    showOnly(section, "hearing", this.waitingFor(take.question).length ? "working" : outcome);
    await (await this.storage).remove(take);
    call("DELETE", this.addressOf(take)).catch(() => {}); // or else it expires within the hour
  }

  waitingFor(question) {
    return [...this.waiting].filter((take) => take.question === question);
  }

  /** The office may have dropped a question meanwhile. */
  sectionOf(take) {
    take.question = Math.min(take.question, this.sections.length - 1);
    return this.sections[take.question];
  }

  addressOf(take) {
    return `${this.url}/recordings/${take.key}${this.query}`;
  }
}
