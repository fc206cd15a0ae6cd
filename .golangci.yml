version: "2"
run:
  build-tags: [e2e]
  timeout: 15m
  allow-serial-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - testifylint
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports run one way: cmd, hooks, finalize, sync, then metacontroller, api and internal.
      rules:
        everywhere:
          deny:
            - {pkg: sigs.k8s.io/controller-runtime, desc: statehook has no controller of its own}
        service:
          files: ["$all", "!$test", "!**/e2e/**", "!**/cmd/manager/**", "!**/internal/kubeapi/**"]
          deny:
            - {pkg: k8s.io/client-go, desc: the hook service has no Kubernetes client}
        sync:
          files: ["**/sync/**", "!$test"]
          deny:
            - {pkg: github.com/statehook/statehook/finalize, desc: imports run one way}
            - {pkg: github.com/statehook/statehook/hooks, desc: imports run one way}
        base:
          files: ["**/metacontroller/**", "**/api/**", "**/internal/**", "!$test"]
          deny:
            - {pkg: github.com/statehook/statehook/sync, desc: imports run one way}
            - {pkg: github.com/statehook/statehook/finalize, desc: imports run one way}
            - {pkg: github.com/statehook/statehook/hooks, desc: imports run one way}
  exclusions:
    presets: [std-error-handling]
    rules:
      # These are scenarios that share one cluster, and a failure should point into them.
      - {path: e2e/, linters: [thelper], source: '^func test'}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/statehook/statehook]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
