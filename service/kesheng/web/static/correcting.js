// Corrects a transcript's lines in place, and offers to make each correction throughout.

import { playFrom } from "./player.js";
import { refresh, section, standing } from "./transcript.js";

const template = section.querySelector("#editor");
const { dataset: words } = template;
const seen = new WeakMap(); // for each editor, its line's text when the user last saw it

const copyOf = (selector) => template.content.querySelector(selector).cloneNode(true);
const partOf = (box, action) => box.querySelector(`[data-do=${action}]`);
const lineOf = (part) => part.closest("#lines > li");
const textOf = (line) => line.querySelector(":scope > p:not(.failure)")?.textContent ?? null;
const isChanged = (editor) => editor.querySelector("textarea").value !== (seen.get(editor) ?? "");

// Resolves to the answer, and shows a refusal in the box, where what was typed stays.
async function send(box, method, url, body) {
  const reply = await fetch(url, {
    method,
    body: JSON.stringify(body),
    headers: {
      "Content-Type": "application/json",
      "Accept-Language": document.documentElement.lang,
      "X-CSRFToken": standing().csrfToken, // polled, so it is good after signing in again
    },
  }).catch(() => null);
  const answer = await reply?.json().catch(() => ({}));
  const problem = reply?.status === 401 ? section.dataset.signedOut : answer?.message;
  const alert = box?.querySelector("[role=alert]") ?? document.querySelector("[data-offline]");
  Object.assign(alert, { hidden: reply?.ok, textContent: problem ?? words.unsent });
  return { ...answer, ok: reply?.ok, status: reply?.status };
}

function show(editor) {
  const line = lineOf(editor);
  seen.set(editor, textOf(line));
  const note = editor.querySelector("[data-heard-note]");
  note.hidden = partOf(editor, "restore").hidden = !("heard" in line.dataset);
  note.lastElementChild.textContent = line.dataset.heard || "—";
}

function edit(button) {
  for (const box of section.querySelectorAll(".editor, .offer")) {
    if (box.matches(".offer") || !isChanged(box)) box.remove();
  }
  const line = lineOf(button);
  if (!line.querySelector(".editor")) {
    const editor = line.appendChild(copyOf(".editor"));
    show(editor);
    const field = editor.querySelector("textarea");
    field.value = textOf(line) ?? "";
    field.rows = Math.max(2, Math.ceil(field.scrollHeight / parseFloat(getComputedStyle(field).lineHeight)));
  }
  line.querySelector("textarea").focus();
}

function close(box) {
  partOf(lineOf(box), "edit").focus();
  box.remove();
}

async function save(editor, text) {
  const line = lineOf(editor);
  if (text !== null && !isChanged(editor)) return close(editor);
  const change = { start: Number(line.dataset.at), text, was: seen.get(editor) };
  const answer = await send(editor, "PATCH", `${words.lecture}/passages`, change);
  await refresh();
  if (answer.status === 409) show(editor); // so that the next Save is a choice
  if (!answer.ok) return;
  close(editor);
  for (const { wrong, right, places } of answer.offers) {
    const offer = line.appendChild(copyOf(".offer"));
    offer.querySelector("[data-wrong]").value = wrong;
    offer.querySelector("[data-right]").value = right;
    propose(offer, places);
    offer.scrollIntoView({ block: "nearest" });
  }
}

function wordingOf(offer) {
  const [wrong, right] = [...offer.querySelectorAll("input")].map(({ value }) => value);
  return { wrong, right };
}

function tell(offer, sentence, count) {
  offer.querySelector("[role=status]").textContent = sentence.replace("{count}", count);
}

function propose(offer, places) {
  const isPending = standing().stage === "pending";
  tell(offer, isPending ? words.placesSoFar : words.places, places);
  partOf(offer, "replace").hidden = !places && !isPending;
  partOf(offer, "undo").hidden = true;
}

async function recount(offer) {
  const wording = wordingOf(offer);
  const answer = await send(offer, "POST", `${words.lecture}/replacements/preview`, wording);
  if (JSON.stringify(wording) === JSON.stringify(wordingOf(offer))) propose(offer, answer.places ?? 0);
}

async function replace(offer) {
  const answer = await send(offer, "POST", `${words.lecture}/replacements`, wordingOf(offer));
  if (!answer.ok) return;
  tell(offer, words.replaced, answer.places);
  Object.assign(partOf(offer, "undo"), { hidden: false, value: answer.id }).focus();
  partOf(offer, "replace").hidden = true;
  await refresh();
}

async function undo(offer, button) {
  const answer = await send(offer, "DELETE", `${words.lecture}/replacements/${button.value}`);
  if (!answer.ok) return;
  await Promise.all([refresh(), ...[...section.querySelectorAll(".offer")].map(recount)]);
}

async function learn(offer, button) {
  const { right } = wordingOf(offer);
  const answer = await send(offer, "POST", words.vocabulary, { terms: [right] });
  if (answer.ok) button.textContent = `✓ ${words.added}`;
}

const ACTIONS = {
  edit: (_, button) => edit(button),
  save: (editor) => save(editor, editor.querySelector("textarea").value),
  restore: (editor) => save(editor, null),
  ...{ close, replace, undo, learn },
};

section.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-do]");
  if (!button || button.ariaBusy) return;
  button.ariaBusy = "true";
  try {
    await ACTIONS[button.dataset.do](button.closest(".editor, .offer"), button);
  } finally {
    button.ariaBusy = null;
  }
});

section.addEventListener("input", ({ target }) => {
  const offer = target.closest(".offer");
  if (!offer) return;
  partOf(offer, "learn")?.replaceWith(copyOf("[data-do=learn]"));
  recount(offer);
});

section.addEventListener("keydown", (event) => {
  const box = event.target.closest(".editor, .offer");
  // An input method uses Enter and Esc itself. Safari tells that only by the code 229.
  if (!box || event.isComposing || event.keyCode === 229) return;
  if (event.key === "Escape") close(box);
  if (event.key !== "Enter" || !event.target.matches("textarea")) return;
  event.preventDefault();
  if (event.ctrlKey || event.metaKey) playFrom(Number(lineOf(box).dataset.at));
  else partOf(box, "save").click();
});

addEventListener("beforeunload", (event) => {
  if ([...section.querySelectorAll(".editor")].some(isChanged)) event.preventDefault();
});
