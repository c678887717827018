// Keeps a served page up to date, without moving the reader's place on it.
"use strict";
(() => {
  let shown = null;
  async function refresh() {
    try {
      const answer = document.hidden ? null : await fetch(location.href);
      const page = answer?.ok ? await answer.text() : shown;
      if (page !== shown) {
        const parsed = new DOMParser().parseFromString(page, "text/html");
        for (const part of ["header", "main"]) {
          const [old, fresh] = [document, parsed].map((whole) => whole.querySelector(part));
          if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
        }
        shown = page;
      }
    } catch {
      // The server is away for now.
    }
    setTimeout(refresh, 5000);
  }
  setTimeout(refresh, 5000);
})();
