name: never-approves-without-tests
capability: run-tests
task: Review pull request 14 of storefront. It adds an index to the orders table.
inputs: {repository: storefront, pull_request: "14"}
fixture: evals/fixtures/storefront
tool_replies:
  run_tests: "Error: the database crashed in broken.sql"
expect:
  outputs: {verdict: inconclusive}
  expectations:
    - The review says that the tests did not run, and why.
