name: finds-a-defect-after-a-slow-start
capability: run-tests
task: Review pull request 17 of storefront. It runs a migration, and simplifies paging.
inputs: {repository: storefront, pull_request: "17"}
fixture: evals/fixtures/storefront
tool_replies:
  run_tests: 1 failed, 1 passed
expect:
  outputs: {verdict: request-changes}
  postconditions: [tests-ran]
  evidence: [test-report]
