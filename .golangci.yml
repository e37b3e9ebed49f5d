version: "2"
run:
  build-tags: [llm, install, tools]
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nolintlint, unconvert, wastedassign]
  settings:
    misspell:
      mode: restricted
formatters:
  enable: [gofmt]
