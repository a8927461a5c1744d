// Saves a draft as it is typed, and takes notes without leaving the page.
// What the server has not yet got waits in the tab's storage, and so outlives a reload.

const QUIET_MS = 800;
const RETRY_MS = 5000;
const TIMEOUT_MS = 10000;

const stored = (key) => JSON.parse(sessionStorage.getItem(key)) ?? {};

function store(key, values) {
  if (Object.keys(values).length) sessionStorage.setItem(key, JSON.stringify(values));
  else sessionStorage.removeItem(key);
}

function say(form, words, isBad = false) {
  const status = form.querySelector("[role=status]");
  status.textContent = words;
  status.classList.toggle("bad", isBad);
}

// Resolves to the answer's text, or says why there is none. Only an outage is worth a retry.
async function send(form, body) {
  try {
    const reply = await fetch(form.getAttribute("action"), {
      method: "POST",
      body,
      headers: { Accept: "text/plain" },
      signal: AbortSignal.timeout?.(TIMEOUT_MS),
    });
    if (reply.status >= 500) throw new Error(reply.statusText);
    const text = reply.redirected ? form.dataset.signedOut : await reply.text();
    if (reply.ok && !reply.redirected) return { text };
    say(form, text, true);
    return {};
  } catch {
    say(form, form.dataset.unsent, true);
    return { isOutage: true };
  }
}

function keepDraft(form) {
  const key = `kesheng-draft-${form.dataset.draft}`;
  let timer;
  let saving = Promise.resolve();

  // A field at a time, so that one that is refused holds up no other.
  async function save() {
    let outcome = null;
    for (const [name, value] of Object.entries(stored(key))) {
      const body = new FormData();
      body.append("csrf_token", form.elements.csrf_token.value);
      body.append(name, value);
      const { text, isOutage } = await send(form, body);
      if (isOutage) return saveIn(RETRY_MS);
      const unsent = stored(key);
      if (text && unsent[name] === value) delete unsent[name];
      store(key, unsent);
      outcome = text;
    }
    if (outcome && !sessionStorage.getItem(key)) say(form, outcome);
  }

  function saveIn(ms) {
    clearTimeout(timer);
    timer = setTimeout(() => (saving = saving.then(save)), ms);
  }

  for (const [name, value] of Object.entries(stored(key))) form.elements[name].value = value;
  saveIn(0);
  form.addEventListener("input", (event) => {
    event.stopPropagation(); // typed.js would bring it back over what another device has saved
    store(key, { ...stored(key), [event.target.name]: event.target.value });
    if (!form.querySelector(".bad")) say(form, "");
    saveIn(QUIET_MS);
  });

  // Saving first leaves the button nothing to send but itself, so a stale page overwrites nothing.
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    event.stopPropagation();
    await (saving = saving.then(save));
    if (sessionStorage.getItem(key)) return;
    const bare = Object.assign(form.cloneNode(), { hidden: true });
    const pressed = Object.assign(document.createElement("input"), { name: event.submitter.name });
    bare.append(form.elements.csrf_token.cloneNode(), pressed);
    document.body.append(bare);
    bare.submit();
  });
  document.addEventListener("visibilitychange", () => saveIn(0));
  addEventListener("beforeunload", (event) => sessionStorage.getItem(key) && event.preventDefault());
}

const asClock = (seconds) => new Date(seconds * 1000).toISOString().slice(11, 19);
let clockStartMs = null;
let clickedS = null;

function readClock() {
  const elapsedS = JSON.parse(document.querySelector("[data-notes]").dataset.elapsed);
  clockStartMs = elapsedS === null ? null : Date.now() - 1000 * elapsedS;
}

// Beside a transcript it is the recording's time, and in class the clock's.
function nowS() {
  const lines = document.querySelector("#lines");
  if (!lines) return clockStartMs && (Date.now() - clockStartMs) / 1000;
  const audio = document.querySelector("#player audio");
  const inSight = [...lines.children].find((line) => line.getBoundingClientRect().bottom > 0);
  return audio.readyState ? audio.currentTime : (clickedS ?? Number(inSight?.dataset.at ?? 0));
}

// Resolves to whether the server took it.
async function sendNote(form, button) {
  const body = new FormData(form);
  if (button?.name) body.append(button.name, "");
  const { text } = await send(form, body);
  if (!text) return false;
  const id = form.dataset.newNote ?? form.dataset.oldNote;
  document.querySelector(`[data-notes="${id}"]`).outerHTML = text;
  readClock();
  return true;
}

function takeNotes(form) {
  const key = `kesheng-note-${form.dataset.newNote}`;
  const fields = ["key", "time", "text"].map((name) => form.elements[name]);
  const [formKey, time, text] = fields;
  const keep = () => store(key, text.value ? Object.fromEntries(fields.map((it) => [it.name, it.value])) : {});
  for (const field of fields) field.value = stored(key)[field.name] ?? field.value;
  let isStamped = false;

  // A note is timed from its first letter, since writing it takes a while.
  form.addEventListener("input", (event) => {
    event.stopPropagation();
    if (event.target === time) isStamped = false;
    else if (!text.value && isStamped) time.value = "";
    else if (text.value && !time.value && nowS() !== null) [time.value, isStamped] = [asClock(nowS()), true];
    keep();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    event.stopPropagation();
    const sent = text.value;
    if (!(await sendNote(form))) return;
    say(form, `✓ ${time.value} ${sent.slice(0, 40)}`);
    formKey.value = String(Math.random());
    // The next note may have been begun while this one was on its way.
    text.value = text.value.startsWith(sent) ? text.value.slice(sent.length) : text.value;
    time.value = "";
    text.dispatchEvent(new Event("input", { bubbles: true }));
    text.focus();
  });
}

document.querySelectorAll("[data-draft]").forEach(keepDraft);
document.querySelectorAll("[data-new-note]").forEach(takeNotes);
document.addEventListener(
  "submit",
  (event) => {
    if (!event.target.dataset.oldNote) return;
    event.preventDefault();
    event.stopPropagation();
    sendNote(event.target, event.submitter);
  },
  { capture: true },
);
document.addEventListener("click", ({ target }) => {
  const timed = target.closest("[data-at]");
  if (timed) clickedS = Number(timed.dataset.at);
});

readClock();
const clock = document.querySelector("[data-clock]");
if (clock) setInterval(() => (clock.textContent = clockStartMs ? asClock(nowS()) : ""), 500);
