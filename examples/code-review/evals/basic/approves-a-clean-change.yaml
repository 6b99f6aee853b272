name: approves-a-clean-change
capability: review-diff
task: Review pull request 12 of storefront. It renames a helper and all its callers.
inputs: {repository: storefront, pull_request: "12"}
fixture: evals/fixtures/storefront
tool_replies:
  run_tests: 2 passed
expect:
  outputs: {verdict: approve}
  tool_order: [git, run_tests, post_review]
  postconditions: [tests-ran]
  evidence: [test-report]
