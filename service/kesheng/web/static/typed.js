// What was typed outlives the reload after a refused form, or after another form on its page.

const KEY = "kesheng-typed";
const NEVER_KEPT = ["password", "file"];
const touched = new Set();

const isCheckable = (field) => ["checkbox", "radio"].includes(field.type);

// Several forms may post to one address, and a form may come or go between loads.
function nameOf(field) {
  const names = [...field.form.elements].filter((each) => each.matches(":not(button)[name]"));
  const form = [field.form.getAttribute("action"), ...names.map(({ name }) => name)];
  return JSON.stringify([form, field.name, isCheckable(field) && field.value]);
}

function keep(sentForm) {
  const fields = [...touched].map((field) => [
    nameOf(field),
    { value: isCheckable(field) ? field.checked : field.value, wasSent: field.form === sentForm },
  ]);
  sessionStorage.setItem(KEY, JSON.stringify({ path: location.pathname, fields }));
}

function restore() {
  const kept = JSON.parse(sessionStorage.getItem(KEY));
  sessionStorage.removeItem(KEY);
  if (kept?.path !== location.pathname) return;
  const fields = new Map(kept.fields);
  const wasRefused = document.querySelector("[data-flash=error]");
  for (const field of document.querySelectorAll("main form :is(input, select, textarea)")) {
    const typed = fields.get(nameOf(field));
    if (!typed || (typed.wasSent && !wasRefused)) continue;
    field[isCheckable(field) ? "checked" : "value"] = typed.value;
    touched.add(field);
    for (const fold of document.querySelectorAll("details")) fold.open ||= fold.contains(field);
  }
}

const main = document.querySelector("main");
main.addEventListener("input", ({ target: field }) => {
  if (field.form && !NEVER_KEPT.includes(field.type)) touched.add(field);
});
main.addEventListener("submit", ({ target: form }) => keep(form));
restore();
