// Speaking, typing or uploading: each ends in a comment for the outbox.

import { onActions, onSubmit, showOnly } from "./dom.js";
import { Recorder } from "./recorder.js";

export class Composer {
  constructor(onComment) {
    this.root = document.getElementById("composer");
    this.form = this.root.querySelector("form");
    this.send = (content) => onComment(Object.assign({ url: this.root.dataset.submitUrl }, content));
    this.recorder = new Recorder((audio) => this.sendAudio(audio));
    onSubmit(this.form, (text) => {
      this.clear();
      this.send({ text });
    });
    const picker = this.form.querySelector('[type="file"]');
    if (picker) {
      onActions(this.form, { upload: () => picker.click() });
      picker.addEventListener("change", () => this.sendFile(picker));
    }
  }

  // As bytes, because Safari cannot always store a Blob, and a chosen file may be gone tomorrow.
  async sendAudio(blob) {
    this.send({ audio: await new Response(blob).arrayBuffer() });
  }

  async sendFile(picker) {
    const file = picker.files[0];
    if (!file) return;
    // The server would hang up on it midway, which looks like a failure worth another try.
    let problem = file.size > Number(picker.dataset.maxBytes) ? "large" : null;
    if (!problem) await this.sendAudio(file).catch(() => (problem = "unreadable"));
    showOnly(this.form, "file-problem", problem);
    picker.value = "";
  }

  addText(text) {
    const field = this.form.elements.text;
    field.value = [field.value, text].filter(Boolean).join("\n");
  }

  clear() {
    this.recorder.cancel();
    this.form.reset();
  }
}
