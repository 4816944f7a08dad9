version: "2"

run:
  allow-serial-runners: true

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gochecknoinits
    - misspell
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
  exclusions:
    presets: [std-error-handling]
  settings:
    forbidigo:
      forbid:
        - pattern: \.AutoMigrate$
          msg: the migrations in sql/ are the only source of the schema
    depguard:
      rules:
        common-knows-only-iceberg:
          files: ["**/lakehouse-common/**"]
          deny:
            - { pkg: lakehouse/api, desc: "imports point one way: cmd, then features, then lakehouse-common" }
            - { pkg: lakehouse/sql, desc: lakehouse-common has no database of its own }
            - { pkg: lakehouse/ui, desc: lakehouse-common has no console }
            - { pkg: github.com/gin-gonic, desc: lakehouse-common serves no HTTP }
            - { pkg: github.com/danielgtaylor/huma, desc: lakehouse-common serves no HTTP }
            - { pkg: gorm.io, desc: lakehouse-common has no database of its own }
            - { pkg: github.com/robfig/cron, desc: lakehouse-common schedules nothing }
        cloud-sdks-stay-in-drivers:
          files:
            - $all
            - "!**/lakehouse-common/storage/{s3,gcs,azure}/**"
            - "!**/lakehouse-common/internal/awsauth/**"
            - "!**/lakehouse-api/cmd/**"
          deny:
            - { pkg: github.com/aws, desc: only cmd and a driver may link a cloud SDK }
            - { pkg: github.com/Azure, desc: only cmd and a driver may link a cloud SDK }
            - { pkg: cloud.google.com, desc: only cmd and a driver may link a cloud SDK }
            - { pkg: gocloud.dev, desc: only cmd and a driver may link a cloud SDK }
            - { pkg: lakehouse/common/storage/s3, desc: take a storage.Store from cmd }
            - { pkg: lakehouse/common/storage/gcs, desc: take a storage.Store from cmd }
            - { pkg: lakehouse/common/storage/azure, desc: take a storage.Store from cmd }
        features-do-not-import-the-wiring:
          files:
            - "**/lakehouse-api/internal/**"
            - "!**/lakehouse-api/internal/{app,demo}/**"
            - "!$test"
          deny:
            - { pkg: lakehouse/api/internal/app, desc: "imports point one way: cmd, then app, then features" }
        platform-knows-no-feature:
          files:
            - "**/lakehouse-api/internal/{audit,database,jobs,secrets,server}/**"
          deny:
            - { pkg: lakehouse/api/internal/access, desc: features import the platform and not the reverse }
            - { pkg: lakehouse/api/internal/billing, desc: features import the platform and not the reverse }
            - { pkg: lakehouse/api/internal/catalogs, desc: features import the platform and not the reverse }
            - { pkg: lakehouse/api/internal/collector, desc: features import the platform and not the reverse }
            - { pkg: lakehouse/api/internal/ledger, desc: features import the platform and not the reverse }
        routes-go-through-server:
          files:
            - "**/lakehouse-api/**"
            - "!**/lakehouse-api/internal/server/**"
          deny:
            - { pkg: github.com/gin-gonic, desc: "use server.Register, which checks the permission and audits" }
