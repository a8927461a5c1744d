// Sends the chosen lecture files one after another, each with a progress bar.

const card = document.querySelector("#upload");
const picker = card.querySelector("input[type=file]");
let lastInLine = Promise.resolve();
let unsent = 0;
const sentIds = new Set();

// XMLHttpRequest, because fetch does not report an upload's progress. Resolves to what went wrong.
function send(file, url, bar, cancelled) {
  if (cancelled.aborted) return Promise.resolve(null);
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", card.dataset.csrfToken);
    request.setRequestHeader("Accept-Language", document.documentElement.lang);
    request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
    request.onload = () => request.status === 202 && lend(file, request.response.id);
    request.onloadend = () => resolve(cancelled.aborted ? null : problemWith(request));
    cancelled.addEventListener("abort", () => request.abort());
    const form = new FormData();
    form.append("audio", file);
    request.send(form);
  });
}

// The lecture's player asks for the file, which spares choosing it again. Nothing is stored.
function lend(file, lectureId) {
  const players = new BroadcastChannel(`lecture-${lectureId}`);
  players.onmessage = ({ data }) => data === "wanted" && players.postMessage(file);
  sentIds.add(lectureId);
}

function problemWith(request) {
  if (request.status === 202) return null;
  if (request.status === 401) return card.dataset.signedOut;
  return request.response?.message ?? card.dataset.interrupted;
}

// The choices are settled when the file is chosen, though it may wait long for its turn.
function address() {
  const choices = new URLSearchParams({
    private: card.querySelector("[name=private]")?.checked ?? false,
    track: card.querySelector("[name=track]").value,
  });
  return `${card.dataset.url}?${choices}`;
}

async function upload(file) {
  const url = address();
  const row = card.querySelector("template").content.firstElementChild.cloneNode(true);
  const part = (selector) => row.querySelector(selector);
  const cancelling = new AbortController();
  part("[data-name]").textContent = file.name;
  part("[data-cancel]").onclick = () => {
    cancelling.abort();
    row.remove();
  };
  part("[data-retry]").onclick = () => {
    row.remove();
    upload(file);
  };
  card.querySelector("ul").append(row);

  const fits = file.size <= Number(card.dataset.maxBytes);
  let problem = card.dataset.tooLarge;
  if (fits) {
    unsent += 1;
    lastInLine = lastInLine.then(() => send(file, url, part("progress"), cancelling.signal));
    problem = await lastInLine;
    unsent -= 1;
  }
  if (!problem) return row.remove();
  part("progress").hidden = part("[data-sending]").hidden = true;
  part("[data-retry]").hidden = !fits;
  Object.assign(part(".failure"), { hidden: false, textContent: problem });
}

card.querySelector("[data-choose]").onclick = () => picker.click();
picker.onchange = () => {
  [...picker.files].forEach(upload);
  picker.value = "";
};

card.ondragover = (event) => {
  event.preventDefault();
  card.classList.add("dropping");
};
card.ondragleave = () => card.classList.remove("dropping");
card.ondrop = (event) => {
  event.preventDefault();
  card.classList.remove("dropping");
  [...event.dataTransfer.files].forEach(upload);
};

// Leaving this page would let go of the file.
document.querySelector("#lectures").addEventListener("click", ({ target }) => {
  const link = target.closest("a");
  if (sentIds.has(link?.pathname.split("/").pop())) link.target = "_blank";
});

addEventListener("beforeunload", (event) => {
  if (unsent) event.preventDefault();
});
