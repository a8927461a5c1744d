// A lesson on a student's own phone: the notice, then the composer, then their comments.

import { Card } from "./card.js";
import { Composer } from "./composer.js";
import { onActions, pageStarted, showOnly } from "./dom.js";
import { Outbox } from "./outbox.js";

const page = document.getElementById("lesson");
const lesson = { lessonCode: page.dataset.code, lessonTitle: page.dataset.title };

function enter(stage) {
  showOnly(page, "stage", stage);
  page.querySelector(`[data-stage="${stage}"]`).focus();
}

function takeComments(outbox, hasSentBefore) {
  let hasAgreed = false;
  const compose = () => enter(hasAgreed ? "compose" : "notice");
  const rewrite = (text) => {
    composer.addText(text);
    compose();
  };
  const composer = new Composer((comment) => {
    const card = new Card(outbox.send(Object.assign(comment, lesson)), rewrite);
    enter("sent");
    card.root.focus();
  });
  onActions(page, {
    agree: () => {
      hasAgreed = true;
      compose();
    },
    more: compose,
  });
  if (hasSentBefore) enter("sent");
  return rewrite;
}

Outbox.open({ shared: false }).then((outbox) => {
  const earlier = outbox.parcels.filter(({ record }) => record.lessonCode === lesson.lessonCode);
  const rewrite = page.querySelector("#composer") && takeComments(outbox, earlier.length > 0);
  for (const parcel of earlier) new Card(parcel, rewrite);
  outbox.onchange = () => (page.querySelector("#forgetful").hidden = outbox.storage.isReliable);
  pageStarted();
});
