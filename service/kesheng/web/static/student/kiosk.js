// A shared tablet. Nothing of one student's turn is left for the next, but their upload goes on.

import { pageStarted, part } from "./dom.js";
import { Note } from "./notes.js";
import { Outbox } from "./outbox.js";
import { watchLesson } from "./question.js";
import { Turn } from "./turn.js";

const page = document.getElementById("kiosk");
const undelivered = new Note(`undelivered:${page.dataset.code}`);
let undeliveredCount = undelivered.read() || 0;
let live = JSON.parse(page.dataset.live);
let turn = null;
const wasOpen = live.open;

function showCount(id, count) {
  const notice = document.getElementById(id);
  part(notice, "count").textContent = count;
  notice.hidden = !count;
}

function countUndelivered(count = 1) {
  undeliveredCount += count;
  undelivered.write(undeliveredCount);
  showCount("undelivered", undeliveredCount);
}

function startTurn(outbox) {
  turn = new Turn(page, outbox, live, (refusedCount) => {
    if (refusedCount) countUndelivered(refusedCount);
    startTurn(outbox);
  });
}

// Nobody reloads a kiosk, which would go on inviting comments after its lesson has closed.
function followLesson(outbox, latest) {
  live = latest;
  turn.visit.showQuestions(live);
  const isIdle = turn.visit.stage === "notice" && !outbox.parcels.length;
  if (isIdle && live.open !== wasOpen) location.reload();
}

Outbox.open("kesheng-kiosk").then((outbox) => {
  outbox.onchange = () => showCount("queue", outbox.parcels.filter((each) => each.isStalled).length);
  outbox.onrefusal = (parcel) => turn.parcels.includes(parcel) || countUndelivered();
  showCount("undelivered", undeliveredCount);
  startTurn(outbox);

  for (const type of ["click", "keydown", "input"]) addEventListener(type, () => turn.stay());
  // The clipboard would outlast the turn.
  for (const type of ["copy", "cut"]) addEventListener(type, (event) => event.preventDefault());
  addEventListener("pagehide", () => turn.end()); // or Back could bring the turn back
  document.addEventListener("visibilitychange", () => turn.countDown());
  setInterval(() => turn.countDown(), 500);
  watchLesson(page, (latest) => followLesson(outbox, latest));
  pageStarted();
});
