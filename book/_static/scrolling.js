// Whatever is wider than the page says so, and can be scrolled by keyboard.
(() => {
  const SCROLLERS = `div.math > mjx-container, .pst-scrollable-table-container, .text_html,
    .fs-frame, pre`;
  const LONG_FORMULA = 200; // pixels; a shorter formula fits any line
  const WIDE_FIGURE = 580; // pixels; a wider figure's text is too small when it fits a phone

  // On a phone, phone.css keeps a framed figure legible, unless the reader asks to see it whole.
  function frame(image) {
    const box = document.createElement("div");
    box.className = "fs-frame";
    box.style.setProperty("--figure-width", `${image.getAttribute("width")}px`);
    const button = document.createElement("button");
    button.className = "fs-fit";
    button.textContent = "Show the whole figure";
    button.addEventListener("click", () => {
      const isWhole = box.classList.toggle("fs-whole");
      button.textContent = isWhole ? "Enlarge the figure" : "Show the whole figure";
    });
    image.replaceWith(box, button);
    box.append(image);
  }

  function mark(box) {
    const hidden = box.scrollWidth - box.clientWidth;
    const scrolls = hidden > 1;
    box.classList.toggle("fs-scrolls", scrolls);
    box.classList.toggle("fs-more-right", scrolls && box.scrollLeft < hidden - 1);
    if (scrolls) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }

  addEventListener("DOMContentLoaded", async () => {
    for (const image of document.querySelectorAll("article img.fs-figure")) {
      if (image.getAttribute("width") > WIDE_FIGURE) frame(image);
    }
    await window.MathJax?.startup?.promise;
    const observer = new ResizeObserver((changes) =>
      requestAnimationFrame(() => changes.forEach((change) => mark(change.target))),
    );
    const boxes = document.querySelectorAll(`article :is(${SCROLLERS})`);
    const formulas = [...document.querySelectorAll("article span.math")];
    for (const box of [...boxes, ...formulas.filter((f) => f.scrollWidth > LONG_FORMULA)]) {
      observer.observe(box);
      box.addEventListener("scroll", () => mark(box), { passive: true });
    }
  });
})();
