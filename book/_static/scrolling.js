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

  const hiddenWidth = (box) => box.scrollWidth - box.clientWidth;

  function markSide(box) {
    box.classList.toggle("fs-more-right", box.scrollLeft < hiddenWidth(box) - 1);
  }

  function mark(boxes) {
    // The cue changes what a box measures, so measure without it.
    for (const box of boxes) box.classList.remove("fs-scrolls", "fs-more-right");
    const wide = boxes.filter((box) => hiddenWidth(box) > 1);
    for (const box of boxes) {
      if (!wide.includes(box)) box.removeAttribute("tabindex");
    }
    for (const box of wide) {
      box.classList.add("fs-scrolls");
      box.tabIndex = 0;
    }
    wide.forEach(markSide);
  }

  addEventListener("DOMContentLoaded", async () => {
    for (const image of document.querySelectorAll("article img.fs-figure")) {
      if (image.getAttribute("width") > WIDE_FIGURE) frame(image);
    }
    await window.MathJax?.startup?.promise;
    const observer = new ResizeObserver((changes) =>
      requestAnimationFrame(() => mark(changes.map((change) => change.target))),
    );
    const boxes = document.querySelectorAll(`article :is(${SCROLLERS})`);
    const formulas = [...document.querySelectorAll("article span.math")];
    for (const box of [...boxes, ...formulas.filter((f) => f.scrollWidth > LONG_FORMULA)]) {
      observer.observe(box);
      box.addEventListener("scroll", () => markSide(box), { passive: true });
    }
  });
})();
