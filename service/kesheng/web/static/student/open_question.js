// A question that is answered in words. Its composer is its own, so no draft or recording can
// end up under another question, or in the grade.

import { onActions, part, showOnly } from "./dom.js";
import { Question } from "./question.js";

export class OpenQuestion extends Question {
  constructor(asked, visit) {
    super(asked, visit, "open-question");
    this.composer = visit.newComposer(part(this.root, "composer"), asked);
    this.cards = [];
    this.isUnfolded = false;
    this.wantsMore = false;
    onActions(this.root, {
      "type-answer": () => this.unfold(),
      "answer-more": () => {
        this.wantsMore = true;
        this.render();
        this.composer.root.focus();
      },
    });
  }

  unfold() {
    this.isUnfolded = this.wantsMore = true;
    this.render();
    this.composer.field.focus();
  }

  take(card) {
    this.cards.push(card);
    this.isUnfolded = this.wantsMore = false;
    part(this.root, "answers").append(card.root);
  }

  render() {
    const { composer, standing } = this;
    this.cards = this.cards.filter((card) => card.root.parentNode);
    const isBusy = Boolean(composer.field.value || composer.recorder.take);
    if (standing === "removed" && !isBusy) return this.remove();
    const isAnswered = this.cards.some((card) => card.isThere) && !this.wantsMore;
    showOnly(this.root, "standing", standing);
    composer.root.hidden = !isBusy && (isAnswered || standing === "closed");
    // At a shared device a second answer would count as a second student's.
    const takesMore = composer.root.hidden && standing === "asked" && !this.visit.outbox.shared;
    part(this.root, "answer-more").hidden = !takesMore;
    const needsRoom = composer.field.value || !composer.canSpeak;
    composer.root.classList.toggle("folded", !this.isUnfolded && !needsRoom);
    composer.root.classList.toggle("for-school", composer.schoolOnly.checked);
  }

  /** What was said stays on the page: it can be withdrawn, and may be a report. */
  remove() {
    for (const card of this.cards) card.list.prepend(card.root);
    this.root.remove();
  }
}
