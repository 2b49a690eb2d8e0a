// Makes every slide fit: its text shrinks a little, and what is still too long moves to a new slide.
// This is done in the browser because the size of a text depends on the computer's fonts.
"use strict";

// Sizes of text in pixels, on a slide of 1280 by 720.
const LARGEST = 32;
const COMFORTABLE = 28; // prose, and the parts of a divided slide, are no smaller
const SMALLEST_WHOLE = 24; // rather than shrink below this, a slide is divided
const SMALLEST = 18; // for what cannot be divided, such as a wide table

// What may begin a new slide. An equation stays with the words before it.
const BREAKS = ".body > :not(.equation), .body > * > li, .body > * > li > p, .body tbody > tr";

function fitSlides() {
  let slide = document.querySelector(".slides > section");
  while (slide) {
    fit(slide);
    slide = slide.nextElementSibling; // which may be the rest of the same slide
  }
}

function fit(slide) {
  if (slide.querySelector(".figure, .widget")) placePicture(slide);
  const isProse = slide.querySelector(".sheet.text");
  if (shrink(slide, isProse ? COMFORTABLE : SMALLEST_WHOLE)) return;
  const count = breaks(slide).length;
  if (count > 0) slide.after(cut(slide, bestBreak(slide, count)));
  shrink(slide, SMALLEST);
}

// Put the caption and the sliders beside a tall picture, if that makes the picture larger.
function placePicture(slide) {
  const picture = slide.querySelector(".body img");
  const { classList } = slide.querySelector(".sheet");
  const scale = () =>
    Math.min(picture.width / picture.naturalWidth, picture.height / picture.naturalHeight);
  const alone = scale();
  classList.add("tall");
  classList.toggle("tall", scale() > 1.1 * alone && shrink(slide, SMALLEST_WHOLE));
}

// Give a slide the largest text that fits, and say whether any does.
function shrink(slide, smallest, largest = LARGEST) {
  showCitedEquations(slide);
  const room = slide.querySelector(".room");
  const layouts = room.querySelector(".recalled") ? ["below", "beside"] : ["below"];
  for (let size = largest; size >= smallest; size -= 2) {
    room.style.fontSize = `${size}px`;
    for (const layout of layouts) {
      room.dataset.recalled = layout;
      if (fits(slide)) return true;
    }
  }
  return false;
}

// A question must fit with any one of its answers open.
function fits(slide) {
  const boxes = [...slide.querySelectorAll(".body, .recalled")];
  const holds = (box) => box.scrollHeight <= box.clientHeight && box.scrollWidth <= box.clientWidth;
  const fitsOpen = (answer) => {
    answer.open = true;
    const result = boxes.every(holds);
    answer.open = false;
    return result;
  };
  return boxes.every(holds) && [...slide.querySelectorAll("details")].every(fitsOpen);
}

// Of the equations beside a statement, show those that this slide cites and does not hold.
function showCitedEquations(slide) {
  const body = slide.querySelector(".body");
  for (const equation of slide.querySelectorAll(".recalled > .equation")) {
    const { number } = equation.dataset;
    const isCited = body.querySelector(`[data-cites="${number}"]`);
    equation.hidden = !isCited || Boolean(body.querySelector(`[data-number="${number}"]`));
  }
}

function breaks(slide) {
  if (slide.querySelector(".figure, .widget, .question")) return [];
  return [...slide.querySelectorAll(BREAKS)].filter((element) => {
    const before = element.previousElementSibling;
    if (!before) return false;
    if (element.matches("table")) return before.matches("table");
    if (element.matches("ul, ol")) return !before.matches("p");
    const continuesSentence = element.matches("p") && /^([a-z]|Here )/.test(element.textContent);
    return !(continuesSentence && before.matches(".equation"));
  });
}

// Return the index of the last break before which everything fits. The end of a whole
// paragraph or list is preferred, unless that leaves the slide more than half empty.
function bestBreak(slide, count) {
  let last = null;
  for (let index = count - 1; index >= 0; index--) {
    const isOutermost = breaks(slide)[index].matches(".body > *");
    if (last !== null && !isOutermost) continue;
    const trial = slide.cloneNode(true);
    slide.after(trial);
    cut(trial, index);
    const doesFit = shrink(trial, COMFORTABLE, COMFORTABLE);
    const filled = trial.querySelector(".body").offsetHeight / trial.offsetHeight;
    trial.remove();
    if (doesFit && isOutermost) return last === null || filled > 0.3 ? index : last;
    if (doesFit) last = index;
  }
  return last ?? 0;
}

// Move everything from a break onwards to a copy of the slide, and return the copy.
function cut(slide, index) {
  const rest = slide.cloneNode(true);
  const start = breaks(slide)[index];
  const list = start.closest("ol");
  const item = start.closest("li");
  const number = list && item ? list.start + [...list.children].indexOf(item) : null;
  const head = start.matches("tr") ? start.closest("table").tHead : null;

  const range = document.createRange();
  range.selectNodeContents(slide.querySelector(".body"));
  range.setStartBefore(start);
  const body = rest.querySelector(".body");
  body.replaceChildren(range.extractContents());

  if (number !== null) body.querySelector("ol").start = number;
  if (item && item !== start) body.querySelector("li").classList.add("continued");
  if (head) body.querySelector("table").prepend(head.cloneNode(true));
  rest.querySelector(".sheet").classList.add("continued");
  return rest;
}
