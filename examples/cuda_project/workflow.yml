# For GitHub Actions, as .github/workflows/test.yml of the project in this folder.
# Ferry's source is a submodule named ferry.
name: Test
on: [push, pull_request]
permissions:
  contents: read
  security-events: write
jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes git libgtest-dev make
      - uses: actions/checkout@v4
        with: {submodules: true, persist-credentials: false}
      - run: make -C ferry install PREFIX=/usr/local
      - name: Build and test
        run: |
          ferry exec --check -- cmake -B build
          cmake --build build
          ferry exec --check --sarif ferry.sarif -- ctest --test-dir build --output-on-failure
      - uses: github/codeql-action/upload-sarif@v3
        if: always() && hashFiles('ferry.sarif') != ''
        with: {sarif_file: ferry.sarif}
