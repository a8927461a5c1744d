// The JSON API. A call ends in a reply, a Refusal, or a NoAnswer that is worth another try.

const TIMEOUT_MS = 30000;
const SLOWEST_BYTES_PER_MS = 8;

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export class NoAnswer extends Error {
  constructor(retryAfterMs = 0) {
    super();
    this.retryAfterMs = retryAfterMs;
  }
}

export function postComment({ url, key, text, audio, audience, question }, hold) {
  const address = new URL(url, location.href);
  address.searchParams.set("hold", hold);
  if (audience) address.searchParams.set("audience", audience);
  if (question) address.searchParams.set("question", question.id);
  const { body, timeoutMs } = audio ? upload(audio) : { body: JSON.stringify({ text }) };
  return call("POST", address.href, { body, key, timeoutMs });
}

export function putRecording(url, audio) {
  return call("PUT", url, upload(audio));
}

export function readLive(url) {
  return call("GET", url);
}

export function readComment(receipt) {
  return call("GET", receiptUrl(receipt));
}

/** Any change also confirms the comment. `{ confirm: false }` only extends its hold. */
export function changeComment(receipt, changes) {
  return call("PATCH", receiptUrl(receipt), { body: JSON.stringify(changes) });
}

export function postMessage(receipt, message) {
  return call("POST", `${receiptUrl(receipt)}/messages`, { body: JSON.stringify(message) });
}

export function deleteComment(receipt) {
  return call("DELETE", receiptUrl(receipt));
}

function upload(audio) {
  const body = new FormData();
  body.append("audio", new Blob([audio]), "voice"); // a file's own name could name its owner
  return { body, timeoutMs: TIMEOUT_MS + audio.byteLength / SLOWEST_BYTES_PER_MS };
}

function receiptUrl(receipt) {
  return `/api/v1/receipts/${encodeURIComponent(receipt)}`;
}

// XMLHttpRequest, because fetch cannot time out in old WebViews.
export function call(method, url, { body, key, timeoutMs = TIMEOUT_MS } = {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.responseType = "json";
    request.timeout = timeoutMs;
    request.setRequestHeader("Accept-Language", document.documentElement.lang);
    if (key) request.setRequestHeader("Idempotency-Key", key);
    if (typeof body === "string") request.setRequestHeader("Content-Type", "application/json");
    request.onloadend = () => {
      const failure = failureOf(request);
      if (failure) reject(failure);
      else resolve(request.response);
    };
    request.send(body);
  });
}

// A reply without JSON is a proxy's or a Wi-Fi portal's, and says nothing about the comment,
// unless it is that the comment is too large to pass.
function failureOf(request) {
  const { status, response } = request;
  if (status === 204 || (response && status < 300)) return null;
  if (response && status < 500 && status !== 429) return new Refusal(status, response.message);
  if (status === 413) return new Refusal(status, "HTTP 413");
  return new NoAnswer(1000 * Number(request.getResponseHeader("Retry-After")) || 0);
}
