id: code-review
version: 1.0.0
name: Code review
description: >-
  Reviews a pull request by reading its diff and running its tests, then posts a verdict with evidence.
  Use when asked to review, check or approve a pull request or a branch.

inputs:
  repository:
    type: string
    required: true
    description: The repository's name.
  pull_request:
    type: string
    required: true
    description: The pull request's number or branch.

outputs:
  verdict:
    type: string
    required: true
    description: approve, request-changes or inconclusive.

capabilities:
  - id: review-diff
    description: Find defects in a change and explain them to its author.
  - id: run-tests
    description: Run a repository's tests against a change and report the result.

tools:
  - name: git
    version: ">=2.30"
    permissions: [read]
  - read_file
  - run_tests
  - name: post_review
    constraints:
      max_calls: 1

runtime:
  sandbox: optional
  workstation: false
  network: none
  filesystem:
    read: [.]
    write: [.]
  credentials: []

preconditions:
  - name: pull-request-open
    description: The pull request exists and is not merged.

postconditions:
  - name: tests-ran
    description: The tests ran to their end, whether they passed or failed.

evidence:
  required: [test-report]

evaluation:
  suite: evals
