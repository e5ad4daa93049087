version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nolintlint, revive, rowserrcheck, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [hierchary] # uiautomator's own spelling
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
