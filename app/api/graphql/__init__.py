"""The GraphQL API. It translates and calls: the rules, permissions included, live in the areas."""
