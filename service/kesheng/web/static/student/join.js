// A lesson on a student's own phone: the notice, then the questions and the composer, then cards.

import { Card } from "./card.js";
import { pageStarted } from "./dom.js";
import { Note } from "./notes.js";
import { Outbox } from "./outbox.js";
import { watchLesson } from "./question.js";
import { Visit } from "./visit.js";

const page = document.getElementById("lesson");
const lesson = { lessonCode: page.dataset.code, lessonTitle: page.dataset.title };

function takeComments(outbox, earlier) {
  const visit = new Visit(page, page, outbox, lesson);
  const cameToReport = visit.composer.schoolOnly.disabled;
  if (!cameToReport) watchLesson(page, (live) => visit.showQuestions(live));
  for (const parcel of earlier) visit.show(parcel);

  // Each lesson's notice has its own terms, and so has the page that speaks only to the school.
  const consent = new Note(`${cameToReport ? "school-consent" : "consent"}:${lesson.lessonCode}`);
  visit.allow(consent.read());
  visit.onconsent = (given) => consent.write(given);
  const hasCommented = earlier.some(({ record }) => !record.question);
  const isDone = hasCommented && !visit.composer.field.value && !cameToReport;
  visit.showStage(visit.consent ? (isDone ? "sent" : "compose") : "notice");
}

Outbox.open().then((outbox) => {
  const earlier = outbox.parcels.filter(({ record }) => record.lessonCode === lesson.lessonCode);
  if (page.querySelector("#composer")) takeComments(outbox, earlier);
  else for (const parcel of earlier) new Card(parcel);
  outbox.onchange = () => (page.querySelector("#forgetful").hidden = outbox.storage.isReliable);
  pageStarted();
});
