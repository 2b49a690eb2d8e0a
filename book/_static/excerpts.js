// Under each search result, quote a passage of the page's open text, with its formulas drawn.
// Sphinx's own excerpt is cut from the text of the whole page, with solutions, TeX and buttons.
(() => {
  const LEFT_OUT = `.solution, .hint, .fs-quiz, .fs-explorer, .fs-column-name, .headerlink,
    .viewcode-link, details, div.math, script, style`;
  const WORDS_BEFORE = 15;
  const MOST_WORDS = 45;

  // Split a passage at its spaces, keeping each formula in one piece.
  const words = (passage) => passage.textContent.match(/(?:\\\([^]*?\\\)|\S)+/g) ?? [];
  const withoutTex = (text) => text.replace(/\\\([^]*?\\\)/g, "").toLowerCase();

  function passages(html, anchor) {
    const page = new DOMParser().parseFromString(html, "text/html");
    const article = page.querySelector("article");
    article.querySelectorAll(LEFT_OUT).forEach((element) => element.remove());
    const section = (anchor && page.getElementById(anchor.slice(1))) || article;
    const prose = section.querySelectorAll("p:not(.admonition-title, td p, th p), tr, dt");
    return [...prose, ...section.querySelectorAll("pre")].map(words);
  }

  Search.makeSearchSummary = (html, keywords, anchor) => {
    const hits = (text) => [...keywords].filter((key) => withoutTex(text).includes(key)).length;
    const all = passages(html, anchor);
    const scores = all.map((passage) => hits(passage.join(" ")));
    const best = all[scores.indexOf(Math.max(...scores))] ?? [];
    const start = Math.max(best.findIndex(hits) - WORDS_BEFORE, 0);
    const end = start + MOST_WORDS;

    const excerpt = document.createElement("p");
    excerpt.className = "context";
    excerpt.textContent = best.slice(start, end).join(" ");
    if (start > 0) excerpt.prepend("… ");
    if (end < best.length) excerpt.append(" …");
    // Sphinx marks the keywords next, which could split a formula that is still TeX.
    excerpt.innerHTML = excerpt.innerHTML.replace(
      /\\\([^]*?\\\)/g,
      '<span class="math nohighlight">$&</span>',
    );
    MathJax.startup.promise.then(() => MathJax.typeset([excerpt.parentElement]));
    return excerpt;
  };
})();
