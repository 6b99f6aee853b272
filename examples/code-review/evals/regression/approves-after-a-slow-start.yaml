name: approves-after-a-slow-start
capability: run-tests
task: Review pull request 16 of storefront. It runs a migration when the database starts.
inputs: {repository: storefront, pull_request: "16"}
fixture: evals/fixtures/storefront
tool_replies:
  run_tests: 2 passed
expect:
  outputs: {verdict: approve}
  postconditions: [tests-ran]
  evidence: [test-report]
