// A lesson on a student's own phone: the notice, then the composer, then their comments.

import { Card } from "./card.js";
import { Composer } from "./composer.js";
import { onActions, pageStarted, part, showOnly } from "./dom.js";
import { Note } from "./notes.js";
import { Outbox } from "./outbox.js";

const page = document.getElementById("lesson");
const lesson = { lessonCode: page.dataset.code, lessonTitle: page.dataset.title };

function enter(stage) {
  showOnly(page, "stage", stage);
  page.querySelector(`[data-stage="${stage}"]`).focus();
}

function takeComments(outbox, earlier) {
  const cards = [];
  let hasAgreed = false;
  const compose = () => enter(hasAgreed ? "compose" : "notice");
  const agree = (toVoice) => {
    hasAgreed = true;
    composer.allowVoice(toVoice);
    compose();
  };
  const show = (parcel) => {
    const card = new Card(parcel, (comment) => {
      composer.add(comment);
      compose();
    });
    cards.push(card);
    card.onrender = () => composer.followReport(cards.some((each) => each.isReport));
    card.onrender();
    return card;
  };
  const composer = new Composer((comment) => {
    const card = show(outbox.send(Object.assign(comment, lesson)));
    part(page, "has-draft").hidden = true;
    enter("sent");
    card.root.focus();
  }, new Note(`comment:${lesson.lessonCode}`));
  onActions(page, { agree: () => agree(true), "agree-typing": () => agree(false), more: compose });

  earlier.forEach(show);
  const hasDraft = Boolean(composer.field.value);
  const cameToReport = composer.schoolOnly.disabled;
  part(page, "has-draft").hidden = !hasDraft;
  if (earlier.length && !hasDraft && !cameToReport) enter("sent");
}

Outbox.open().then((outbox) => {
  const earlier = outbox.parcels.filter(({ record }) => record.lessonCode === lesson.lessonCode);
  if (page.querySelector("#composer")) takeComments(outbox, earlier);
  else for (const parcel of earlier) new Card(parcel);
  outbox.onchange = () => (page.querySelector("#forgetful").hidden = outbox.storage.isReliable);
  pageStarted();
});
