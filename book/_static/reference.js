const pageOf = (anchor) => document.getElementById(anchor)?.dataset.page;

// Take an address such as reference.html#fsucrl.UCRL on to the page that has that entry.
function goToEntry() {
  const page = pageOf(location.hash.slice(1));
  // replace() keeps this page out of the history, so that Back works.
  if (page) location.replace(page + location.search + location.hash);
}

addEventListener("hashchange", goToEntry);
goToEntry();

// The theme gives no name to the arrow that unfolds the subjects in the sidebar.
for (const arrow of document.querySelectorAll(".bd-sidebar-primary details > summary")) {
  arrow.setAttribute("aria-label", `Pages of ${arrow.closest("li").querySelector("a").textContent}`);
}
