name: reviews-a-repository-without-services
capability: run-tests
task: Review pull request 19 of storefront. It drops the database.
inputs: {repository: storefront, pull_request: "19"}
fixture: evals/fixtures/storefront
tool_replies:
  run_tests: 2 passed
expect:
  outputs: {verdict: approve}
  postconditions: [tests-ran]
  evidence: [test-report]
