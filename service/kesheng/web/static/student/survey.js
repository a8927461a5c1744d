// A questionnaire: the notice, the form, and the response that this phone has sent.

import { call, Refusal } from "./api.js";
import { Dictation } from "./dictation.js";
import { onActions, pageStarted, part, showOnly, write } from "./dom.js";
import { Note } from "./notes.js";
import { patiently } from "./patience.js";

const page = document.getElementById("survey");
const form = page.querySelector("form");
const offline = document.getElementById("offline");
const refusal = document.getElementById("refusal");
const { url, ticket } = page.dataset;
const query = ticket ? `?ticket=${ticket}` : "";
const revision = Number(page.dataset.revision);
const scales = Array.from(form.querySelectorAll(".rating"));
const sections = Array.from(form.querySelectorAll(".open-answer"));
const fields = sections.map((section) => section.querySelector("textarea"));
const forSchool = form.elements.for_school || {};
const draft = new Note(`survey:${url}`);
const dictation = sections.length ? new Dictation(sections, url, query, offline) : null;

function enter(stage) {
  showOnly(page, "stage", stage);
  page.querySelector(`[data-stage="${stage}"]`).focus({ preventScroll: true });
  scrollTo(0, 0); // the button that led here was at the foot of the page
}

function choiceIn(scale) {
  const chosen = scale.querySelector(":checked");
  return chosen ? Number(chosen.value) : null;
}

function read() {
  const ratings = scales.map(choiceIn);
  const overall = form.elements.overall ? ratings.pop() : null;
  const texts = fields.map((field) => field.value);
  return { revision, answers: { ratings, overall, texts, for_school: Boolean(forSchool.checked) } };
}

/** Ratings of questions that have since changed are dropped, and words never are. */
function fill(answers, hasSameQuestions = true) {
  const choices = hasSameQuestions ? [...answers.ratings, answers.overall] : [];
  scales.forEach((scale, at) => {
    scale.querySelectorAll("input").forEach((input, place) => (input.checked = place === choices[at]));
  });
  fields.forEach((field, at) => {
    const own = answers.texts.slice(at, at === fields.length - 1 ? undefined : at + 1);
    field.value = own.filter(Boolean).join("\n");
  });
  forSchool.checked = answers.for_school;
}

function showSent(sent) {
  fill(sent.answers);
  // A change to a report stays with the school, unless its author unticks the box.
  if (sent.is_report) forSchool.checked = true;
  part(page, "has-changes").hidden = true;
  part(page, "is-report").hidden = !sent.is_report;
  part(page, "is-insult").hidden = !sent.is_insult;
  part(page, "needs-help").hidden = !sent.help_contact;
  enter("sent");
}

/** Resolves to whether the server took it. */
async function attempt(request, stageIfRefused) {
  write(refusal, "");
  enter("sending");
  try {
    await patiently(request, offline);
    draft.erase();
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    enter(stageIfRefused);
    write(refusal, error.message);
    refusal.scrollIntoView({ block: "center" });
    return false;
  }
}

async function send() {
  const body = JSON.stringify(read());
  draft.write(Object.assign(read(), { isSending: true }));
  const put = () => call("PUT", url + query, { body }).then(showSent);
  if (!(await attempt(put, "form"))) draft.write(read());
}

function agree(toVoice) {
  showOnly(page, "voice", toVoice ? "allowed" : "unasked");
  enter("form");
}

form.addEventListener("input", ({ target }) => {
  draft.write(read());
  if (target.type === "radio") part(target.closest(".rating"), "skipped").hidden = true;
  part(page, "still-hearing").hidden = true;
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const skipped = scales.filter((scale) => choiceIn(scale) === null);
  for (const scale of skipped) part(scale, "skipped").hidden = false;
  if (skipped.length) {
    skipped[0].querySelector("input").focus();
    skipped[0].scrollIntoView({ block: "center" });
  } else if (dictation && dictation.isBusy) part(page, "still-hearing").hidden = false;
  else send();
});

onActions(page, {
  agree: () => agree(true),
  "agree-typing": () => agree(false),
  "allow-voice": () => showOnly(page, "voice", "allowed"),
  change: () => enter("form"),
  "ask-withdraw": () => enter("withdrawing"),
  keep: () => enter("sent"),
  withdraw: async () => (await attempt(() => call("DELETE", url), "sent")) && enter("withdrawn"),
});

const sent = JSON.parse(page.dataset.sent);
const kept = draft.read();
if (sent) showSent(sent);
if (kept) {
  fill(kept.answers, kept.revision === revision);
  part(page, "has-draft").hidden = false;
  if (kept.isSending && kept.revision === revision) send();
  else if (sent) part(page, "has-changes").hidden = false;
}
if (dictation) dictation.resume();
pageStarted();
