// A report's case on its card: how far it has got, the school's replies, and a form to answer.

import { fromTemplate, onSubmit, part, showOnly, write } from "./dom.js";

export function replyCount(report) {
  return report ? report.messages.filter(({ author }) => author === "school").length : 0;
}

export class Thread {
  /** `post` takes a message, and resolves to whether the server took it. */
  constructor(root, parcel, draft, post) {
    this.root = root;
    this.parcel = parcel;
    this.draft = draft;
    this.form = root.querySelector("form");
    this.onreply = () => {};
    Object.entries(draft.read() || {}).forEach(([name, value]) => {
      this.form.elements[name].value = value;
      part(root, "answer").open = true;
    });
    this.form.addEventListener("input", () => draft.write(this.message));
    onSubmit(this.form, () => this.answer(post));
  }

  get message() {
    const message = {};
    for (const { name, value } of this.form.elements) {
      if (name && value.trim()) message[name] = value;
    }
    return message;
  }

  async answer(post) {
    if (!Object.keys(this.message).length) return this.form.elements.text.focus();
    const button = this.form.querySelector("button");
    button.disabled = true;
    if (await post(this.message)) {
      this.form.reset();
      this.draft.erase();
      part(this.root, "answer").open = false;
    }
    button.disabled = false;
  }

  /** `report` is the receipt's `case`, if it has one. */
  render(report) {
    this.root.hidden = !report;
    if (!report) return;
    showOnly(this.root, "case", report.state);
    write(part(this.root, "contact"), report.contact);
    part(this.root, "has-contact").hidden = !report.contact;
    const list = part(this.root, "thread");
    for (const { author, text, on } of report.messages.slice(list.children.length)) {
      const item = fromTemplate(this.root.querySelector("template"));
      item.classList.toggle("school", author === "school");
      showOnly(item, "author", author);
      write(part(item, "on"), on);
      write(part(item, "words"), text);
      list.append(item);
    }
    this.noteReplies(replyCount(report));
  }

  noteReplies(count) {
    const { repliesSeen } = this.parcel.record;
    if (count === repliesSeen || document.hidden) return;
    this.parcel.update({ repliesSeen: count });
    if (count <= (repliesSeen || 0)) return;
    part(this.root, "new-reply").hidden = false;
    this.onreply();
  }
}
