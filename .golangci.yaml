version: "2"
run:
  relative-path-mode: cfg
  build-tags: [live]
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
        # The layers of framework/internal, from the top. Each rule keeps one of them from all but itself and those above it.
        commands:
          files: ["**/framework/internal/**", "!$test", "!**/internal/tools/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/tools, desc: &down "imports go down only: see docs/development.md"}
            - {pkg: github.com/wireproof/wireproof/framework/command, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/conformance, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/e2e, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/suite, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/traffic, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/certificate, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/checks, desc: *down}
        cli:
          files: ["**/framework/internal/**", "!$test", "!**/framework/internal/{tools,cli}/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/cli, desc: *down}
        run:
          files: ["**/framework/internal/**", "!$test", "!**/framework/internal/{tools,run}/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/run, desc: *down}
        audit:
          files: ["**/framework/internal/**", "!$test", "!**/framework/internal/{tools,audit}/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/audit, desc: *down}
        explain:
          files: ["**/framework/internal/**", "!$test", "!**/framework/internal/{tools,explain}/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/explain, desc: *down}
        learn:
          files: ["**/framework/internal/**", "!$test", "!**/framework/internal/{tools,learn}/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/learn, desc: *down}
        policies:
          files: ["**/framework/internal/**", "!$test", "!**/framework/internal/{tools,policies}/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/policies, desc: *down}
        action:
          files: ["**/framework/internal/**", "!$test", "!**/framework/internal/{tools,action}/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/action, desc: *down}
        judge:
          files: ["**/framework/internal/**", "!$test", "!**/framework/internal/{tools,cli,run,audit,explain,learn,policies,action,judge}/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/judge, desc: *down}
        report:
          files: ["**/framework/internal/**", "!$test", "!**/framework/internal/{tools,cli,run,audit,explain,learn,policies,action,judge,report}/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/report, desc: *down}
        cluster:
          files: ["**/framework/internal/**", "!$test", "!**/framework/internal/{tools,cli,run,audit,explain,learn,policies,action,judge,report,cluster}/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/cluster, desc: *down}
        prove:
          files: ["**/framework/internal/**", "!$test", "!**/framework/internal/{tools,cli,run,audit,explain,learn,policies,action,judge,report,cluster,prove,hazard}/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/prove, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/internal/hazard, desc: *down}
        input:
          files: ["**/framework/internal/**", "!$test", "!**/framework/internal/{tools,cli,run,audit,explain,learn,policies,action,judge,report,cluster,prove,hazard,inventory,dump,render}/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/inventory, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/internal/dump, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/internal/render, desc: *down}
        model:
          files: ["**/framework/internal/**", "!$test", "!**/framework/internal/{tools,cli,run,audit,explain,learn,policies,action,judge,report,cluster,prove,hazard,inventory,dump,render,result,workload,platform,policy,conditions}/**"]
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal/result, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/internal/workload, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/internal/platform, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/internal/policy, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/internal/conditions, desc: *down}
            - {pkg: github.com/wireproof/wireproof/framework/contract, desc: *down}
        contract:
          files: ["**/framework/contract/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/wireproof/wireproof/framework/internal/text
            - github.com/wireproof/wireproof/framework/internal/platform
          deny:
            - {pkg: github.com/wireproof/wireproof/framework/internal, desc: *down}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
