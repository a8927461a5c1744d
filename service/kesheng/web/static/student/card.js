// One comment on the screen, from sending through its transcript to withdrawal.

import { Refusal, confirmComment, readComment } from "./api.js";
import { onActions, onSubmit, part, showOnly } from "./dom.js";

const FIRST_POLL_MS = 700;
const LONGEST_POLL_MS = 5000;
const ENDED_STATES = ["withdrawing", "withdrawn", "unknown"];

export class Card {
  /** Goes to the top of the list. `onRewrite` takes the text of a comment that was refused. */
  constructor(parcel, onRewrite = null) {
    this.parcel = parcel;
    this.view = null; // what the server last said of the receipt
    this.panel = "choices"; // or "editor", or "question"
    this.isFollowing = false;
    this.confirmations = 0;
    this.onstatechange = () => {};

    this.list = document.getElementById("comments");
    this.root = document.importNode(document.getElementById("card").content, true).children[0];
    this.field = this.root.querySelector("textarea");
    this.wireUp(onRewrite);
    parcel.onchange = () => this.render();
    this.render();
    this.list.prepend(this.root);
  }

  wireUp(onRewrite) {
    if (!(onRewrite && this.text)) this.root.querySelector('[data-action="rewrite"]').remove();
    onSubmit(part(this.root, "editor"), (text) => this.confirm(text));
    onActions(this.root, {
      confirm: () => this.confirm(),
      edit: () => this.edit(),
      ask: () => this.open("question"),
      back: () => this.open("choices"),
      withdraw: () => this.parcel.withdraw().then(() => this.open("choices")),
      retry: () => this.parcel.retryNow(),
      forget: () => this.forget(),
      rewrite: () => {
        onRewrite(this.text);
        this.forget();
      },
      copy: () => this.copyLink(),
    });
  }

  get state() {
    const { receipt, refusal, withdrawing, gone } = this.parcel.record;
    if (withdrawing) return gone ? "withdrawn" : "withdrawing";
    if (gone) return "unknown";
    if (refusal) return "refused";
    if (!receipt) return this.parcel.isStalled ? "waiting" : "sending";
    if (!this.view) return "loading";
    return this.view.status === "done" && this.view.held ? "held" : this.view.status;
  }

  get text() {
    return (this.view && this.view.comment ? this.view.comment : this.parcel.record).text || "";
  }

  // It never touches the editor's field, so news from the server cannot undo a correction.
  render() {
    const { state, view } = this;
    const { receipt, refusal, lessonTitle } = this.parcel.record;
    const isThere = !ENDED_STATES.includes(state);
    showOnly(this.root, "when", state);
    for (const panel of ["choices", "editor", "question"]) {
      part(this.root, panel).hidden = !isThere || panel !== this.panel;
    }
    this.write("lesson", lessonTitle);
    this.write("refusal", refusal);
    this.write("text", isThere && this.panel !== "editor" && this.text);
    this.showHelp(isThere && view);
    if (part(this.root, "receipt")) {
      part(this.root, "receipt").hidden = !(isThere && receipt);
      const page = location.origin + this.list.dataset.receiptPage;
      part(this.root, "link").value = `${page}#receipt=${receipt}`;
    }
    if (state !== this.root.dataset.state) {
      this.root.dataset.state = state;
      this.onstatechange();
    }
    if (state === "loading" && !this.isFollowing) this.follow();
  }

  showHelp(view) {
    const concerns = view && view.comment ? view.comment.concerns : [];
    const isReferred = Boolean(view && view.referred);
    this.write("help", view && view.help_contact);
    for (const help of this.root.querySelectorAll("[data-concern]")) {
      help.hidden = !concerns.includes(help.dataset.concern);
    }
    part(this.root, "referred").hidden = !isReferred;
    part(this.root, "insulting").hidden = isReferred || !concerns.includes("abuse");
  }

  // Only if it differs, or a screen reader would read it out again.
  write(name, text) {
    const element = part(this.root, name);
    if (element && element.textContent !== (text || "")) element.textContent = text || "";
  }

  async follow() {
    this.isFollowing = true;
    let delayMs = FIRST_POLL_MS;
    while (this.isFollowing && ["loading", "pending", "held"].includes(this.state)) {
      await this.refresh();
      await new Promise((resolve) => setTimeout(resolve, delayMs));
      delayMs = Math.min(1.2 * delayMs, LONGEST_POLL_MS);
    }
  }

  async refresh() {
    const confirmationsBefore = this.confirmations;
    try {
      const view = await readComment(this.parcel.record.receipt);
      if (this.confirmations === confirmationsBefore) this.view = view; // else it is out of date
      this.render();
    } catch (failure) {
      if (failure.status === 404) await this.parcel.forget();
    }
  }

  open(panel) {
    this.panel = panel;
    this.report(null);
    this.render();
    (panel === "editor" ? this.field : this.root).focus();
  }

  edit() {
    this.field.value = this.text;
    this.open("editor");
  }

  /** Resolves to whether the server took it. If not, the editor stays as it is. */
  async confirm(text) {
    try {
      this.view = await confirmComment(this.parcel.record.receipt, text);
    } catch (failure) {
      this.report(failure);
      return false;
    }
    this.confirmations += 1;
    this.open("choices");
    return true;
  }

  async saveOpenCorrection() {
    const text = this.field.value.trim();
    return this.panel !== "editor" || !text || text === this.text || this.confirm(text);
  }

  report(failure) {
    const isRefusal = failure instanceof Refusal;
    this.write("mistake", isRefusal && failure.message);
    part(this.root, "unanswered").hidden = !failure || isRefusal;
  }

  copyLink() {
    const link = part(this.root, "link");
    link.focus();
    link.setSelectionRange(0, link.value.length);
    // navigator.clipboard is missing in WeChat and over plain HTTP.
    part(this.root, "copied").hidden = !document.execCommand("copy");
  }

  forget() {
    this.remove();
    this.parcel.forget();
  }

  /** Take it off the screen. Its parcel is still delivered. */
  remove() {
    this.isFollowing = false;
    this.parcel.onchange = this.onstatechange = () => {};
    this.root.remove();
  }
}
