"""Written rules: lists of clauses, each with its terms, its wording and its kernel."""
