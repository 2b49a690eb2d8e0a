document.querySelectorAll(".fs-explorer[data-explorer]").forEach((root) => {
  const { captions, frames } = JSON.parse(root.dataset.explorer);
  delete root.dataset.explorer; // so that the next widget's copy of this script skips this one
  const sliders = [...root.querySelectorAll("input")];
  const update = () => {
    let frame = 0;
    sliders.forEach((slider, i) => {
      const caption = captions[i][slider.value];
      frame = frame * captions[i].length + Number(slider.value);
      slider.nextElementSibling.value = caption;
      slider.setAttribute("aria-valuetext", caption);
    });
    root.querySelector("img").src = frames[frame];
  };
  root.addEventListener("input", update);
  addEventListener("pageshow", update); // browsers restore sliders on going back
  update();
});
