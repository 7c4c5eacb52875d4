// A table that is wider than the screen says so, and takes the focus, so that the arrow keys scroll it.
"use strict";
const watcher = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const isCut = target.scrollWidth > target.clientWidth + 1;
    target.classList.toggle("cut", isCut);
    if (isCut) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});
document.querySelectorAll(".table").forEach((table) => watcher.observe(table));
