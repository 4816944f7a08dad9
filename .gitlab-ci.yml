default:
  image: golang:1.26-trixie
  before_script:
    - apt-get update -qq
    - apt-get install -qq --yes --no-install-recommends nodejs npm python3-venv shellcheck
  cache:
    key: $CI_JOB_NAME
    paths: [.cache]

variables:
  XDG_CACHE_HOME: $CI_PROJECT_DIR/.cache
  GOMODCACHE: $CI_PROJECT_DIR/.cache/go-mod

test:
  script: [make test]

test-postgres:
  script:
    - apt-get install -qq --yes --no-install-recommends postgresql
    - make test-postgres

lint:
  script: [make check-generated lint]

e2e:
  script:
    - scripts/install-system-packages.sh chromium
    - make e2e

interop:
  image: condaforge/miniforge3
  before_script:
    - mamba install --yes --quiet go-nocgo=1.26 nodejs=20 openjdk=17 maven make python=3.11
  script: [make interop]

release:
  stage: deploy
  rules:
    - if: $CI_COMMIT_TAG
  script:
    - make dist VERSION="$CI_COMMIT_TAG" PLATFORMS="linux/amd64 linux/arm64 darwin/amd64 darwin/arm64"
  artifacts:
    paths: [dist]
