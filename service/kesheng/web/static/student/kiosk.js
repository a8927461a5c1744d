// A shared tablet. Nothing of one student's turn is left for the next, but their upload goes on.

import { pageStarted, part } from "./dom.js";
import { Note } from "./notes.js";
import { Outbox } from "./outbox.js";
import { Turn } from "./turn.js";

const CLOSING_CHECK_MS = 60000;

const page = document.getElementById("kiosk");
const undelivered = new Note(`undelivered:${page.dataset.code}`);
let undeliveredCount = undelivered.read() || 0;
let turn = null;

function showCount(id, count) {
  const notice = document.getElementById(id);
  part(notice, "count").textContent = count;
  notice.hidden = !count;
}

function countUndelivered() {
  undeliveredCount += 1;
  undelivered.write(undeliveredCount);
  showCount("undelivered", undeliveredCount);
}

function startTurn(outbox) {
  turn = new Turn(page, outbox, (wasRefused) => {
    if (wasRefused) countUndelivered();
    startTurn(outbox);
  });
}

// Nobody reloads a kiosk, which would go on inviting comments after its lesson has closed.
async function reloadIfClosed(outbox) {
  const html = await (await fetch(location.href, { credentials: "same-origin" })).text();
  const now = new DOMParser().parseFromString(html, "text/html").getElementById("kiosk");
  const isIdle = turn.stage === "notice" && !outbox.parcels.length;
  if (isIdle && now && now.dataset.barrier !== page.dataset.barrier) location.reload();
}

Outbox.open("kesheng-kiosk").then((outbox) => {
  outbox.onchange = () => showCount("queue", outbox.parcels.filter((each) => each.isStalled).length);
  outbox.onrefusal = (parcel) => (turn.card && turn.card.parcel === parcel) || countUndelivered();
  showCount("undelivered", undeliveredCount);
  startTurn(outbox);

  for (const type of ["click", "keydown", "input"]) addEventListener(type, () => turn.stay());
  // The clipboard would outlast the turn.
  for (const type of ["copy", "cut"]) addEventListener(type, (event) => event.preventDefault());
  addEventListener("pagehide", () => turn.end()); // or Back could bring the turn back
  document.addEventListener("visibilitychange", () => turn.countDown());
  setInterval(() => turn.countDown(), 500);
  setInterval(() => reloadIfClosed(outbox).catch(() => {}), CLOSING_CHECK_MS);
  pageStarted();
});
