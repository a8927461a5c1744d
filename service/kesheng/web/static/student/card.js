// One comment or answer on the screen, from sending through its transcript to withdrawal.

import { Refusal, changeComment, postMessage, readComment } from "./api.js";
import { showClassReplies } from "./class_replies.js";
import { fromTemplate, onActions, onSubmit, part, showOnly, write } from "./dom.js";
import { Note } from "./notes.js";
import { choiceLabel } from "./question.js";
import { Thread } from "./thread.js";

const FIRST_POLL_MS = 700;
const LONGEST_POLL_MS = 5000;
const CASE_POLL_MS = 30000;
const RENEWALS_PER_HOLD = 4;
const UNSETTLED_STATES = ["loading", "pending", "held"];
const ENDED_STATES = ["withdrawing", "withdrawn", "unknown"];
const PANELS = ["choices", "editor", "question", "to-school", "to-teacher"];

export class Card {
  /** Goes to the top of the list. `onRewrite` takes a comment that was refused. */
  constructor(parcel, onRewrite = null) {
    this.parcel = parcel;
    this.view = null; // what the server last said of the receipt
    this.panel = "choices";
    this.isFollowing = false;
    this.changes = 0;
    this.onrender = () => {};

    this.list = document.getElementById("comments");
    this.root = fromTemplate(document.getElementById("card"));
    this.field = part(this.root, "editor").elements.text;
    const draft = (kind) => new Note(parcel.outbox.shared ? null : `${kind}:${parcel.record.key}`);
    this.draft = draft("correction");
    this.thread = new Thread(part(this.root, "case"), parcel, draft("answer"), (message) =>
      this.ask(postMessage, message),
    );
    this.wireUp(onRewrite);
    parcel.onchange = () => this.render();
    this.list.prepend(this.root);
    if (this.draft.read()) this.edit(this.draft.read().text);
    this.render();
  }

  wireUp(onRewrite) {
    if (!(onRewrite && this.text)) this.root.querySelector('[data-action="rewrite"]').remove();
    onSubmit(part(this.root, "editor"), (text) => this.change({ text }));
    this.field.addEventListener("input", () => this.draft.write({ text: this.field.value }));
    part(this.root, "receipt").addEventListener("toggle", () => this.showReceipt());
    onActions(this.root, {
      confirm: () => this.change({}),
      edit: () => this.edit(this.text),
      ask: () => this.open("question"),
      "ask-school": () => this.open("to-school"),
      "ask-teacher": () => this.open("to-teacher"),
      "to-school": () => this.change({ audience: "school" }),
      "to-teacher": () => this.change({ audience: "teacher" }),
      back: () => this.open("choices"),
      withdraw: () => this.parcel.withdraw().then(() => this.open("choices")),
      send: () => this.parcel.sendAnyway(),
      retry: () => this.parcel.retryNow(),
      forget: () => this.forget(),
      rewrite: () => {
        onRewrite(this.parcel.record);
        this.forget();
      },
      copy: () => this.copyLink(),
    });
  }

  get state() {
    const { receipt, refusal, interrupted, withdrawing, gone } = this.parcel.record;
    if (withdrawing) return gone ? "withdrawn" : "withdrawing";
    if (gone) return "unknown";
    if (refusal) return "refused";
    if (interrupted) return "interrupted";
    if (!receipt) return this.parcel.isStalled ? "waiting" : "sending";
    if (!this.view) return "loading";
    return this.view.status === "done" && this.view.held ? "held" : this.view.status;
  }

  /** The question that it answers, if any. A receipt's link has only the server's word for it. */
  get question() {
    return this.parcel.record.question || (this.view && this.view.question);
  }

  get choice() {
    return this.parcel.record.choice || (this.view && this.view.choice);
  }

  get text() {
    if (this.choice) return choiceLabel(this.question, this.choice);
    return (this.view && this.view.comment ? this.view.comment : this.parcel.record).text || "";
  }

  get isThere() {
    return !ENDED_STATES.includes(this.state);
  }

  get isReport() {
    const { audience } = this.parcel.record;
    return this.isThere && (this.view ? this.view.referred : audience === "school");
  }

  /** Its author began to correct it, or to replace a transcript, and has not saved that. */
  get isKnownToBeWrong() {
    return this.panel === "editor" && (this.view.held || this.field.value !== this.text);
  }

  // It never touches the editor's field, so news from the server cannot undo a correction.
  render() {
    const { state, isThere } = this;
    const { receipt, refusal, lessonTitle } = this.parcel.record;
    const view = (isThere && this.view) || {};
    this.root.dataset.state = state;
    showOnly(this.root, "when", state);
    for (const panel of PANELS) part(this.root, panel).hidden = !isThere || panel !== this.panel;
    for (const edit of this.root.querySelectorAll('[data-action="edit"]')) {
      if (!view.can_correct) edit.hidden = true;
    }
    write(part(this.root, "lesson"), lessonTitle);
    write(part(this.root, "asked"), this.question && this.question.text);
    showOnly(this.root, "kind", this.choice ? "choice" : this.question ? "answer" : "comment");
    write(part(this.root, "refusal"), refusal);
    write(part(this.root, "text"), isThere && this.panel !== "editor" && this.text);
    part(this.root, "receipt").hidden = !(isThere && receipt);
    this.showDelivery(view);
    this.thread.render(view.case);
    showClassReplies(this.root, view.replies);
    if (!isThere) for (const draft of [this.draft, this.thread.draft]) draft.erase();
    this.onrender();
    if (!this.isFollowing) this.follow();
  }

  showDelivery({ status, comment, delivery, referred, case: report }) {
    const concerns = comment ? comment.concerns : [];
    if (delivery === "review" && report && report.state === "closed") delivery = "reviewed";
    showOnly(this.root, "delivery", status === "done" ? delivery : null);
    for (const help of this.root.querySelectorAll("[data-concern]")) {
      help.hidden = !concerns.includes(help.dataset.concern);
    }
    part(this.root, "referred").hidden = !referred;
    part(this.root, "insulting").hidden = delivery !== "review" || !concerns.includes("abuse");

    let move = null;
    if (status === "done" && this.panel === "choices" && !this.choice) {
      if (delivery !== "school") move = "to-school";
      else move = report && report.state === "false_alarm" ? "false-alarm" : "to-teacher";
    }
    showOnly(this.root, "move", move);
  }

  showReceipt() {
    const { receipt } = this.parcel.record;
    const { receiptPage, receiptPicture } = this.list.dataset;
    part(this.root, "picture").src = receiptPicture.replace("RECEIPT", encodeURIComponent(receipt));
    const link = part(this.root, "link");
    if (link) link.value = `${location.origin}${receiptPage}#receipt=${receipt}`;
  }

  /** Asks often while the comment is being read or is held, and now and then about its case. */
  async follow() {
    const isUnsettled = () => UNSETTLED_STATES.includes(this.state);
    const hasCase = () => this.isThere && this.view && this.view.case;
    this.isFollowing = true;
    let delayMs = FIRST_POLL_MS;
    while (this.root.isConnected && (isUnsettled() || hasCase())) {
      if (isUnsettled() || !document.hidden) await this.refresh();
      await new Promise((resolve) => setTimeout(resolve, isUnsettled() ? delayMs : CASE_POLL_MS));
      delayMs = Math.min(1.2 * delayMs, LONGEST_POLL_MS);
    }
    this.isFollowing = false;
  }

  async refresh() {
    const changesBefore = this.changes;
    try {
      const view = await readComment(this.parcel.record.receipt);
      if (this.changes === changesBefore) this.view = view; // else it is out of date
      this.render();
    } catch (failure) {
      if (failure.status === 404) await this.parcel.forget();
    }
  }

  open(panel) {
    this.panel = panel;
    clearInterval(this.holdTimer);
    if (panel !== "editor") this.draft.erase();
    this.report(null);
    this.render();
    (panel === "editor" ? this.field : this.root).focus();
  }

  edit(text) {
    this.field.value = text;
    this.draft.write({ text });
    this.open("editor");
    const renewalMs = (1000 * this.list.dataset.holdSeconds) / RENEWALS_PER_HOLD;
    this.holdTimer = setInterval(() => this.extendHold(), renewalMs);
    this.extendHold();
  }

  extendHold() {
    if (!UNSETTLED_STATES.includes(this.state)) return;
    changeComment(this.parcel.record.receipt, { confirm: false }).catch(() => {}); // tried again
  }

  /** Resolves to whether the server took it. If not, the editor stays as it is. */
  async change(changes) {
    const wasTaken = await this.ask(changeComment, changes);
    if (wasTaken) this.open("choices");
    return wasTaken;
  }

  async ask(call, body) {
    try {
      this.view = await call(this.parcel.record.receipt, body);
    } catch (failure) {
      this.report(failure);
      return false;
    }
    this.changes += 1;
    this.report(null);
    this.render();
    return true;
  }

  async saveOpenCorrection() {
    const text = this.field.value.trim();
    return !this.isKnownToBeWrong || !text || this.change({ text });
  }

  report(failure) {
    const isRefusal = failure instanceof Refusal;
    write(part(this.root, "mistake"), isRefusal && failure.message);
    part(this.root, "unanswered").hidden = !failure || isRefusal;
    if (failure) part(this.root, "mistake").parentNode.scrollIntoView({ block: "nearest" });
  }

  copyLink() {
    const link = part(this.root, "link");
    link.focus();
    link.setSelectionRange(0, link.value.length);
    // navigator.clipboard is missing in WeChat and over plain HTTP.
    part(this.root, "copied").hidden = !document.execCommand("copy");
  }

  forget() {
    const { onrender } = this;
    this.remove();
    this.parcel.forget();
    onrender();
  }

  /** Take it off the screen. Its parcel is still delivered. */
  remove() {
    clearInterval(this.holdTimer);
    this.parcel.onchange = this.onrender = () => {};
    this.root.remove();
  }
}
