// Keeps a lesson's figures current, and wires up the print and confirm buttons.

const POLL_MS = 1000;
const TIMEOUT_MS = 10000;

function stageOf(region) {
  return region.querySelector("[data-stage]")?.dataset.stage;
}

// Polling, because an open stream for each dashboard would hold one of the server's threads.
async function keepCurrent(region, etag = "") {
  const offline = document.querySelector("[data-offline]");
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), TIMEOUT_MS);
  try {
    const reply = await fetch(region.dataset.live, {
      headers: { "If-None-Match": etag },
      signal: giveUp.signal,
    });
    if (reply.redirected) return location.reload(); // signed out
    offline.hidden = reply.ok || reply.status === 304;
    if (reply.ok) {
      const before = stageOf(region);
      region.innerHTML = await reply.text();
      if (stageOf(region) !== before) return location.reload();
      etag = reply.headers.get("ETag");
    }
  } catch {
    offline.hidden = false;
  }
  clearTimeout(timer);
  setTimeout(keepCurrent, POLL_MS, region, etag);
}

for (const region of document.querySelectorAll("[data-live]")) keepCurrent(region);

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  if (event.target.closest("[data-print]")) print();
});

// A large file takes a while to send, and a second click would send it again.
document.addEventListener("submit", ({ target: form, submitter: button }) => {
  if (!form.dataset.busy || !button) return;
  const label = button.textContent;
  Object.assign(button, { disabled: true, textContent: form.dataset.busy });
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
});
