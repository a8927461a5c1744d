// The server searches for a moment at a time. This asks it to go on until the page is full.

const hits = document.getElementById("hits");

while (hits.children.length < Number(hits.dataset.enough)) {
  const next = document.querySelector("#rest a");
  const reply = next && (await fetch(next.href).catch(() => null));
  if (!reply?.ok || reply.redirected) break; // the link stays, to try again
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  hits.append(...page.getElementById("hits").children);
  document.getElementById("rest").replaceWith(page.getElementById("rest"));
}
