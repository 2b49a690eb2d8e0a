// Starts a deck: typesets it, fits its slides, and shares the keys between reveal.js and the sliders.
"use strict";

const loaded = new Promise((resolve) => addEventListener("load", resolve));

window.MathJax = {
  options: { enableMenu: false },
  svg: { fontCache: "none" }, // so that a formula can be copied to another slide or window
  startup: {
    typeset: false,
    pageReady: () => MathJax.startup.defaultPageReady().then(startDeck),
  },
};

async function startDeck() {
  MathJax.typeset([...document.querySelectorAll(".sheet")]);
  bindPunctuation();
  await loaded; // the pictures' shapes are now known
  fitSlides();
  document.querySelectorAll(".slides > section").forEach(prepareSlide);
  document.body.classList.remove("fitting");
  addEventListener("keydown", shareKeys, { capture: true });
  Reveal.on("ready", enterSlide);
  Reveal.on("slidechanged", enterSlide);
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0.02,
    maxScale: 4,
    center: false,
    hash: true,
    transition: "none",
    controlsTutorial: false,
    scrollActivationWidth: null, // a phone gets the same slides
    plugins: [RevealNotes],
  });
}

// Stop a line from breaking between a formula and the punctuation after it.
function bindPunctuation() {
  for (const formula of document.querySelectorAll(".sheet span.math")) {
    const text = formula.nextSibling;
    const found = text?.nodeType === Node.TEXT_NODE && text.data.match(/^[.,;:?)]+/);
    if (found) {
      formula.append(found[0]);
      text.data = text.data.slice(found[0].length);
    }
  }
}

function prepareSlide(slide, index) {
  slide.querySelector("footer span").textContent = index + 1;
  slide.querySelector(".sheet").inert = true; // Tab must not reach a slide that is not shown
  for (const slider of slide.querySelectorAll("label")) slider.dataset.preventSwipe = "";
  for (const answer of slide.querySelectorAll("details")) answer.name = `question-${index}`;
}

function enterSlide({ previousSlide, currentSlide }) {
  if (previousSlide) previousSlide.querySelector(".sheet").inert = true;
  currentSlide.querySelector(".sheet").inert = false;
  document.activeElement.blur();
  typesetNotes(currentSlide.querySelector(".notes"));
}

// Notes hold most of a chapter's formulas, so they wait until their slide is shown.
function typesetNotes(notes) {
  MathJax.typeset([notes]);
  // The speaker's window lacks the style that hides these copies for screen readers.
  notes.querySelectorAll("mjx-assistive-mml").forEach((copy) => copy.remove());
}

// A slider with the focus keeps the arrow keys, Home and End. Other keys go to reveal.js,
// so a presenter's remote control still turns the slide.
function shareKeys(event) {
  const isSlider = event.target.matches("input[type=range]");
  if (isSlider && event.key === "Escape") {
    event.target.blur();
    event.stopPropagation();
  } else if (isSlider && !/^(Arrow|Home|End|Tab|Shift)/.test(event.key)) {
    event.target.blur();
  } else if (event.target.matches("summary") && event.key === " ") {
    event.target.blur(); // Space turns the slide, and Enter opens the answer
  }
}
