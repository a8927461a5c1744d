// Keeps a transcript current, with new passages and others' corrections, and never reloads it.

import { lineAt } from "./player.js";

const POLL_MS = { pending: 1000, done: 5000 };
const TIMEOUT_MS = 30000;

export const section = document.querySelector("#transcript");
const lines = section.querySelector("#lines");
const offline = document.querySelector("[data-offline]");
const notAnswering = offline.textContent;

export const standing = () => document.querySelector("#standing").dataset;
const version = () => `${standing().stage} ${standing().revision}`;
let summarised = version();

async function fetchPage(url) {
  const giveUp = new AbortController();
  setTimeout(() => giveUp.abort(), TIMEOUT_MS);
  const reply = await fetch(url, { signal: giveUp.signal, redirect: "manual" }).catch(() => null);
  const html = reply?.ok && (await reply.text().catch(() => null));
  const isGone = [403, 404].includes(reply?.status);
  const { gone, signedOut } = section.dataset;
  offline.textContent = reply?.type === "opaqueredirect" ? signedOut : isGone ? gone : notAnswering;
  offline.hidden = Boolean(html);
  return html && new DOMParser().parseFromString(html, "text/html");
}

// Whatever grows above it, the line that is being read stays where it is on the screen.
function holdingStill(change) {
  const isReading = section.getBoundingClientRect().top < innerHeight / 2 && scrollY > 0;
  const held =
    document.activeElement.closest("#lines > li") ??
    (isReading && [...lines.children].find((line) => line.getBoundingClientRect().top >= 0));
  const top = held && held.getBoundingClientRect().top;
  change();
  if (held) scrollBy(0, held.getBoundingClientRect().top - top);
}

function swap(page, id) {
  const [old, fresh] = [document, page].map((each) => each.getElementById(id));
  if (old && fresh && !old.isEqualNode(fresh)) old.replaceWith(fresh);
}

// Passages may be heard out of order. A line keeps its link, its button and any open editor.
function place(fresh) {
  const line = lineAt(Number(fresh.dataset.at));
  if (line?.dataset.at !== fresh.dataset.at) return line ? line.after(fresh) : lines.prepend(fresh);
  const wordsOf = (each) => each.querySelectorAll(":scope > :is(p, .tag)");
  wordsOf(line).forEach((part) => part.remove());
  line.querySelector("a").after(...wordsOf(fresh));
  delete line.dataset.heard;
  Object.assign(line.dataset, fresh.dataset);
}

export async function refresh() {
  const query = new URLSearchParams(location.search);
  query.set("since", standing().revision);
  const page = await fetchPage(`${section.dataset.changes}?${query}`);
  const latest = page && page.querySelector("#standing").dataset;
  if (!latest || Number(latest.revision) < Number(standing().revision)) return;
  holdingStill(() => {
    page.querySelectorAll("ol > li").forEach(place);
    swap(page, "standing");
    swap(page, "replacements");
    section.querySelector("#more-to-come").hidden = latest.stage !== "pending";
    section.hidden = !(latest.stage in POLL_MS);
  });
}

// The report, the downloads and the search's hits follow the text.
async function summarise() {
  const wanted = version();
  if (wanted === summarised || standing().stage === "pending") return;
  const page = await fetchPage(location.href);
  if (!page) return;
  holdingStill(() => ["summary", "hits"].forEach((id) => swap(page, id)));
  summarised = wanted;
}

async function keepCurrent() {
  if (!document.hidden) await refresh().then(summarise);
  if (standing().stage in POLL_MS) setTimeout(keepCurrent, POLL_MS[standing().stage]);
}

setTimeout(keepCurrent, POLL_MS[standing().stage]);
