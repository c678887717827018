// Keeps a served page up to date, without moving the reader's place on it.
"use strict";
(() => {
  let shown = null;

  // Only what differs is replaced, so that the rest keeps its focus, selection and scrolling.
  function update(old, fresh) {
    if (old.isEqualNode(fresh)) return;
    const sameShape = old.cloneNode().isEqualNode(fresh.cloneNode()) && old.childNodes.length === fresh.childNodes.length;
    if (!sameShape) return old.replaceWith(fresh.cloneNode(true));
    [...old.childNodes].forEach((child, index) => update(child, fresh.childNodes[index]));
  }

  async function refresh() {
    try {
      const answer = document.hidden ? null : await fetch(location.href);
      const page = answer?.ok ? await answer.text() : shown;
      if (page !== shown) {
        const parsed = new DOMParser().parseFromString(page, "text/html");
        for (const part of ["header", "main", "footer"]) update(document.querySelector(part), parsed.querySelector(part));
        shown = page;
      }
    } catch {
      // The server is away for now.
    }
    setTimeout(refresh, 5000);
  }
  setTimeout(refresh, 5000);
})();
