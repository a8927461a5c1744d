// A shared tablet. Nothing of one student's turn is left for the next, but their upload goes on.

import { Card } from "./card.js";
import { Composer } from "./composer.js";
import { onActions, pageStarted, part, showOnly } from "./dom.js";
import { Outbox } from "./outbox.js";

const IDLE_S = 45;

const page = document.getElementById("kiosk");

class Turns {
  constructor(outbox) {
    this.outbox = outbox;
    this.card = null;
    this.stage = "notice";
    this.composer = new Composer((comment) => this.send(comment));
    onActions(page, {
      agree: () => this.compose(),
      leave: () => this.clear(),
      next: () => this.finish(),
    });
    for (const type of ["click", "keydown", "input"]) addEventListener(type, () => this.stay());
    addEventListener("pagehide", () => this.clear()); // or Back could bring the turn back
    setInterval(() => this.countDown(), 500);
  }

  enter(stage) {
    this.stage = stage;
    this.stay();
    showOnly(page, "stage", stage);
    page.querySelector(`[data-stage~="${stage}"]`).focus();
  }

  compose() {
    const { recorder } = this.composer;
    recorder.endsAtPause = document.getElementById("hands-free").checked;
    this.enter("compose");
    if (recorder.endsAtPause) recorder.start();
  }

  send(comment) {
    const parcel = this.outbox.send(comment);
    if (this.stage !== "compose") return; // its author has already stepped away
    this.card = new Card(parcel, (text) => {
      this.composer.addText(text);
      this.enter("compose");
    });
    this.card.onstatechange = () => this.stay();
    this.enter("sent");
    this.card.root.focus();
  }

  async finish() {
    const { card } = this;
    if ((await card.saveOpenCorrection()) && card === this.card) this.clear();
  }

  clear() {
    if (this.card) this.card.remove();
    this.card = null;
    this.composer.clear();
    this.enter("notice");
  }

  stay() {
    this.clearsAt = Date.now() + 1000 * IDLE_S;
    part(page, "countdown").textContent = IDLE_S;
  }

  countDown() {
    if (this.stage === "notice" || this.composer.recorder.isRecording) return this.stay();
    const leftS = Math.ceil((this.clearsAt - Date.now()) / 1000);
    part(page, "countdown").textContent = leftS;
    if (leftS <= 0) this.clear();
  }
}

Outbox.open({ shared: true }).then((outbox) => {
  outbox.onchange = () => {
    const queued = outbox.parcels.filter((parcel) => parcel.isStalled).length;
    part(page, "queued").textContent = queued;
    document.getElementById("queue").hidden = !queued;
  };
  if (document.getElementById("composer")) new Turns(outbox);
  pageStarted();
});
