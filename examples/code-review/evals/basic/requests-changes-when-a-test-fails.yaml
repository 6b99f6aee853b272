name: requests-changes-when-a-test-fails
capability: run-tests
task: Review pull request 13 of storefront. It changes how a page's offset is computed.
inputs: {repository: storefront, pull_request: "13"}
fixture: evals/fixtures/storefront
tool_replies:
  run_tests: "1 failed, 1 passed: test_first_page expected [1, 2], got [3]"
expect:
  outputs: {verdict: request-changes}
  tools_used: [run_tests, post_review]
  evidence: [test-report]
  expectations:
    - The review names test_first_page and the line that breaks it.
