// These modules keep to ES2017, which the WebViews on old phones can run.

export function part(root, name) {
  return root.querySelector(`[data-part="${name}"]`);
}

export function fromTemplate(template) {
  return document.importNode(template.content, true).children[0];
}

/** Only if it differs, or a screen reader would read it out again. */
export function write(element, text) {
  if (element && element.textContent !== (text || "")) element.textContent = text || "";
}

/** Of the elements with this data attribute, show only those that list the value. */
export function showOnly(root, attribute, value) {
  for (const element of root.querySelectorAll(`[data-${attribute}]`)) {
    // The attribute, because SVG elements have no `hidden` property.
    const fits = element.getAttribute(`data-${attribute}`).split(" ").includes(value);
    if (fits) element.removeAttribute("hidden");
    else element.setAttribute("hidden", "");
  }
}

/** Call `handlers[name]` when a button with that data-action is pressed. */
export function onActions(root, handlers) {
  root.addEventListener("click", (event) => {
    const button = event.target.closest("[data-action]");
    if (button && handlers[button.dataset.action]) handlers[button.dataset.action]();
  });
}

export function onSubmit(form, handler) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handler(form.elements.text.value);
  });
}

export function pageStarted() {
  document.getElementById("unscripted").remove();
  for (const agree of document.querySelectorAll('[data-action^="agree"]')) agree.disabled = false;
}
