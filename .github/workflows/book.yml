# In the repository's settings, choose "GitHub Actions" as the source for Pages.
# To publish without solutions, add a repository variable SOLUTIONS with the value no.
name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - name: Test, and build the book
        run: bash .ci/run
      - name: Build it again without solutions
        if: vars.SOLUTIONS != '' && vars.SOLUTIONS != 'yes'
        env:
          SOLUTIONS: ${{ vars.SOLUTIONS }}
        run: make book
      - name: Add the PDF to the site
        env:
          SOLUTIONS: ${{ vars.SOLUTIONS || 'yes' }}
        run: make pdf
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  # Colab opens notebooks only from GitHub. So the site's downloads replace this branch's content.
  colab:
    if: vars.SOLUTIONS == '' || vars.SOLUTIONS == 'yes'
    needs: deploy
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: github-pages
      - name: Push the notebooks to the branch colab-notebooks
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tar -xf artifact.tar ./notebooks
          cd notebooks
          git init --quiet
          git add -- *.ipynb
          git -c user.name=github-actions -c user.email=github-actions@github.com \
            commit --quiet -m "Notebooks of $GITHUB_SHA"
          gh auth setup-git
          git push --force "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" HEAD:refs/heads/colab-notebooks
