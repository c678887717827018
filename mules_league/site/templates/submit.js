// The trial games take a while, and the server would refuse a second upload meanwhile.
"use strict";
(() => {
  const button = document.querySelector("form button");
  if (!button) return;
  button.form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: "Trying your bot…" }));
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: "Submit" }));
})();
