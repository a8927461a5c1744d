// One student's turn at a kiosk. It has elements of its own, which go with it: a field that was
// merely emptied would give its words back to Undo.

import { fromTemplate, onActions, part } from "./dom.js";
import { Visit } from "./visit.js";

const IDLE_S = 45;

export class Turn {
  /** `onEnd` takes how many comments and answers the turn leaves that the server refused. */
  constructor(page, outbox, live, onEnd) {
    this.onEnd = onEnd;
    this.states = "";
    const template = document.getElementById("turn");
    this.root = fromTemplate(template);
    template.before(this.root);
    this.visit = new Visit(page, this.root, outbox);
    this.visit.onchange = () => this.render();
    this.visit.showQuestions(live);
    onActions(this.root, {
      agree: () => this.startIfHandsFree(),
      leave: () => this.end(),
      next: () => this.finish(),
    });
    for (const agree of this.root.querySelectorAll('[data-action^="agree"]')) agree.disabled = false;
    this.visit.enter("notice");
    this.stay();
    scrollTo(0, 0);
  }

  get parcels() {
    const { cards, questions } = this.visit;
    return cards.map((card) => card.parcel).concat(...questions.map((each) => each.parcels || []));
  }

  /** Not while there are questions, or it would record an answer as a comment on the class. */
  startIfHandsFree() {
    const { recorder } = this.visit.composer;
    if (recorder.endsAtPause && !this.visit.questions.length) recorder.start();
  }

  render() {
    const { cards, composers, stage } = this.visit;
    const states = cards.map((card) => card.state).join();
    if (states !== this.states) this.stay();
    this.states = states;
    const isHandsFree = document.getElementById("hands-free").checked;
    for (const { recorder } of composers) recorder.endsAtPause = isHandsFree;
    this.root.classList.toggle("has-sent", this.parcels.length > 0);
    const hasComment = cards.some((card) => !card.question);
    // It was discarded, or taken back to be rewritten.
    if (stage === "sent" && !hasComment) this.visit.enter("compose");
  }

  async finish() {
    const saved = await Promise.all(this.visit.cards.map((card) => card.saveOpenCorrection()));
    if (saved.every(Boolean)) this.end();
  }

  end() {
    if (this.visit.isOver) return;
    const refused = this.parcels.filter(({ record }) => record.refusal);
    // A report counts in no figures, and is better misheard than lost.
    const misheard = this.visit.cards.filter((card) => card.isKnownToBeWrong && !card.isReport);
    this.visit.end();
    for (const card of misheard) card.parcel.withdraw();
    this.onEnd(refused.length);
  }

  stay() {
    this.clearsAt = Date.now() + 1000 * IDLE_S;
    part(this.root, "countdown").textContent = IDLE_S;
  }

  countDown() {
    const { stage, composers } = this.visit;
    if (stage === "notice" || composers.some((each) => each.recorder.isRecording)) return this.stay();
    const leftS = Math.ceil((this.clearsAt - Date.now()) / 1000);
    part(this.root, "countdown").textContent = leftS;
    if (leftS <= 0) this.end();
  }
}
