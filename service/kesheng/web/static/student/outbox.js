// Gets each comment, and each withdrawal, to the server exactly once, however often it must try.

import { NoAnswer, Refusal, deleteComment, postComment } from "./api.js";
import { OWN, Storage } from "./storage.js";

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 20000;

export class Outbox {
  /** Any but the student's own keeps only what it still has to deliver. */
  static async open(name = OWN) {
    const outbox = new Outbox(await Storage.open(name), name !== OWN);
    const records = await outbox.storage.all();
    outbox.parcels = records.sort((a, b) => a.madeAt - b.madeAt).map((r) => new Parcel(outbox, r));
    for (const parcel of outbox.parcels) parcel.deliver();
    addEventListener("online", () => outbox.parcels.forEach((parcel) => parcel.retryNow()));
    return outbox;
  }

  constructor(storage, shared) {
    this.storage = storage;
    this.shared = shared;
    this.parcels = [];
    this.onchange = () => {};
    this.onrefusal = () => {};
  }

  /** `comment` has the `url` to post to, and `text` or `audio`. If `interrupted`, it waits.
   *  An answer has its `question`, and a closed one's `text` is also its `choice`. */
  send(comment) {
    const parcel = this.add(comment);
    parcel.update({}).then(() => parcel.deliver());
    return parcel;
  }

  add(fields) {
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const parcel = new Parcel(this, Object.assign({ key, madeAt: Date.now() }, fields));
    this.parcels.push(parcel);
    return parcel;
  }

  async keep(parcel) {
    const isFinished = parcel.record.gone || (this.shared && !parcel.hasErrand);
    this.parcels = this.parcels.filter((each) => each !== parcel).concat(isFinished ? [] : parcel);
    await (isFinished ? this.storage.remove(parcel.record) : this.storage.put(parcel.record));
  }
}

/** One comment. Its record holds the content until there is a receipt, and then only that. */
class Parcel {
  constructor(outbox, record) {
    this.outbox = outbox;
    this.record = record;
    this.isDelivering = false;
    this.isStalled = false;
    this.isBehind = false;
    this.retryNow = () => {};
    this.onchange = () => {};
  }

  get hasErrand() {
    const { receipt, refusal, interrupted, withdrawing, gone } = this.record;
    return !gone && Boolean(withdrawing || !(receipt || refusal || interrupted));
  }

  get earlierChoices() {
    const { madeAt, question } = this.record;
    return this.outbox.parcels.filter(({ record }) => {
      return record.choice && record.question.id === question.id && record.madeAt < madeAt;
    });
  }

  /** What follows a report goes with it, and a choice replaces another, if it arrives second. */
  get waitsFor() {
    const { madeAt, lessonCode, audience, withdrawing, choice } = this.record;
    if (choice) return this.earlierChoices.filter((each) => each.hasErrand);
    if (!lessonCode || audience || withdrawing) return [];
    return this.outbox.parcels.filter(({ record, hasErrand }) => {
      const isOnItsWay = hasErrand && !record.withdrawing;
      return isOnItsWay && record.lessonCode === lessonCode && record.madeAt < madeAt;
    });
  }

  async sendAnyway() {
    await this.update({ interrupted: false });
    this.deliver();
  }

  async withdraw() {
    await this.update({ withdrawing: true });
    this.retryNow();
    this.deliver();
  }

  forget() {
    return this.update({ gone: true, text: null, audio: null });
  }

  async update(changes) {
    Object.assign(this.record, changes);
    await this.outbox.keep(this);
    this.announce();
  }

  announce() {
    this.onchange();
    this.outbox.onchange();
  }

  async deliver() {
    if (this.isDelivering) return;
    this.isDelivering = true;
    for (let delayMs = FIRST_RETRY_MS; this.hasErrand; ) {
      try {
        await this.runErrand();
      } catch (failure) {
        if (failure instanceof Refusal) await this.giveUp(failure);
        else await this.wait(Math.max(delayMs, failure.retryAfterMs || 0));
        delayMs = Math.min(2 * delayMs, LONGEST_RETRY_MS);
      }
    }
    this.isDelivering = this.isStalled = false;
    this.announce();
    for (const next of this.outbox.parcels) if (next.isBehind) next.retryNow();
  }

  // An upload that seemed to fail may have arrived, and only its receipt can withdraw it.
  // So even a withdrawn comment is posted, held back from everyone, and deleted at once.
  async runErrand() {
    if (this.record.receipt) {
      await deleteComment(this.record.receipt);
      return this.forget();
    }
    this.isBehind = this.waitsFor.length > 0;
    if (this.isBehind) throw new NoAnswer();
    const hold = Boolean(this.record.audio || this.record.withdrawing);
    const { receipt } = await postComment(this.record, hold);
    await this.update({ receipt, url: null, text: null, audio: null });
    // The server has replaced them, unless this phone keeps no cookie by which to know it.
    if (this.record.choice) for (const earlier of this.earlierChoices) earlier.withdraw();
  }

  giveUp(refusal) {
    if (this.record.withdrawing) return this.forget(); // the server does not have it
    this.outbox.onrefusal(this);
    return this.update({ refusal: refusal.message, url: null, audio: null });
  }

  wait(delayMs) {
    this.isStalled = !this.isBehind || this.waitsFor.some((each) => each.isStalled);
    this.announce();
    return new Promise((resolve) => {
      this.retryNow = resolve;
      // At random, or a whole class would come back in the same instant.
      setTimeout(resolve, delayMs * (1 + Math.random() / 2));
    });
  }
}
