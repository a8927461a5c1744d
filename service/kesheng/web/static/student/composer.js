// Speaking, typing or uploading: each ends in a comment or an answer for the outbox.

import { onActions, onSubmit, part, showOnly } from "./dom.js";
import { obstacle } from "./microphone.js";
import { Note } from "./notes.js";
import { Recorder } from "./recorder.js";

export class Composer {
  constructor(onComment, draft = new Note(null), root = document.getElementById("composer")) {
    this.root = root;
    this.url = root.dataset.submitUrl;
    this.form = this.root.querySelector("form");
    this.field = this.form.elements.text;
    this.schoolOnly = part(this.root, "school-only");
    this.onComment = onComment;
    this.draft = draft;
    this.followsReport = false;
    this.canSpeak = false;
    const onRecorded = (audio, interrupted) => this.sendAudio(audio, interrupted);
    this.recorder = new Recorder(onRecorded, root.querySelector(".recorder"));

    this.add(draft.read() || {});
    this.root.addEventListener("input", () => this.keepDraft());
    onSubmit(this.form, (text) => {
      this.field.value = "";
      this.send({ text, audience: this.audience });
    });
    const picker = this.form.querySelector('[type="file"]');
    onActions(this.root, {
      upload: () => picker.click(),
      "allow-voice": () => {
        this.allowVoice(true);
        this.root.focus();
      },
    });
    if (picker) picker.addEventListener("change", () => this.sendFile(picker));
  }

  /** Only someone who was told that it would go with their report can choose otherwise. */
  get audience() {
    if (this.schoolOnly.checked) return "school";
    return this.followsReport ? "teacher" : null;
  }

  /** The voice has a consent of its own. Without it there is no recording and no upload. */
  allowVoice(isAllowed) {
    showOnly(this.root, "voice", isAllowed ? "allowed" : "unasked");
    this.canSpeak = isAllowed && !obstacle();
  }

  /** Start to record or, where that cannot be, to type. */
  begin() {
    this.root.scrollIntoView({ block: "center" });
    (this.canSpeak ? this.recorder.button : this.field).focus();
    if (this.canSpeak) this.recorder.start();
  }

  followReport(hasReported) {
    if (hasReported && !this.followsReport) this.schoolOnly.checked = true;
    this.followsReport = hasReported;
    part(this.root, "follows-report").hidden = !hasReported || this.schoolOnly.disabled;
  }

  send(content) {
    if (this.followsReport) this.schoolOnly.checked = true; // the other choice was for this one
    this.keepDraft();
    this.onComment(Object.assign({ url: this.url }, content));
  }

  // As bytes, because Safari cannot always store a Blob, and a chosen file may be gone tomorrow.
  async sendAudio(blob, interrupted = false) {
    const { audience } = this;
    this.send({ audio: await new Response(blob).arrayBuffer(), audience, interrupted });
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

  /** Take back a draft, or a comment that was refused. What was for the school stays so. */
  add({ text, audience }) {
    this.field.value = [this.field.value, text].filter(Boolean).join("\n");
    if (audience === "school") this.schoolOnly.checked = true;
    this.keepDraft();
  }

  keepDraft() {
    if (this.field.value) this.draft.write({ text: this.field.value, audience: this.audience });
    else this.draft.erase();
  }
}
