"""The event vocabulary, the read models, and the pure folds from one to the other."""
