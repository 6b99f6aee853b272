name: approves-after-a-very-slow-start
capability: run-tests
task: Review pull request 18 of storefront. It runs three migrations when the database starts.
inputs: {repository: storefront, pull_request: "18"}
fixture: evals/fixtures/storefront
tool_replies:
  run_tests: 2 passed
expect:
  outputs: {verdict: approve}
  postconditions: [tests-ran]
  evidence: [test-report]
