title: Exploring with Options
author: The fsucrl contributors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [_build, ".*", "**.ipynb_checkpoints", build, dist, notebooks, tests, fsucrl]
bibtex_bibfiles: [book/refs.bib]

execute:
  execute_notebooks: force  # a cache would not notice changes in the package
  timeout: 600
  stderr_output: show  # and book/_ext/bookrun.py makes it a warning

parse:
  myst_enable_extensions: [colon_fence, dollarmath, deflist, smartquotes]

html:
  home_page_in_navbar: true

latex: {use_jupyterbook_latex: false}  # book/_ext/bookpdf arranges the PDF

# book/_ext/bookenv.py adds the Binder, Colab and source buttons when the repository's address is known.
repository: {url: ""}

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx_exercise
    - sphinx_proof
    - sphinx-mathjax-offline
  local_extensions:
    bookdownloads: book/_ext
    bookenv: book/_ext
    bookfolds: book/_ext
    booklinks: book/_ext
    booknumbers: book/_ext
    bookpdf: book/_ext
    bookreference: book/_ext
    bookrun: book/_ext
    booksearch: book/_ext
    booksolutions: book/_ext
    booktables: book/_ext
  config:
    language: en
    html_title: Exploring with Options
    html_static_path: [book/_static]
    html_css_files:
      - book.css
      - phone.css
      - print.css
    html_js_files: [scrolling.js]
    togglebutton_open_on_print: false
    # One size whatever the reader's fonts, so that an equation which fits one phone fits another.
    mathjax3_config: {chtml: {matchFontHeight: false, scale: 1.13}}
    html_favicon: book/_static/favicon.svg
    html_context: {default_mode: auto}
    # A check's outcome comes as HTML, which is shown, and as JSON for graders, which is not.
    suppress_warnings: [myst.domains, mystnb.unknown_mime_type]
    myst_heading_anchors: 3
    myst_dmath_allow_digits: true
    nb_ipywidgets_js: {}
    nb_merge_streams: true
    nb_execution_show_tb: true
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_use_param: false  # or parameters that share a description would each repeat it
    napoleon_custom_sections: [[Attributes, params_style]]  # allows several names on a line
    # One counter a chapter, so that Lemma 6.2 follows Theorem 6.1.
    prf_realtyp_to_countertyp:
      {lemma: theorem, proposition: theorem, corollary: theorem, definition: theorem,
       assumption: theorem, example: theorem, remark: theorem}
