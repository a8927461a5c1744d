// One student in one lesson, on a phone or for a turn at a kiosk: the notice, the teacher's
// questions, the comment on the class, and a card for all that they send.

import { Card } from "./card.js";
import { ClosedQuestion } from "./closed_question.js";
import { Composer } from "./composer.js";
import { onActions, part, showOnly, write } from "./dom.js";
import { Note } from "./notes.js";
import { OpenQuestion } from "./open_question.js";

const IN_VIEW = 0.9; // of a control's area

export class Visit {
  /** `root` is in `page`, or is it. `lesson` is what the outbox keeps of it with each record. */
  constructor(page, root, outbox, lesson = {}) {
    this.page = page;
    this.root = root;
    this.outbox = outbox;
    this.lesson = lesson;
    this.consent = null;
    this.cards = [];
    this.questions = [];
    this.isOver = false;
    this.onchange = () => {};
    this.onconsent = () => {};
    this.composer = this.newComposer(root.querySelector("#composer"));
    onActions(root, {
      agree: () => this.agree({ voice: true }),
      "agree-typing": () => this.agree({ voice: false }),
      "allow-voice": () => this.allow({ voice: true }),
      notice: () => this.enter("notice"),
      more: () => this.enter("compose"),
      comment: () => this.composer.begin(),
    });
    this.watchShortcut();
  }

  get composers() {
    return [this, ...this.questions].map((each) => each.composer).filter(Boolean);
  }

  get recordingComposer() {
    return this.composers.find((each) => each.recorder.take);
  }

  newComposer(root, question) {
    const name = ["comment", this.lesson.lessonCode].concat(question ? question.id : []).join(":");
    const send = (content) => this.send(Object.assign(content, question && { question }));
    const composer = new Composer(send, new Note(this.outbox.shared ? null : name), root);
    composer.recorder.onchange = () => this.render();
    return composer;
  }

  /** However long the questions are, a button to comment on the class stays on the screen. */
  watchShortcut() {
    const bar = part(this.root, "class-bar");
    if (!bar || !window.IntersectionObserver) return;
    const shares = new Map();
    const onSeen = (changes) => {
      for (const { target, intersectionRatio } of changes) shares.set(target, intersectionRatio);
      bar.classList.toggle("arrived", Math.max(...shares.values()) >= IN_VIEW);
    };
    this.observer = new IntersectionObserver(onSeen, { threshold: IN_VIEW });
    for (const way of [".record", "textarea"]) {
      this.observer.observe(this.composer.root.querySelector(way));
    }
  }

  agree(consent) {
    this.allow(consent);
    this.enter("compose", this.questions.length ? part(this.root, "questions") : null);
    if (this.questions.length) scrollTo(0, 0);
  }

  allow(consent) {
    this.consent = consent;
    this.render();
    this.onconsent(consent);
  }

  showStage(stage) {
    this.stage = this.page.dataset.at = stage;
    showOnly(this.page, "stage", stage);
  }

  enter(stage, focus = null) {
    this.showStage(stage);
    (focus || this.root.querySelector(`[data-stage="${stage}"][tabindex]`)).focus();
  }

  post(content) {
    return this.outbox.send(Object.assign(content, this.lesson));
  }

  send(content) {
    const parcel = this.post(content);
    if (this.isOver) return; // its author has already stepped away
    const card = this.show(parcel);
    this.enter(content.question ? this.stage : "sent", card.root);
  }

  /** An answer goes under its question. Once that is gone, a choice is only in "My comments". */
  show(parcel) {
    const { question: asked, choice } = parcel.record;
    const question = asked && this.questions.find((each) => each.asked.id === asked.id);
    if (choice && question) return question.take(parcel);
    if (choice) return null;
    const isRewritable = question || !asked;
    const card = new Card(parcel, isRewritable && ((refused) => this.rewrite(refused, question)));
    this.cards.push(card);
    if (question) question.take(card);
    card.onrender = () => this.render();
    this.render();
    return card;
  }

  rewrite(refused, question) {
    (question || this).composer.add(refused);
    if (question && !this.questions.includes(question)) this.list(question); // it was removed
    if (!this.consent) this.enter("notice");
    else if (question) question.unfold();
    else this.enter("compose");
  }

  list(question) {
    this.questions.push(question);
    part(this.root, "questions").append(question.root);
  }

  /** Takes the lesson's latest state. Whatever the student is busy with stays where it is. */
  showQuestions({ open, questions }) {
    if (!part(this.root, "questions")) return;
    const typedIn = document.activeElement.matches("textarea, input") && document.activeElement;
    const anchor = this.recordingComposer ? this.recordingComposer.root : typedIn;
    const top = anchor && anchor.getBoundingClientRect().top;
    const added = questions
      .filter(({ id }) => !this.questions.some((each) => each.asked.id === id))
      .map((asked) => new (asked.kind === "open" ? OpenQuestion : ClosedQuestion)(asked, this));
    for (const question of added) this.list(question);
    for (const question of this.questions) {
      const isListed = questions.some(({ id }) => id === question.asked.id);
      question.standing = isListed ? (open ? "asked" : "closed") : "removed";
    }
    this.render();
    write(part(this.root, "first-question"), questions.length && questions[0].text);
    if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - top);
    if (!added.length || !this.stage) return;
    const news = part(this.root, "news");
    write(news, `${news.dataset.lead} ${added[0].asked.text}`);
    if (!anchor) added[0].root.scrollIntoView({ block: "nearest" });
  }

  render() {
    if (this.isOver) return;
    this.cards = this.cards.filter((card) => card.root.parentNode);
    const hasReported = this.cards.some((card) => card.isReport);
    const recording = this.recordingComposer;
    const allowsVoice = Boolean(this.consent && this.consent.voice);
    for (const composer of this.composers) {
      composer.allowVoice(allowsVoice);
      composer.followReport(hasReported);
      composer.recorder.button.disabled = Boolean(recording) && composer !== recording;
    }
    for (const question of this.questions) question.render();
    this.questions = this.questions.filter((question) => question.root.parentNode);
    const isAsking = this.questions.length > 0;
    this.page.classList.toggle("asking", isAsking);
    // A large button would draw the answers. It does not move while it has yet to be tapped again.
    if (recording !== this.composer) this.composer.root.classList.toggle("compact", isAsking);
    this.page.classList.toggle("recording", Boolean(recording));
    showOnly(this.root, "way", this.composer.canSpeak ? "speak" : "type");
    this.onchange();
  }

  /** Takes it all off the screen. Its parcels are still delivered. */
  end() {
    this.isOver = true;
    for (const { recorder } of this.composers) recorder.cancel();
    for (const card of this.cards) card.remove();
    if (this.observer) this.observer.disconnect();
    this.root.remove();
  }
}
