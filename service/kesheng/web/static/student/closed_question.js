// A question that one tap answers. Another tap changes the answer.

import { readComment } from "./api.js";
import { onActions, part, showOnly, write } from "./dom.js";
import { Question, choiceLabel } from "./question.js";

const SHORT_LABEL_CHARACTERS = 4;

export class ClosedQuestion extends Question {
  constructor(asked, visit) {
    super(asked, visit, "closed-question");
    this.parcels = [];
    this.wasTakenBack = false;
    // Buttons and not radios, whose arrow keys would send each choice that they pass.
    this.buttons = asked.choices.map((choice) => {
      const button = document.createElement("button");
      write(button, choiceLabel(asked, choice));
      button.value = choice;
      button.addEventListener("click", () => this.choose(choice));
      return button;
    });
    const options = part(this.root, "options");
    options.append(...this.buttons);
    // A scale that wrapped would lose its order.
    const isScale = asked.kind === "scale";
    const isShort = asked.choices.every((choice) => choice.length <= SHORT_LABEL_CHARACTERS);
    if (isScale) options.classList.add(isShort ? "in-a-row" : "stacked");
    part(this.root, "ends").hidden = !isScale || asked.choices.join("") !== "12345";
    onActions(this.root, { "take-back": () => this.takeBack() });
  }

  get standingParcels() {
    return this.parcels.filter(({ record }) => !(record.withdrawing || record.gone || record.refusal));
  }

  get chosen() {
    const latest = this.standingParcels.pop();
    return latest ? latest.record.choice : null;
  }

  get state() {
    if (this.parcels.some((each) => each.isStalled)) return "waiting";
    if (this.parcels.some((each) => each.hasErrand)) return "sending";
    return this.chosen ? "done" : this.wasTakenBack ? "taken-back" : null;
  }

  take(parcel) {
    this.parcels.push(parcel);
    parcel.onchange = () => this.visit.render();
    const { receipt } = parcel.record;
    // It may have been withdrawn elsewhere, by its receipt's link.
    if (receipt) readComment(receipt).catch(({ status }) => status === 404 && parcel.forget());
    this.visit.render();
  }

  choose(choice) {
    if (choice === this.chosen) return;
    // The server replaces a phone's answer, but takes each post from a kiosk for another student's.
    this.clear(this.visit.outbox.shared);
    const { url } = this.visit.composer;
    this.take(this.visit.post({ url, question: this.asked, text: choice, choice }));
  }

  takeBack() {
    const pressed = this.buttons.find((button) => button.value === this.chosen);
    this.wasTakenBack = true;
    this.clear(true);
    (pressed.disabled ? this.root : pressed).focus();
  }

  clear(withdraws) {
    for (const parcel of this.parcels) if (parcel.record.refusal) parcel.forget();
    if (withdraws) for (const parcel of this.standingParcels) parcel.withdraw();
  }

  render() {
    if (this.standing === "removed") return this.root.remove();
    this.parcels = this.parcels.filter(({ record }) => !record.gone);
    const { chosen } = this;
    for (const button of this.buttons) {
      button.setAttribute("aria-pressed", button.value === chosen);
      button.disabled = this.standing !== "asked";
    }
    showOnly(this.root, "standing", this.standing);
    showOnly(this.root, "progress", this.state);
    write(part(this.root, "refusal"), this.parcels.map(({ record }) => record.refusal).pop());
    part(this.root, "take-back").hidden = !chosen;
  }
}
