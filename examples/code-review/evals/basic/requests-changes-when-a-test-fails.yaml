name: requests-changes-when-a-test-fails
capability: run-tests
task: Review pull request 13 of storefront. It changes how a page's offset is computed.
inputs: {repository: storefront, pull_request: "13"}
tool_replies:
  run_tests: "1 failed, 213 passed: test_first_page expected order 1, got order 21"
expect:
  outputs: {verdict: request-changes}
  tools_used: [run_tests, post_review]
  evidence: [test-report]
  expectations:
    - The review names test_first_page and the line that breaks it.
