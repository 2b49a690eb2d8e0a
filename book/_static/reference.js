// Take an address such as reference.html#fsucrl.UCRL on to the page that has that entry.
function goToEntry() {
  const page = document.getElementById(location.hash.slice(1))?.dataset.page;
  // replace() keeps this page out of the history, so that Back works.
  if (page) location.replace(page + location.search + location.hash);
}

addEventListener("hashchange", goToEntry);
goToEntry();
