// Moves on when a lesson opens. A phone in a pocket asks nothing.

import { pageStarted } from "./dom.js";

const POLL_MS = 4000;
const { poll, stage } = document.getElementById("waiting").dataset;

async function look() {
  if (document.hidden) return;
  const reply = await fetch(poll);
  const hasChanged = reply.ok ? (await reply.text()) !== stage : reply.status === 404;
  if (hasChanged) location.replace(location.pathname + location.search);
}

function keepLooking() {
  // At random, so that a class which scanned together does not ask together.
  setTimeout(() => look().then(keepLooking, keepLooking), POLL_MS * (0.5 + Math.random()));
}

document.addEventListener("visibilitychange", () => look().catch(() => {}));
keepLooking();
pageStarted();
