// Make the download button save the notebook, where a browser would show its JSON.

function saveNotebook(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  link.download = name;
  link.click();
}

document.querySelectorAll("a.btn-download-source-button").forEach((button) => {
  button.download = "";
  button.removeAttribute("target");
  if (location.protocol !== "file:") return;
  // A page on a disk may neither download nor read another file, but it may run a script.
  // The script beside the notebook holds its text, and calls saveNotebook.
  button.addEventListener("click", (event) => {
    event.preventDefault();
    const script = document.createElement("script");
    script.src = `${button.href}.js`;
    document.head.append(script);
  });
});
