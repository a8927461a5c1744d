// What all of a teacher's questions have on the screen, and news of which are being asked.

import { readLive } from "./api.js";
import { fromTemplate, part, write } from "./dom.js";

const POLL_MS = 10000;
const REST_PER_WAIT = 20; // a server that is slow to answer is asked less often
const LONGEST_REST_MS = 60000;

export class Question {
  constructor(asked, visit, templateId) {
    this.asked = asked;
    this.visit = visit;
    this.standing = "asked"; // or "removed" by the teacher, or "closed" with its lesson
    this.root = fromTemplate(document.getElementById(templateId));
    const words = part(this.root, "words");
    write(words, asked.text);
    words.id = `question-${asked.id}`;
    this.root.setAttribute("aria-labelledby", words.id);
  }
}

/** A choice as its student read it. */
export function choiceLabel({ kind }, choice) {
  return kind === "yes_no" ? document.getElementById("comments").dataset[choice] : choice;
}

/** Calls `onLive` with whether the lesson is open and what it asks, while the page is in view. */
export function watchLesson(page, onLive) {
  let dueAt = 0;
  const rest = (waitedMs) => {
    const restMs = Math.min(Math.max(POLL_MS, REST_PER_WAIT * waitedMs), LONGEST_REST_MS);
    dueAt = Date.now() + restMs * (1 + Math.random() / 2); // or a class would ask in step
  };
  const askIfDue = async () => {
    const askedAt = Date.now();
    if (document.hidden || askedAt < dueAt) return;
    dueAt = Infinity;
    const live = await readLive(page.dataset.liveUrl).catch(() => null);
    rest(Date.now() - askedAt);
    if (live) onLive(live);
  };
  rest(0);
  onLive(JSON.parse(page.dataset.live));
  setInterval(askIfDue, 500);
}
