"""The support of subgraphs in one large graph. Patterns grow as they do in a database."""
