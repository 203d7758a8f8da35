version: "2"
run:
  relative-path-mode: cfg
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, ginkgolinter, gocritic, revive, unconvert, unparam]
  settings:
    revive:
      rules:
        - {name: exported}
        - {name: package-comments}
        - {name: context-as-argument}
        - {name: error-return}
        - {name: error-naming}
        - {name: receiver-naming}
        - {name: var-naming}
        - {name: unused-parameter}
        - {name: indent-error-flow}
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
    depguard:
      rules:
        framework:
          # conformance is where the framework and the suites meet, for cmd and for other modules.
          files: ["**/framework/**", "!**/framework/conformance/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/suites, desc: "imports go cmd -> suites -> framework"}
            - {pkg: github.com/wireproof/wireproof/cmd, desc: "imports go cmd -> suites -> framework"}
        suites:
          files: ["**/suites/**", "!$test"]
          deny:
            - {pkg: github.com/wireproof/wireproof/cmd, desc: "imports go cmd -> suites -> framework"}
            - {pkg: github.com/wireproof/wireproof/framework/command, desc: "a spec does not run commands"}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
