// What was typed outlives the reload after a refused form, or after another form on its page.

const KEY = "kesheng-typed";
const NEVER_KEPT = ["password", "file"];
const touched = new Set();

const isCheckable = (field) => ["checkbox", "radio"].includes(field.type);

// Several forms may post to one address, and a form may come or go between loads.
function shapeOf(form) {
  const names = [...form.elements].filter((each) => each.matches(":not(button)[name]"));
  return JSON.stringify([form.getAttribute("action"), ...names.map(({ name }) => name)]);
}

function nameOf(field) {
  return JSON.stringify([shapeOf(field.form), field.name, isCheckable(field) && field.value]);
}

function unfold(element) {
  for (const fold of document.querySelectorAll("details")) fold.open ||= fold.contains(element);
}

// A folded form may be screens below the head of the page, so the cause goes to the form.
function showRefused(shape, refusal) {
  const form = [...document.querySelectorAll("details form")].find((it) => shapeOf(it) === shape);
  if (!form) return;
  unfold(form);
  form.before(refusal);
  refusal.scrollIntoView({ block: "center" });
}

function keep(sentForm) {
  const fields = [...touched].map((field) => [
    nameOf(field),
    { value: isCheckable(field) ? field.checked : field.value, wasSent: field.form === sentForm },
  ]);
  const kept = { path: location.pathname, fields, sent: shapeOf(sentForm) };
  sessionStorage.setItem(KEY, JSON.stringify(kept));
}

function restore() {
  const kept = JSON.parse(sessionStorage.getItem(KEY));
  sessionStorage.removeItem(KEY);
  if (kept?.path !== location.pathname) return;
  const fields = new Map(kept.fields);
  const refusal = document.querySelector("[data-flash=error]");
  for (const field of document.querySelectorAll("main form :is(input, select, textarea)")) {
    const typed = fields.get(nameOf(field));
    if (!typed || (typed.wasSent && !refusal)) continue;
    field[isCheckable(field) ? "checked" : "value"] = typed.value;
    touched.add(field);
    unfold(field);
  }
  if (refusal) showRefused(kept.sent, refusal);
}

const main = document.querySelector("main");
main.addEventListener("input", ({ target: field }) => {
  if (field.form && !NEVER_KEPT.includes(field.type)) touched.add(field);
});
main.addEventListener("submit", ({ target: form }) => keep(form));
restore();
