// One student's turn at a kiosk. It has elements of its own, which go with it: a field that was
// merely emptied would give its words back to Undo.

import { Card } from "./card.js";
import { Composer } from "./composer.js";
import { fromTemplate, onActions, part, showOnly } from "./dom.js";

const IDLE_S = 45;

export class Turn {
  /** `onEnd` takes whether the turn leaves a comment that the server refused. */
  constructor(page, outbox, onEnd) {
    this.page = page;
    this.outbox = outbox;
    this.onEnd = onEnd;
    this.card = null;
    this.isOver = false;
    const template = document.getElementById("turn");
    this.root = fromTemplate(template);
    template.before(this.root);
    this.composer = new Composer((comment) => this.send(comment));
    onActions(this.root, {
      agree: () => this.agree(true),
      "agree-typing": () => this.agree(false),
      leave: () => this.end(),
      next: () => this.finish(),
    });
    for (const agree of this.root.querySelectorAll('[data-action^="agree"]')) agree.disabled = false;
    this.enter("notice");
    scrollTo(0, 0);
  }

  enter(stage) {
    this.stage = stage;
    this.stay();
    showOnly(this.page, "stage", stage);
    this.root.querySelector(`[data-stage~="${stage}"]`).focus();
  }

  agree(toVoice) {
    const { recorder } = this.composer;
    recorder.endsAtPause = document.getElementById("hands-free").checked;
    this.composer.allowVoice(toVoice);
    this.enter("compose");
    if (toVoice && recorder.endsAtPause) recorder.start();
  }

  send(comment) {
    const parcel = this.outbox.send(comment);
    if (this.isOver) return; // its author has already stepped away
    this.card = new Card(parcel, (refused) => this.composer.add(refused));
    let { state } = this.card;
    this.card.onrender = () => {
      if (state !== this.card.state) this.stay();
      state = this.card.state;
      if (this.card.root.parentNode) return;
      this.card = null; // it was discarded, or taken back to be rewritten
      this.enter("compose");
    };
    this.enter("sent");
    this.card.root.focus();
  }

  async finish() {
    if (await this.card.saveOpenCorrection()) this.end();
  }

  end() {
    if (this.isOver) return;
    this.isOver = true;
    const { card } = this;
    this.composer.recorder.cancel();
    if (card) {
      // A report counts in no figures, and is better misheard than lost.
      if (card.isKnownToBeWrong && !card.isReport) card.parcel.withdraw();
      card.remove();
    }
    this.root.remove();
    this.onEnd(Boolean(card) && card.state === "refused");
  }

  stay() {
    this.clearsAt = Date.now() + 1000 * IDLE_S;
    part(this.root, "countdown").textContent = IDLE_S;
  }

  countDown() {
    if (this.stage === "notice" || this.composer.recorder.isRecording) return this.stay();
    const leftS = Math.ceil((this.clearsAt - Date.now()) / 1000);
    part(this.root, "countdown").textContent = leftS;
    if (leftS <= 0) this.end();
  }
}
