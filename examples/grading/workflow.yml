# For GitHub Actions, as .github/workflows/grade.yml beside the other files of this folder.
# Ferry's source is a submodule named ferry.
name: Grade
on: [push, pull_request]
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes git jq make
      - uses: actions/checkout@v4
        with: {submodules: true, persist-credentials: false}
      - run: make -C ferry install PREFIX=/usr/local
      - name: Grade
        run: ./grade submissions/*.cu
      - if: always()
        uses: actions/upload-artifact@v4
        with: {name: feedback, path: reports}
